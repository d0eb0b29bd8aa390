/* words.h - numbers with their nouns, and the order of words. */
#ifndef FP_WORDS_H
#define FP_WORDS_H

#include <glib.h>
#include <stdint.h>

/* "1 leak", "2 leaks", "2 processes". */
void fp_append_count(GString *out, uint64_t count, const char *noun);
/* "24 bytes in 1 block". */
void fp_append_amount(GString *out, uint64_t bytes, uint64_t blocks);

/* For sorting an array of strings. */
int fp_compare_strings(const void *left, const void *right);

#endif
