/* profile.h - the vocabulary of heap profiles, shared by the library and the CLI. */
#ifndef FP_FINDING_PROFILE_H
#define FP_FINDING_PROFILE_H

#include <stdint.h>

struct fp_amount {
	uint64_t bytes, blocks;
};

/* A ranking lists allocation stacks, heaviest first. Records store these values. */
enum fp_ranking {
	FP_RANKING_LIVE,	/* what is live at a snapshot */
	FP_RANKING_PEAK,	/* what was live when the most bytes were */
	FP_RANKING_ALLOCATIONS, /* all that was ever allocated */
	FP_RANKING_COUNT
};

static inline uint64_t fp_ranking_weight(enum fp_ranking ranking, struct fp_amount amount)
{
	return ranking == FP_RANKING_ALLOCATIONS ? amount.blocks : amount.bytes;
}

#endif
