/* profile.h - read the profiles in a record file. Trusts none of their bytes. */
#ifndef FP_RECORDS_PROFILE_H
#define FP_RECORDS_PROFILE_H

#include "report/records/decode.h"

/* Keeps a ranking or timeline record in image, if it is of the snapshot that is being read. */
void fp_profile_collect(const struct fp_decoding *to, struct fp_image_records *image,
			const struct fp_record_head *head);

/* Gives the listed processes that matter most their profiles. images holds struct
 * fp_image_records. */
void fp_profile_decode(const struct fp_decoding *to, const GPtrArray *images);

#endif
