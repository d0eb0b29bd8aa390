/* wording.h - the messages of findings about bytes in or near a block.
 *
 * A size always follows "of", and a position has "offset", "past" or "before", so that one is not
 * taken for the other.
 */
#ifndef FP_RECORD_WORDING_H
#define FP_RECORD_WORDING_H

#include "lib/record/record.h"

/* "a" or "an", as the number is spoken. */
const char *fp_word_article(size_t number);

/* Each of the rest appends to the string in text, which has room for size bytes. */

/* "a 24-byte block", "an 8-byte block", "a freed 8-byte block". */
void fp_word_block(char *text, size_t size, size_t block_size, bool freed);

/* "at offset 8 of a 24-byte block", "just past the end of a 24-byte block". */
void fp_word_position(char *text, size_t size, int64_t offset, size_t block_size, bool freed);

/* "write of 14 bytes at offset 0 of a 6-byte block, running 8 bytes past its end". */
void fp_word_access(char *text, size_t size, const struct fp_finding *finding);

/* "a branch depends on 4 bytes that were never written, at offset 8 of a 24-byte block". */
void fp_word_unset(char *text, size_t size, const struct fp_finding *finding);

#endif
