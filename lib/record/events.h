/* events.h - the payloads that the CLI writes too. Each is an fp_payload of its struct. */
#ifndef FP_RECORD_EVENTS_H
#define FP_RECORD_EVENTS_H

#include "lib/record/format.h"

/* Nanoseconds on the clock that records use. */
uint64_t fp_record_time(void);

struct fp_end_event {
	int pid;
	uint64_t time;
	int status; /* exit status, or FP_STATUS_SIGNAL + signal */
};

#define FP_STATUS_SIGNAL 128

void fp_put_end(struct fp_encoder *out, const void *subject);

struct fp_unchecked_event {
	int pid;
	const char *executable;
	const char *cause; /* "it is statically linked"; NULL if nobody wants it checked */
};

void fp_put_unchecked(struct fp_encoder *out, const void *subject);

#endif
