#include "report/run/inquiry.h"

#include "report/format/safe.h"
#include "report/judge.h"
#include "report/output.h"
#include "report/progress.h"

void fp_complain(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	g_autofree char *safe = fp_safe(message);
	fp_progress_clear();
	fprintf(stderr, "fencepost: %s\n", safe);
}

bool fp_inquiry_begin(struct fp_inquiry *inquiry, const struct fp_options *options)
{
	g_autoptr(GError) error = NULL;

	*inquiry = (struct fp_inquiry){ .options = options };
	if (fp_output_check(options, &error))
		inquiry->judge = fp_judge_new(options, &error);
	if (!inquiry->judge) {
		fp_complain("%s", error->message);
		return false;
	}
	inquiry->report = fp_report_new();
	inquiry->reader = fp_reader_new(inquiry->report, options);
	return true;
}

int fp_inquiry_conclude(struct fp_inquiry *inquiry, fp_writer *write_log, int pid)
{
	struct fp_report *report = inquiry->report;
	struct fp_output_owner owner = { pid, inquiry->tree };
	g_autoptr(GError) error = NULL;

	fp_reader_finish(inquiry->reader);
	fp_report_judge(report, inquiry->judge);
	fp_progress_clear();
	if (write_log && !fp_output_write(report, inquiry->options, write_log, owner, &error))
		fp_complain("%s", error->message);

	if (report->verdict == FP_VERDICT_FINDINGS && inquiry->options->error_exitcode)
		return (int)inquiry->options->error_exitcode;
	if (report->verdict == FP_VERDICT_UNCHECKED || report->unchecked->len || error)
		return FP_EXIT_UNCHECKED;
	return 0;
}

void fp_inquiry_end(struct fp_inquiry *inquiry)
{
	fp_reader_free(inquiry->reader);
	fp_report_free(inquiry->report);
	fp_judge_free(inquiry->judge);
}
