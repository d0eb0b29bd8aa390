/* session.h - this process's part in the run: its start, its end, and what it has recorded.
 *
 * Under the CLI, records go to the run's file. A standalone process keeps them in a file under
 * --records, or else in memory, and has them reported as it ends. Context: as record.h.
 */
#ifndef FP_RECORD_SESSION_H
#define FP_RECORD_SESSION_H

#include "lib/record/encode.h"
#include "lib/record/events.h"
#include "lib/record/store.h"

struct fp_session {
	struct fp_start_event start;
	bool standalone;       /* no CLI will read the records unless this process starts one */
	bool listed;	       /* a report would list something */
	bool gating;	       /* a finding gates, unless a suppression or the baseline has it */
	bool failed;	       /* a report that is already printed had a gating finding */
	bool has_suppressions; /* it has recorded some of its own */
	bool counted;	       /* its use of the heap is recorded */
	const char *unchecked; /* why this process is not checked, though it should be */
	int last_finder;       /* differs from start.pid in a child that ran no fork handlers */
	bool named;	       /* --user, --only or --require matches its executable */
	uint32_t tag, child_tag;
	uint64_t errors; /* findings that may gate, repeats included */
	size_t first_record;
	struct fp_store store;
};

/* Change it only between fp_session_enter() and fp_session_leave(). */
extern FP_HIDDEN struct fp_session fp_session;

/* Call from the constructor. obstacle, unless NULL, is why the program cannot be checked. */
void fp_session_start(const char *obstacle);

/* Is there no point in checking this process? */
static inline bool fp_session_is_idle(void)
{
	return fp_session.start.flags & FP_START_SKIPPED;
}

/* Is it the user's program, or has it run the user's code? */
static inline bool fp_session_is_users(void)
{
	return fp_start_is_users(fp_session.start.flags);
}

/* Records that a system program has begun to run the user's code. */
void fp_session_note_user_code(void);

/* Takes the record lock with signals held back, and records the start if nobody has. */
void fp_session_enter(void);
void fp_session_leave(void);

/* Changes a record of this process's, from outside the session and without a system call. */
void fp_session_set_tally(size_t record, uint64_t tally);

/* Call before a fork, inside the session. A tag without a start tells the command to expect a
 * child, even if the parent has gone before that child first runs. */
void fp_session_forking(void);
/* In a child whose parent had entered the session: starts the records of a new process. */
void fp_session_forked(void);

/* Sets the findings so far aside, as if the program had been executed anew. */
void fp_session_restart(void);

/* Returns the record's offset in the store, or 0 if it was lost. Between enter and leave. */
size_t fp_session_append(enum fp_record_type type, fp_payload *payload, const void *subject);

/* Records the modules up to last that have no record yet. Likewise. */
void fp_record_modules(fp_module_id last);

/* Records that this process goes unchecked, if it is the user's. Likewise. */
void fp_session_give_up(const char *cause);

/* Fills in the pid and the time. */
void fp_session_end(struct fp_end_event end);
/* Records how a child ended, which the child cannot always do itself. */
void fp_session_child_ended(int pid, int wait_status);

/* Lets go of a record file, and trims it if nobody else has it. */
void fp_session_close(void);

/* Records that process pid runs executable unchecked; see struct fp_unchecked_event. The result
 * is for fp_session_withdraw(), should the program not start. */
size_t fp_session_unchecked(int pid, const char *executable, const char *cause);
/* Likewise, that it is about to start a program that will have the library. */
size_t fp_session_exec(struct fp_exec_event exec);
void fp_session_withdraw(size_t record);

/* Calls visit with each whole record of this process, in order. Between enter and leave. */
void fp_session_each(void (*visit)(const struct fp_record_head *head, void *context),
		     void *context);

/* Calls visit with the parts of a record file that holds this process alone. Likewise. */
void fp_session_export(void (*visit)(const void *bytes, size_t size, void *context), void *context);

/* Is it a leak of system code alone? */
bool fp_record_is_system_leak(const struct fp_finding *finding);

/* Would a report list it? system: it is a leak of system code alone. */
bool fp_record_is_listed(const struct fp_finding *finding, bool system);

/* handler is called, outside the record lock, after each new finding but a leak that may gate. */
void fp_record_on_error(void (*handler)(const struct fp_finding *finding));

#endif
