#include "report/run/run.h"

#include "lib/record/answer.h"
#include "report/format/describe.h"
#include "report/launch/launch.h"
#include "report/launch/signals.h"
#include "report/launch/watchdog.h"
#include "report/records/paths.h"
#include "report/rerun/checks.h"
#include "report/run/pipeline.h"
#include "report/run/tree.h"
#include "report/snapshot/snapshot.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A run that ends sooner is spared the cost of a watchdog. */
#define SECONDS_WITHOUT_WATCHDOG 0.1

struct run {
	struct fp_pipeline pipeline;
	struct fp_launch *launch;
	fp_writer *write_log;
};

/* So that no file of ours takes their numbers. The program still finds them closed. */
static void occupy_standard_descriptors(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

bool fp_run_options(struct fp_options *options)
{
	struct fp_option_error error;

	occupy_standard_descriptors();
	*options = fp_option_defaults;
	if (fp_options_parse(options, g_getenv(FP_OPTIONS_VARIABLE), &error))
		return true;
	fp_print_error(FP_OPTIONS_VARIABLE ": %s", error.text);
	return false;
}

static int conclude(struct run *run)
{
	/* The loader gave up, over a missing library say, and has said so. */
	bool never_ran = run->launch->wait_status == W_EXITCODE(FP_EXIT_NOT_FOUND, 0) &&
			 !fp_reader_saw_program(run->pipeline.reader);
	int status = fp_pipeline_finish(&run->pipeline, run->write_log, run->launch->pid);
	fp_launch_free(run->launch);
	fp_pipeline_end(&run->pipeline);
	return never_ran ? FP_EXIT_NOT_FOUND : status;
}

static void take_over(void *context)
{
	struct run *run = context;

	fp_report_add_reason(run->pipeline.report, "the run was killed before %s ended",
			     run->launch->ended ? "all its processes" : "the program");
	fp_launch_inherit(run->launch);
	fp_reader_add_file(run->pipeline.reader, run->launch->records);
	conclude(run);
}

int fp_run(const struct fp_options *options, char *const *argv, fp_writer *write_log)
{
	struct fp_launch_request request = { options, argv, .records = options->records };
	struct run run = { .write_log = write_log };
	struct fp_series series;
	g_autoptr(GError) error = NULL;
	int watchdog = -1;

	if (!fp_pipeline_begin(&run.pipeline, options))
		return FP_EXIT_UNCHECKED;
	if (fp_series_begin(&series, &request, &error))
		run.launch = fp_launch_start(&request, &error);
	fp_series_started(&series);
	if (!run.launch) {
		fp_print_error("%s", error->message);
		fp_pipeline_end(&run.pipeline);
		return error->code ? error->code : FP_EXIT_UNCHECKED;
	}
	if (!fp_launch_wait_briefly(SECONDS_WITHOUT_WATCHDOG)) {
		watchdog = fp_watchdog_start(take_over, &run);
		fp_launch_wait();
	}
	if (!fp_launch_await_descendants(run.launch, SECONDS_WITHOUT_WATCHDOG)) {
		if (watchdog < 0)
			watchdog = fp_watchdog_start(take_over, &run);
		fp_launch_finish_descendants(run.launch, (double)options->wait);
	}

	fp_reader_add_file(run.pipeline.reader, run.launch->records);
	fp_series_run(&series, run.launch, run.pipeline.report);

	int own = run.launch->wait_status;
	int status = conclude(&run);
	fp_watchdog_stop(watchdog);
	if (!status && WIFSIGNALED(own))
		fp_cli_signals_die(WTERMSIG(own));
	return status ? status : WEXITSTATUS(own);
}

int fp_run_report(const struct fp_options *options, char *const *paths)
{
	struct fp_pipeline pipeline;

	if (!fp_pipeline_begin(&pipeline, options))
		return FP_EXIT_UNCHECKED;
	fp_reader_add_paths(pipeline.reader, pipeline.report, paths);

	int status = fp_pipeline_finish(&pipeline, fp_write_text, getpid());
	fp_pipeline_end(&pipeline);
	return status;
}

static int first_pid(const struct fp_report *report)
{
	const struct fp_report_process *process =
		report->processes->len ? report->processes->pdata[0] : NULL;

	return process ? process->pid : getpid();
}

int fp_run_snapshot(const struct fp_options *options, const char *pid)
{
	struct fp_pipeline pipeline;
	g_autoptr(GError) error = NULL;
	int status = FP_EXIT_UNCHECKED;

	if (!fp_pipeline_begin(&pipeline, options))
		return status;
	if (fp_snapshot_take(pipeline.reader, pipeline.report, options, pid, &error))
		status = fp_pipeline_finish(&pipeline, fp_write_text, first_pid(pipeline.report));
	else
		fp_print_error("%s", error->message);
	fp_pipeline_end(&pipeline);
	return status;
}

static enum fp_answer answer_for(const struct fp_options *options, const char *bytes, size_t size,
				 bool print)
{
	struct fp_pipeline pipeline;

	if (!fp_pipeline_begin(&pipeline, options))
		return FP_ANSWER_NONE;
	fp_reader_add_bytes(pipeline.reader, "memory", bytes, size);

	int pid = first_pid(pipeline.report);
	g_autofree char *tree = fp_tree_name(pid);

	pipeline.tree = tree;
	if (pipeline.report->processes->len) {
		struct fp_report_process *process = pipeline.report->processes->pdata[0];

		process->launched = true;
	}

	int status = fp_pipeline_finish(&pipeline, print ? fp_write_text : NULL, pid);
	bool findings = pipeline.report->verdict == FP_VERDICT_FINDINGS;
	fp_pipeline_end(&pipeline);
	if (findings)
		return FP_ANSWER_FINDINGS;
	return status ? FP_ANSWER_UNCHECKED : FP_ANSWER_CLEAN;
}

/* For g_free(). */
static char *read_input(size_t *size)
{
	g_autoptr(GIOChannel) input = g_io_channel_unix_new(STDIN_FILENO);
	char *bytes = NULL;

	g_io_channel_set_encoding(input, NULL, NULL);
	g_io_channel_read_to_end(input, &bytes, size, NULL);
	return bytes;
}

int fp_run_for_stacks(const struct fp_options *options)
{
	struct fp_report *report = fp_report_new();
	struct fp_reader *reader = fp_reader_new(report, options);
	g_autoptr(GString) text = g_string_new(NULL);
	size_t size = 0;
	g_autofree char *bytes = read_input(&size);

	fp_reader_add_bytes(reader, "memory", bytes, size);
	if (report->findings->len)
		fp_append_history(text, report->findings->pdata[0]);
	fputs(text->str, stderr);
	fp_reader_free(reader);
	fp_report_free(report);
	return FP_ANSWER_BASE + (text->len ? FP_ANSWER_CLEAN : FP_ANSWER_NONE);
}

int fp_run_for_process(const struct fp_options *given, bool print)
{
	struct fp_options options = *given;
	size_t size = 0;
	g_autofree char *bytes = read_input(&size);

	/* --require is about the whole run, and this report covers only one of its processes. */
	options.require.count = 0;
	/* Tests often compare a program's standard error, so a clean run adds nothing to it. */
	options.quiet |= !options.log_file && !options.profile;
	return FP_ANSWER_BASE + (int)answer_for(&options, bytes, size, print);
}
