/* threads.h - stop every other thread, without ptrace.
 *
 * Each is sent the signal with which glibc changes user ids, which no program can block through
 * glibc, and waits in our handler.
 *
 * Deadlock rules: a stopped thread may hold any lock but those that the stopper held as it stopped
 * them. It holds the heap's until they resume, which also keeps other stoppers out; those of the
 * stack table and of our memory are free to use meanwhile; the record's, stdio's and the loader's
 * are not.
 */
#ifndef FP_LEAK_THREADS_H
#define FP_LEAK_THREADS_H

#include "lib/leak/live.h"

/* Returns whether all of them stopped. Until fp_threads_resume(), signals are held back and
 * fp_peek() works, whoever handles faults otherwise. rare is as fp_interrupted_retry()'s timed:
 * frequent stops would keep a time-out from ever running out. */
bool fp_threads_stop(bool rare);
void fp_threads_resume(void);

/* NULL unless that thread is stopped. */
const struct fp_live *fp_threads_find(int tid);

/* The same signal, queued with a value other than 0, is a request from outside. handler runs with
 * the program's signals held back, and its thread can be stopped. */
void fp_threads_listen(void (*handler)(uint64_t value, const ucontext_t *context));
/* Takes the signal back from glibc, whose own use of it goes on working. */
void fp_threads_take_signal(void);

#endif
