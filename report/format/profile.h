/* profile.h - heap profiles in the text report. */
#ifndef FP_FORMAT_PROFILE_H
#define FP_FORMAT_PROFILE_H

#include "lib/options/options.h"
#include "report/model/model.h"

/* The profile that matters most in full, and the peaks of the next few. Each paragraph starts with
 * prefix. */
void fp_append_profiles(GString *out, const char *prefix, const struct fp_report *report,
			const struct fp_options *options, bool color);

#endif
