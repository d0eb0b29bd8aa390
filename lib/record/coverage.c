#include "lib/record/coverage.h"

#include "lib/record/session.h"

static void put_coverage(struct fp_encoder *out, const void *subject)
{
	const struct fp_module *module = subject;

	fp_put_string(out, module->path);
	fp_put_number(out, module->system);
}

void fp_record_coverage(struct fp_coverage *coverage)
{
	const struct fp_module *module = fp_module_get(coverage->module);

	if (!coverage->record || coverage->tag != fp_session.tag) {
		fp_session_enter();
		if (module && coverage->tag != fp_session.tag && !fp_session_is_idle()) {
			coverage->record =
				fp_session_append(FP_RECORD_COVERAGE, put_coverage, module);
			coverage->tag = fp_session.tag;
		}
		fp_session_leave();
	}
	fp_session_set_tally(coverage->record, fp_coverage_pack(coverage));
}
