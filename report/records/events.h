/* events.h - the payloads that tell who runs what: read for the report, and while waiting for a
 * run's processes. Strings point into the record. */
#ifndef FP_RECORDS_EVENTS_H
#define FP_RECORDS_EVENTS_H

#include "lib/record/events.h"

struct fp_start_event {
	int pid, ppid;
	uint64_t time;
	unsigned flags; /* enum fp_start_flags */
	const char *executable, *invoked, *cwd;
	const char *arguments; /* each ends with a zero byte, unless the record is damaged */
	size_t arguments_size;
};

struct fp_start_event fp_get_start(struct fp_decoder in);
struct fp_exec_event fp_get_exec(struct fp_decoder in);
struct fp_unchecked_event fp_get_unchecked(struct fp_decoder in);

#endif
