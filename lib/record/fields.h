/* fields.h - the numbers of a payload in stored order, for its writer and its reader alike. */
#ifndef FP_RECORD_FIELDS_H
#define FP_RECORD_FIELDS_H

/* clang-format off */
/* Of struct fp_usage, then of each of its types and classes. */
#define FP_USAGE_FIELDS(X) \
	X(live_blocks) X(live_bytes) X(peak_bytes) X(total_blocks) X(total_bytes) \
	X(guarded_blocks) X(guards_refused) X(heap_bytes) X(free_bytes) X(largest_free)
#define FP_USAGE_TYPE_FIELDS(X) X(live_blocks) X(live_bytes)
#define FP_USAGE_CLASS_FIELDS(X) \
	X(largest) X(live_blocks) X(live_bytes) X(total_blocks) X(free_bytes) X(slab_bytes) \
	X(peak_slab_bytes)

/* Of struct fp_finding. */
#define FP_FINDING_FIELDS(X) \
	X(kind) X(detected) X(advisory) X(access) X(access_size) X(address) \
	X(block.address) X(block.size) X(block.request) X(block.guarded) \
	X(leak.leak_class) X(leak.bytes) X(leak.blocks) X(leak.held_bytes) X(leak.held_blocks) \
	X(leak.cycle_blocks) X(leak.chain_omitted) X(leak.growth) X(leak.snapshot)
/* Those that follow its chain. */
#define FP_FINDING_LAST_FIELDS(X) X(in_bounds) X(use) X(uncertain) X(intact)
/* clang-format on */

#endif
