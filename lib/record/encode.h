/* encode.h - the payloads that a checked process writes. Each is an fp_payload.
 *
 * report/records/ reads the fields in the same order. Locking: the caller holds the record lock.
 */
#ifndef FP_RECORD_ENCODE_H
#define FP_RECORD_ENCODE_H

#include "lib/record/format.h"
#include "lib/record/record.h"

struct fp_start_event {
	int pid, ppid;
	uint64_t time;
	unsigned flags; /* enum fp_start_flags */
	const char *executable, *invoked, *cwd;
	const char *arguments; /* each with its terminator */
	size_t arguments_size;
};

void fp_put_start(struct fp_encoder *out, const void *subject);

/* subject is an fp_module_id. */
void fp_put_module(struct fp_encoder *out, const void *subject);

/* Part of a payload: at most so many frames. Raises last_module to the highest that they name. */
void fp_put_stack(struct fp_encoder *out, fp_module_id *last_module, fp_stack_id id, size_t most);

struct fp_finding_event {
	const struct fp_finding *finding;
	bool system;		   /* a leak of system code alone */
	fp_module_id *last_module; /* raised to the highest module that the payload names */
	uint8_t data[FP_DATA_SHOWN];
	size_t data_size;
};

void fp_put_finding(struct fp_encoder *out, const void *subject);

struct fp_scan_event {
	const struct fp_scan_totals *totals;
	const struct fp_usage *usage; /* or NULL */
};

void fp_put_scan(struct fp_encoder *out, const void *subject);

#endif
