/* misuse.h - report calls that break the allocator's rules: bad frees, sizes and alignments. */
#ifndef FP_DETECT_MISUSE_H
#define FP_DETECT_MISUSE_H

#include "lib/heap/block.h"

/* A size or alignment that the caller did not state. */
#define FP_UNSTATED SIZE_MAX

/* What the program says as it lets go of a block. */
struct fp_release {
	uintptr_t pointer;
	size_t size, align; /* as for fp_free_sized() */
	enum fp_family family;
	fp_stack_id stack;
};

/* Reports the release of something other than a live block. block is the one at the pointer, or
 * NULL. Returns true if that block is live and plainly what the program meant to free. */
bool fp_misuse_not_a_block(const struct fp_release *release, const struct fp_block *block);

/* Reports a family, size or alignment that is not the block's. */
void fp_misuse_check_claims(const struct fp_release *release, const struct fp_block *block);

/* From now on any family may release any other's blocks: a module binds operators that we cannot
 * see, and which forward to ours. */
void fp_misuse_merge_families(void);

/* Reports a size or an alignment that the allocator refuses. */
void fp_misuse_bad_argument(const char *message, const struct fp_caller *caller);

#endif
