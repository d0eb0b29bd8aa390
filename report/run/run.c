#include "report/run/run.h"

#include "lib/process/alone.h"
#include "report/records/paths.h"
#include "report/rerun/checks.h"
#include "report/run/deputy.h"
#include "report/run/inquiry.h"
#include "report/run/launch.h"
#include "report/run/signals.h"
#include "report/run/tree.h"
#include "report/snapshot.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A run that ends sooner is spared the cost of a deputy. */
#define SECONDS_WITHOUT_DEPUTY 0.1

struct run {
	struct fp_inquiry inquiry;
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
	fp_complain(FP_OPTIONS_VARIABLE ": %s", error.text);
	return false;
}

static int conclude(struct run *run)
{
	/* The loader gave up, over a missing library say, and has said so. */
	bool never_ran = run->launch->wait_status == W_EXITCODE(FP_EXIT_NOT_FOUND, 0) &&
			 !fp_reader_saw_program(run->inquiry.reader);
	int status = fp_inquiry_conclude(&run->inquiry, run->write_log, run->launch->pid);
	fp_launch_free(run->launch);
	fp_inquiry_end(&run->inquiry);
	return never_ran ? FP_EXIT_NOT_FOUND : status;
}

static void take_over(void *context)
{
	struct run *run = context;

	fp_launch_inherit(run->launch);
	fp_reader_add_reason(run->inquiry.reader, "the run was killed before the program ended");
	fp_reader_add_file(run->inquiry.reader, run->launch->records);
	conclude(run);
}

int fp_run(const struct fp_options *options, char *const *argv, fp_writer *write_log)
{
	struct fp_launch_request request = { options, argv, .records = options->records };
	struct run run = { .write_log = write_log };
	struct fp_series series;
	g_autoptr(GError) error = NULL;
	int deputy = -1;

	if (!fp_inquiry_begin(&run.inquiry, options))
		return FP_EXIT_UNCHECKED;
	if (fp_series_begin(&series, &request, &error))
		run.launch = fp_launch_start(&request, &error);
	fp_series_started(&series);
	if (!run.launch) {
		fp_complain("%s", error->message);
		fp_inquiry_end(&run.inquiry);
		return error->code ? error->code : FP_EXIT_UNCHECKED;
	}
	if (!fp_launch_wait_briefly(SECONDS_WITHOUT_DEPUTY)) {
		deputy = fp_deputy_appoint(take_over, &run);
		fp_launch_wait();
	}

	fp_reader_add_file(run.inquiry.reader, run.launch->records);
	fp_series_run(&series, run.launch, run.inquiry.report);

	int own = run.launch->wait_status;
	int status = conclude(&run);
	fp_deputy_dismiss(deputy);
	if (!status && WIFSIGNALED(own))
		fp_run_die(WTERMSIG(own));
	return status ? status : WEXITSTATUS(own);
}

int fp_run_report(const struct fp_options *options, char *const *paths)
{
	struct fp_inquiry inquiry;

	if (!fp_inquiry_begin(&inquiry, options))
		return FP_EXIT_UNCHECKED;
	fp_paths_read(inquiry.reader, inquiry.report, paths);

	int status = fp_inquiry_conclude(&inquiry, fp_write_text, getpid());
	fp_inquiry_end(&inquiry);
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
	struct fp_inquiry inquiry;
	g_autoptr(GError) error = NULL;
	int status = FP_EXIT_UNCHECKED;

	if (!fp_inquiry_begin(&inquiry, options))
		return status;
	if (fp_snapshot_take(inquiry.reader, inquiry.report, pid, &error))
		status = fp_inquiry_conclude(&inquiry, fp_write_text, first_pid(inquiry.report));
	else
		fp_complain("%s", error->message);
	fp_inquiry_end(&inquiry);
	return status;
}

static enum fp_answer answer_for(const struct fp_options *options, const char *bytes, size_t size,
				 bool print)
{
	struct fp_inquiry inquiry;

	if (!fp_inquiry_begin(&inquiry, options))
		return FP_ANSWER_NONE;
	fp_reader_add_bytes(inquiry.reader, "memory", bytes, size);

	int pid = first_pid(inquiry.report);
	g_autofree char *tree = fp_tree_name(pid);

	inquiry.tree = tree;

	int status = fp_inquiry_conclude(&inquiry, print ? fp_write_text : NULL, pid);
	bool findings = inquiry.report->verdict == FP_VERDICT_FINDINGS;
	fp_inquiry_end(&inquiry);
	if (findings)
		return FP_ANSWER_FINDINGS;
	return status ? FP_ANSWER_UNCHECKED : FP_ANSWER_CLEAN;
}

int fp_run_for_process(const struct fp_options *given, bool print)
{
	struct fp_options options = *given;
	g_autoptr(GIOChannel) input = g_io_channel_unix_new(STDIN_FILENO);
	g_autofree char *bytes = NULL;
	size_t size = 0;

	/* One process cannot know what the others of the run are. */
	options.require.count = 0;
	/* Standard error is the program's own, unless there is something to say. */
	options.quiet |= !options.log_file;
	g_io_channel_set_encoding(input, NULL, NULL);
	g_io_channel_read_to_end(input, &bytes, &size, NULL);
	return FP_ANSWER_BASE + (int)answer_for(&options, bytes, size, print);
}
