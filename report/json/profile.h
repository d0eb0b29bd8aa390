/* profile.h - the "profile" member of a process in the JSON report. */
#ifndef FP_JSON_PROFILE_H
#define FP_JSON_PROFILE_H

#include "report/json/cursor.h"
#include "report/json/emit.h"
#include "report/model/profile.h"

/* Writes stack as the member key. context is that of fp_json_write_profile(). */
typedef void fp_stack_writer(void *context, const char *key, const struct fp_report_stack *stack);

void fp_json_write_profile(struct fp_emitter *out, const struct fp_report_profile *profile,
			   fp_stack_writer *write_stack, void *context);
void fp_json_read_profile(struct fp_cursor *in, struct fp_report_profile *profile);

#endif
