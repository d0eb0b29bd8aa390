/* label.h - the source line and block type that _malloc_dbg() and its kin attach to a block. */
#ifndef FP_API_LABEL_H
#define FP_API_LABEL_H

#include "lib/base/base.h"

/* All zero for a block that has none. */
struct fp_label {
	char *file; /* a copy that lives for ever, or NULL */
	int line;
	int subtype;
};

/* use is a block type, with a subtype in its upper half. file may be NULL. Does nothing unless
 * data is the start of a live block. */
void fp_label_set(const void *data, int use, const char *file, int line);

struct fp_label fp_label_get(uintptr_t data, uint64_t request);

/* Returns the use of the live block that starts at data, or -1. The results may each be NULL. */
int fp_label_identify(const void *data, long *request, char **file, int *line);

#endif
