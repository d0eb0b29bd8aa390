/* usage.h - heap statistics, shared by the library and the CLI. */
#ifndef FP_FINDING_USAGE_H
#define FP_FINDING_USAGE_H

#include "lib/finding/kind.h"

#include <stdint.h>

/* The slab classes, then one for everything larger. */
#define FP_USAGE_CLASSES 87

/* Bytes are requested bytes. */
struct fp_usage_counts {
	uint64_t live_blocks, live_bytes;
};

struct fp_usage_class {
	uint64_t largest;		  /* the largest request of this class */
	uint64_t live_blocks, live_bytes; /* guarded blocks included */
	uint64_t total_blocks;
	uint64_t free_bytes; /* in its slabs, unused or quarantined */
	uint64_t slab_bytes, peak_slab_bytes;
};

struct fp_usage {
	uint64_t live_blocks, live_bytes;
	uint64_t peak_bytes; /* exact with one thread, else within a batch of requests for each */
	uint64_t total_blocks, total_bytes;
	uint64_t guarded_blocks; /* of total_blocks */
	uint64_t guards_refused; /* blocks that got fences because a limit was near */
	uint64_t heap_bytes;	 /* accessible memory that the heap holds */
	uint64_t free_bytes;	 /* the part of it in no live block's slot */
	uint64_t largest_free;	 /* the longest free run: fragmentation is 1 - this / free_bytes */
	struct fp_usage_counts types[FP_TYPE_COUNT]; /* FP_TYPE_FREE counts the quarantine */
	struct fp_usage_class classes[FP_USAGE_CLASSES];
};

#endif
