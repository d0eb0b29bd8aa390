/* events.h - the payloads that both the library and the CLI write or read. */
#ifndef FP_RECORD_EVENTS_H
#define FP_RECORD_EVENTS_H

#include "lib/record/format.h"
#include "lib/record/record.h"

/* Nanoseconds on the clock that records use. */
uint64_t fp_record_time(void);

struct fp_end_event {
	int pid;
	uint64_t time;
	int status;  /* exit status, or FP_STATUS_SIGNAL + signal */
	int signal;  /* that ended it, or 0 */
	bool halted; /* by --halt-on-error */
};

#define FP_STATUS_SIGNAL 128

void fp_put_end(struct fp_encoder *out, const void *subject);

/* Of a process that a wait status tells of. */
struct fp_end_event fp_end_of_child(int pid, int wait_status);
struct fp_end_event fp_get_end(struct fp_decoder in);

struct fp_exec_event {
	int pid;
	uint64_t time;		/* before the program can have started */
	const char *unexamined; /* its name, if nobody knows whether it can be checked */
};

void fp_put_exec(struct fp_encoder *out, const void *subject);

struct fp_unchecked_event {
	int pid; /* of the process that executes it in place of its own program, or 0 */
	const char *executable;
	const char *cause; /* "it is statically linked"; NULL if nobody wants it checked */
};

void fp_put_unchecked(struct fp_encoder *out, const void *subject);

/* Reads the start of a finding's payload: all but its stacks and its chain. False if it is of a
 * kind or class that this release does not know. */
bool fp_get_finding(struct fp_decoder *in, struct fp_finding *finding);

#endif
