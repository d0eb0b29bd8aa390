/* profile.h - record a heap profile. Context: as record.h.
 *
 * snapshot is the number of the snapshot that alone reports it, or 0 for the final report.
 */
#ifndef FP_RECORD_PROFILE_H
#define FP_RECORD_PROFILE_H

#include "lib/base/base.h"
#include "lib/finding/profile.h"

/* Records the sum of amounts, which are by stack id, and the heaviest stacks. */
void fp_record_ranking(uint32_t snapshot, enum fp_ranking ranking, const struct fp_amount *amounts,
		       size_t count);

/* So many bytes were live from then until the next point. */
struct fp_point {
	uint64_t nanoseconds, bytes;
};

void fp_record_timeline(uint32_t snapshot, const struct fp_point *points, size_t count);

#endif
