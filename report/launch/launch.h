/* launch.h - run a program with the library preloaded, and collect its records in one file.
 *
 * Any number of launches may be under way. While there is one, the CLI holds back the signals that
 * would end it, and fp_launch_wait() passes them on.
 */
#ifndef FP_LAUNCH_H
#define FP_LAUNCH_H

#include "lib/options/options.h"
#include "report/model/model.h"

struct fp_launch_request {
	const struct fp_options *options;
	char *const *argv;
	const char *records; /* directory that keeps the record file; NULL for a temporary one */
	/* What becomes its descriptors 0, 1 and 2. NULL for the CLI's own. */
	const int *descriptors;
	/* In the background it has a process group of its own, which is killed when the program
	 * ends, or when time_limit seconds have passed, unless that is 0. */
	bool background;
	double time_limit;
	/* If not NULL, called in the new process just before it executes the program. */
	void (*prepare)(void *context);
	void *context;
};

struct fp_launch {
	int pid;
	const char *records; /* path of its record file */
	void *context;	     /* the request's */
	/* Set by fp_launch_wait(). */
	bool ended, timed_out;
	int wait_status;
	double seconds;
};

enum { FP_EXIT_CANNOT_RUN = 126, FP_EXIT_NOT_FOUND = 127 };

/* NULL on failure. The error's code is one of those two, or 0 if the fault is ours. */
struct fp_launch *fp_launch_start(const struct fp_launch_request *request, GError **error);

/* Waits for any launch to end, and returns it; NULL if none is under way. */
struct fp_launch *fp_launch_wait(void);

/* The same, but also NULL once that many seconds have passed or a signal has been passed on. */
struct fp_launch *fp_launch_wait_briefly(double seconds);

/* After a launch in the foreground has ended: waits at most that long for what it left running.
 * Unless that returns true, call the second, which lets the user's processes live for wait seconds
 * after the program, and then has them scanned as they stand. */
bool fp_launch_await_descendants(struct fp_launch *launch, double seconds);
void fp_launch_finish_descendants(struct fp_launch *launch, double wait);

/* The first signal that asked the CLI to stop, or 0. After one, start nothing more. */
int fp_launch_interruption(void);

/* Kills the program if it has not ended, and removes temporary records. */
void fp_launch_free(struct fp_launch *launch);

/* In a fork of a CLI that has been killed: ends launch, whose program died with the CLI. */
void fp_launch_inherit(struct fp_launch *launch);

#endif
