/* watch.h - debugging aids: stop at one request, or check the heap every so many calls. */
#ifndef FP_CONTROL_WATCH_H
#define FP_CONTROL_WATCH_H

#include "lib/arch/x86_64/caller.h"
#include "lib/heap/request.h"

/* As --break-at; 0 for none. Returns the previous request. */
uint64_t fp_watch_break_at(uint64_t request);
/* Checks the whole heap at every interval-th allocation or free; 0 for never. */
void fp_watch_check_every(unsigned interval);

/* Counts a call of free, or does that and stops for a request, if either is due. */
void fp_watch_count_call(const struct fp_caller *caller);
void fp_watch_request(const struct fp_request *request, const struct fp_caller *caller);
/* How many of the thread's requests this file need not see. */
uint64_t fp_watch_distance(const struct fp_thread *thread);

#endif
