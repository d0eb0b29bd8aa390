#include "report/run/pipeline.h"

#include "report/output/output.h"
#include "report/text/progress.h"
#include "report/text/safe.h"
#include "report/verdict/judge.h"

void fp_print_error(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	g_autofree char *safe = fp_safe(message);
	fp_progress_clear();
	fprintf(stderr, "fencepost: %s\n", safe);
}

bool fp_pipeline_begin(struct fp_pipeline *pipeline, const struct fp_options *options)
{
	g_autoptr(GError) error = NULL;

	*pipeline = (struct fp_pipeline){ .options = options };
	if (fp_output_check(options, &error))
		pipeline->judge = fp_judge_new(options, &error);
	if (!pipeline->judge) {
		fp_print_error("%s", error->message);
		return false;
	}
	pipeline->report = fp_report_new();
	pipeline->reader = fp_reader_new(pipeline->report, options);
	return true;
}

int fp_pipeline_finish(struct fp_pipeline *pipeline, fp_writer *write_log, int pid)
{
	struct fp_report *report = pipeline->report;
	struct fp_output_owner owner = { pid, pipeline->tree };
	g_autoptr(GError) error = NULL;

	fp_reader_finish(pipeline->reader);
	fp_report_judge(report, pipeline->judge);
	fp_progress_clear();
	if (write_log && !fp_output_write(report, pipeline->options, write_log, owner, &error))
		fp_print_error("%s", error->message);

	if (report->verdict == FP_VERDICT_FINDINGS && pipeline->options->error_exitcode)
		return (int)pipeline->options->error_exitcode;
	if (report->unchecked->len > report->deaths || error)
		return FP_EXIT_UNCHECKED;
	return 0;
}

void fp_pipeline_end(struct fp_pipeline *pipeline)
{
	fp_reader_free(pipeline->reader);
	fp_report_free(pipeline->report);
	fp_judge_free(pipeline->judge);
}
