/* coverage.h - how much of a module has its loads and stores checked.
 *
 * The counts and the cause share the one word of a record that may change after it is written. So
 * they are up to date, and agree with each other, whenever the process is killed.
 */
#ifndef FP_RECORD_COVERAGE_H
#define FP_RECORD_COVERAGE_H

#include "lib/finding/kind.h"
#include "lib/stack/stack.h"

/* Starts as zero but for module. */
struct fp_coverage {
	fp_module_id module;
	uint32_t translated, native; /* functions */
	/* Why functions were left native. With both counts 0, it concerns the whole module. */
	enum fp_obstacle cause;
	/* Private: where the record is, and whose. A forked child writes one of its own. */
	uint32_t tag;
	size_t record;
};

/* Call after each change to coverage. Context: as record.h. */
void fp_record_coverage(struct fp_coverage *coverage);

#define FP_COVERAGE_BITS 28
#define FP_COVERAGE_MAX ((1U << FP_COVERAGE_BITS) - 1)

static inline uint64_t fp_coverage_pack(const struct fp_coverage *coverage)
{
	return (uint64_t)coverage->cause << 2 * FP_COVERAGE_BITS |
	       (uint64_t)FP_MIN(coverage->native, FP_COVERAGE_MAX) << FP_COVERAGE_BITS |
	       FP_MIN(coverage->translated, FP_COVERAGE_MAX);
}

/* A cause that a later release has added reads as none. */
static inline struct fp_coverage fp_coverage_unpack(uint64_t tally)
{
	uint64_t cause = tally >> 2 * FP_COVERAGE_BITS;

	return (struct fp_coverage){
		.translated = tally & FP_COVERAGE_MAX,
		.native = tally >> FP_COVERAGE_BITS & FP_COVERAGE_MAX,
		.cause = cause < FP_OBSTACLE_COUNT ? (enum fp_obstacle)cause : FP_OBSTACLE_NONE,
	};
}

#endif
