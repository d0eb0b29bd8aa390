/* wait.c - entry points that wait for a child. Only its parent learns how a killed process ended.
 */
#include "shim/checked.h"

#include "lib/record/session.h"

#include <sys/resource.h>
#include <sys/wait.h>

/* The parameters include `status`, which may be NULL. */
#define WAITS(name, parameters, arguments, ...)                                             \
	FP_WAITING(pid_t, name, parameters, int own = 0;                                    \
		   status = status ? fp_call_writes(&call, status, sizeof(*status)) : &own; \
		   __VA_ARGS__; pid_t child = FP_REAL(name) arguments;                      \
		   if (child > 0) fp_session_child_ended(child, *status); return child)

WAITS(wait, (int *status), (status), )
WAITS(waitpid, (pid_t pid, int *status, int flags), (pid, status, flags), )
WAITS(wait3, (int *status, int flags, struct rusage *usage), (status, flags, usage),
      usage = fp_call_writes(&call, usage, sizeof(*usage)))
WAITS(wait4, (pid_t pid, int *status, int flags, struct rusage *usage), (pid, status, flags, usage),
      usage = fp_call_writes(&call, usage, sizeof(*usage)))

static void note_end(const siginfo_t *info)
{
	if (info->si_code == CLD_EXITED)
		fp_session_child_ended(info->si_pid, W_EXITCODE(info->si_status, 0));
	else if (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)
		fp_session_child_ended(info->si_pid, W_EXITCODE(0, info->si_status));
}

FP_WAITING(int, waitid, (idtype_t type, id_t id, siginfo_t *info, int flags),
	   info = fp_call_writes(&call, info, sizeof(*info));
	   int result = FP_REAL(waitid)(type, id, info, flags);
	   if (result == 0 && info) note_end(info); return result)
