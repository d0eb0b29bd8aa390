#include "report/rerun/checks.h"

#include <unistd.h>

bool fp_series_begin(struct fp_series *series, struct fp_launch_request *first, GError **error)
{
	*series = (struct fp_series){ .given = first->options, .argv = first->argv };
	if (!first->options->thorough && !first->options->fail_each)
		return true;
	if (!fp_input_begin(&series->input, error))
		return false;
	first->prepare = fp_input_connect;
	first->context = &series->input;
	return true;
}

void fp_series_started(struct fp_series *series)
{
	if (series->input.first)
		close(series->input.first);
}

void fp_series_run(struct fp_series *series, const struct fp_launch *first,
		   struct fp_report *report)
{
	series->report = report;
	series->first_status = first->wait_status;
	series->first_seconds = first->seconds;
	if (!report->processes->len)
		return;
	if (series->given->thorough)
		fp_check_thoroughly(series);
	if (series->given->fail_each)
		fp_check_failures(series);
}
