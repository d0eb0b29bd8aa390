/* wait.h - what starting a launch and waiting for it share. Private to report/launch/. */
#ifndef FP_LAUNCH_WAIT_H
#define FP_LAUNCH_WAIT_H

#include "lib/record/store.h"
#include "report/launch/debugger.h"
#include "report/launch/launch.h"

struct launch {
	struct fp_launch public; /* first, so that either pointer gives the other */
	struct fp_store store;
	struct fp_debugger debugger;
	char *link; /* to a library whose own path LD_PRELOAD cannot hold */
	int fd;	    /* of the record file, should the program delete it */
	char by_descriptor[sizeof("/proc/self/fd/2147483647")];
	double started, time_limit;
	bool temporary, background;
};

/* Seconds, on the clock of started. */
double fp_launch_now(void);

/* Adds a launch whose program has started to those that fp_launch_wait() waits for. */
void fp_launch_watch(struct launch *launch);

/* If it is still among them, kills its program and takes it out. */
void fp_launch_abandon(struct launch *launch);

#endif
