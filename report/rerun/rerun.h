/* rerun.h - run the program again, out of sight, with other options and another configuration. */
#ifndef FP_RERUN_H
#define FP_RERUN_H

#include "lib/control/rerun/shared.h"
#include "report/launch/launch.h"
#include "report/records/read.h"
#include "report/rerun/input.h"

/* What the reruns of one command share. */
struct fp_series {
	const struct fp_options *given; /* the user's */
	char *const *argv;
	struct fp_input input;
	struct fp_report *report; /* holds the first run, and takes what the reruns find */
	int first_status;	  /* as from waitpid() */
	double first_seconds;
};

struct fp_rerun {
	struct fp_launch *launch;
	struct fp_rerun_shared *shared;
	int shared_file, output[2]; /* standard output and error */
};

/* The user's options, less those that would stop a rerun early. */
struct fp_options fp_series_options(const struct fp_series *series);

/* NULL if the run has been interrupted, or this one cannot start: the report then says that the
 * check is incomplete. */
struct fp_rerun *fp_rerun_start(struct fp_series *series, const struct fp_options *options,
				const struct fp_rerun_config *config);
/* The next to end, or NULL if none is under way. */
struct fp_rerun *fp_rerun_wait(void);
/* Both of those. */
struct fp_rerun *fp_rerun(struct fp_series *series, const struct fp_options *options,
			  const struct fp_rerun_config *config);
/* If not, the report says that the check is incomplete. */
bool fp_rerun_ended_in_time(struct fp_series *series, const struct fp_rerun *rerun);
void fp_rerun_free(struct fp_rerun *rerun);
typedef struct fp_rerun FpRerun;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FpRerun, fp_rerun_free)

/* The stacks that allocated, in order of first use: struct fp_rerun_stack. */
GArray *fp_rerun_stacks(const struct fp_rerun *rerun);

/* What a run showed the world, as a digest for each channel. Timings in its output are left out. */
enum fp_channel {
	FP_CHANNEL_STATUS,
	FP_CHANNEL_OUT,
	FP_CHANNEL_ERR,
	FP_CHANNEL_WRITTEN,
	FP_CHANNELS
};
#define FP_ALL_CHANNELS ((1U << FP_CHANNELS) - 1)

struct fp_outcome {
	uint64_t digests[FP_CHANNELS];
};

struct fp_outcome fp_rerun_outcome(const struct fp_rerun *rerun);
/* A bit for each channel in which they differ. */
unsigned fp_outcomes_differ(const struct fp_outcome *a, const struct fp_outcome *b);

#endif
