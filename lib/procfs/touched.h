/* touched.h - tell the pages that were ever written from those that were not.
 *
 * Reading an untouched page costs a fault, and may wait for a userfaultfd handler or lie past the
 * end of a file. Context: as memory.h; changes errno.
 */
#ifndef FP_PROCFS_TOUCHED_H
#define FP_PROCFS_TOUCHED_H

#include "lib/os/memory.h"

/* Smaller ranges of the heap are quicker to read than to ask about. */
#define FP_TOUCHED_WORTH_ASKING (256 * FP_KIB)

/* All zero is valid: asks only mincore(), and so misses pages that are swapped out. */
struct fp_touched {
	bool without_mincore;
	bool opened;
	int pagemap;
	void *answers;
};

void fp_touched_open(struct fp_touched *pages);
void fp_touched_close(struct fp_touched *pages);

/* Calls visit for each run within range that may have been written. private_file says that range
 * lies in a private mapping of a file. visit must not use pages. */
void fp_touched_each(struct fp_touched *pages, struct fp_range range, bool private_file,
		     void (*visit)(struct fp_range run, void *context), void *context);

#endif
