#include "report/rerun/rerun.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* The automatic time limit allows for a busy machine, and for the checks that a rerun adds. */
#define LEAST_SECONDS 2.0
#define TIMES_FIRST_RUN 10.0
#define TIMES_FOR_ALL_MODULES 3.0
#define SECONDS_PER_GUARD 50e-6

/* A duration with its unit, or a time of day. */
#define TIMING                                                    \
	"(?<![0-9])[0-9]++(?::[0-9]{2}:[0-9]{2}(?:[.,][0-9]++)?|" \
	"(?:[.,][0-9]++)?(?:e-[0-9]++)? ?"                        \
	"(?:(?:[num]|\xc2\xb5|\xce\xbc|nano|micro|milli)?s(?:ec(?:ond)?s?)?)\\b)"

struct fp_options fp_series_options(const struct fp_series *series)
{
	struct fp_options options = *series->given;

	options.halt_on_error = false;
	options.debug = false;
	options.break_at = 0;
	options.focus = NULL;
	return options;
}

static double time_limit(const struct fp_series *series, const struct fp_options *options)
{
	const GPtrArray *processes = series->report->processes;
	double seconds = LEAST_SECONDS + TIMES_FIRST_RUN * series->first_seconds;

	if (options->rerun_timeout)
		return (double)options->rerun_timeout;
	if (options->access == FP_CHECK_ALL && series->given->access != FP_CHECK_ALL)
		seconds *= TIMES_FOR_ALL_MODULES;
	for (guint i = 0; i < processes->len && (options->guard == FP_GUARD_ALL || options->focus);
	     i++) {
		const struct fp_report_process *process = processes->pdata[i];

		seconds += SECONDS_PER_GUARD * (double)process->allocations;
	}
	return seconds;
}

/* Reruns are expected to crash, and their core files would fill the user's directory. */
static void forbid_core_dumps(void *context)
{
	(void)context;
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
}

static bool make_files(struct fp_rerun *rerun, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(rerun->output); i++) {
		rerun->output[i] = fp_scratch_file(error);
		if (rerun->output[i] < 0)
			return false;
		fcntl(rerun->output[i], F_SETFL, O_APPEND);
	}

	void *shared = MAP_FAILED;
	rerun->shared_file = memfd_create("fencepost-rerun", MFD_CLOEXEC);
	if (ftruncate(rerun->shared_file, sizeof(*rerun->shared)) == 0)
		shared = mmap(NULL, sizeof(*rerun->shared), PROT_READ | PROT_WRITE, MAP_SHARED,
			      rerun->shared_file, 0);
	if (shared == MAP_FAILED) {
		g_set_error(error, FP_ERROR, 0, "cannot share memory: %s", g_strerror(errno));
		return false;
	}
	rerun->shared = shared;
	for (size_t i = 0; i < G_N_ELEMENTS(rerun->output); i++) {
		struct stat status = { 0 };

		fstat(rerun->output[i], &status);
		rerun->shared->captured[i].device = status.st_dev;
		rerun->shared->captured[i].inode = status.st_ino;
	}
	return true;
}

static bool launch(struct fp_rerun *rerun, const struct fp_series *series,
		   struct fp_options options, GError **error)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), rerun->shared_file);
	int descriptors[] = { fp_input_replay(&series->input), rerun->output[0], rerun->output[1] };
	struct fp_launch_request request = { .options = &options,
					     .argv = series->argv,
					     .descriptors = descriptors,
					     .background = true,
					     .time_limit = time_limit(series, &options),
					     .prepare = forbid_core_dumps,
					     .context = rerun };

	options.rerun_state = path;
	rerun->launch = fp_launch_start(&request, error);
	close(descriptors[0]);
	return rerun->launch;
}

static void give_up(struct fp_series *series, const char *cause)
{
	fp_report_add_reason(series->report, "the reruns are incomplete: %s", cause);
}

struct fp_rerun *fp_rerun_start(struct fp_series *series, const struct fp_options *options,
				const struct fp_rerun_config *config)
{
	if (fp_launch_interruption()) {
		give_up(series, "fencepost was told to stop");
		return NULL;
	}

	g_autoptr(GError) error = NULL;
	struct fp_rerun *rerun = g_new(struct fp_rerun, 1);

	*rerun = (struct fp_rerun){ .shared_file = -1, .output = { -1, -1 } };
	if (make_files(rerun, &error)) {
		rerun->shared->config = *config;
		if (launch(rerun, series, *options, &error))
			return rerun;
	}
	give_up(series, error->message);
	fp_rerun_free(rerun);
	return NULL;
}

struct fp_rerun *fp_rerun_wait(void)
{
	struct fp_launch *ended = fp_launch_wait();

	return ended ? ended->context : NULL;
}

struct fp_rerun *fp_rerun(struct fp_series *series, const struct fp_options *options,
			  const struct fp_rerun_config *config)
{
	struct fp_rerun *rerun = fp_rerun_start(series, options, config) ? fp_rerun_wait() : NULL;

	/* How an interrupted run ended says nothing about the program. */
	if (rerun && fp_launch_interruption()) {
		give_up(series, "fencepost was told to stop");
		g_clear_pointer(&rerun, fp_rerun_free);
	}
	return rerun;
}

bool fp_rerun_ended_in_time(struct fp_series *series, const struct fp_rerun *rerun)
{
	if (rerun->launch->timed_out)
		give_up(series, "one ran out of time; --rerun-timeout sets the limit");
	return !rerun->launch->timed_out;
}

void fp_rerun_free(struct fp_rerun *rerun)
{
	const int files[] = { rerun->shared_file, rerun->output[0], rerun->output[1] };

	if (rerun->launch)
		fp_launch_free(rerun->launch);
	if (rerun->shared)
		munmap(rerun->shared, sizeof(*rerun->shared));
	for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
		if (files[i] >= 0)
			close(files[i]);
	g_free(rerun);
}

GArray *fp_rerun_stacks(const struct fp_rerun *rerun)
{
	GArray *stacks = g_array_new(false, false, sizeof(struct fp_rerun_stack));

	for (uint32_t i = 0; i < MIN(rerun->shared->stack_count, FP_RERUN_STACKS); i++)
		if (rerun->shared->stacks[i].blocks)
			g_array_append_val(stacks, rerun->shared->stacks[i]);
	return stacks;
}

static uint64_t add_to_digest(uint64_t digest, const char *bytes, size_t size)
{
	g_autoptr(GBytes) part = g_bytes_new_static(bytes, size);

	return fp_hash_mix(digest, (uint64_t)size << 32 | g_bytes_hash(part));
}

/* Leaves out the timings, which test frameworks print, and the spaces that line them up. */
static uint64_t digest_of_file(int fd)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, NULL);
	const char *text = file ? g_mapped_file_get_contents(file) : NULL;
	if (!text)
		return 0;

	g_autoptr(GRegex) timing = g_regex_new(TIMING, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	size_t size = g_mapped_file_get_length(file);
	uint64_t digest = 0;
	int done = 0;

	g_regex_match_full(timing, text, (gssize)MIN(size, G_MAXINT), 0, 0, &match, NULL);
	for (int start, end; g_match_info_matches(match); done = end) {
		g_match_info_fetch_pos(match, 0, &start, &end);
		while (start > done && text[start - 1] == ' ')
			start--;
		digest = add_to_digest(digest, text + done, (size_t)(start - done));
		g_match_info_next(match, NULL);
	}
	return add_to_digest(digest, text + done, size - (size_t)done);
}

struct fp_outcome fp_rerun_outcome(const struct fp_rerun *rerun)
{
	/* How far a run got before it was killed is a matter of chance. */
	if (rerun->launch->timed_out)
		return (struct fp_outcome){ { [FP_CHANNEL_STATUS] = UINT64_MAX } };
	return (struct fp_outcome){ { [FP_CHANNEL_STATUS] = (uint64_t)rerun->launch->wait_status,
				      [FP_CHANNEL_OUT] = digest_of_file(rerun->output[0]),
				      [FP_CHANNEL_ERR] = digest_of_file(rerun->output[1]),
				      [FP_CHANNEL_WRITTEN] = rerun->shared->written } };
}

unsigned fp_outcomes_differ(const struct fp_outcome *a, const struct fp_outcome *b)
{
	unsigned channels = 0;

	for (unsigned i = 0; i < FP_CHANNELS; i++)
		channels |= (unsigned)(a->digests[i] != b->digests[i]) << i;
	return channels;
}
