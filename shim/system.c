/* system.c - entry points of system calls that read or fill an object. On a guard page the kernel
 * would only fail with EFAULT. */
#include "shim/checked.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

/* `object` points to count of its type. */
#define FILLS(type, name, parameters, arguments, count)                                      \
	FP_WAITING(type, name, parameters,                                                   \
		   object = fp_call_writes(&call, object, fp_bytes(count, sizeof(*object))); \
		   return FP_REAL(name) arguments)

FILLS(int, pipe, (int object[2]), (object), 2)
FILLS(int, pipe2, (int object[2], int flags), (object, flags), 2)
FILLS(int, socketpair, (int domain, int type, int protocol, int object[2]),
      (domain, type, protocol, object), 2)
FILLS(int, getrusage, (__rusage_who_t who, struct rusage *object), (who, object), 1)
FILLS(int, poll, (struct pollfd * object, nfds_t count, int timeout), (object, count, timeout),
      count)
FILLS(int, __poll_chk, (struct pollfd * object, nfds_t count, int timeout, size_t limit),
      (object, count, timeout, fp_call_limit(&call, object, limit)), count)

FP_WAITING(int, nanosleep, (const struct timespec *length, struct timespec *left),
	   return FP_REAL(nanosleep)(fp_call_reads(&call, length, sizeof(*length)), left))
FP_FORWARDED(int, epoll_ctl, (int poller, int change, int fd, struct epoll_event *event),
	     (poller, change, fd, event),
	     event = fp_call_reads(&call, event, change == EPOLL_CTL_DEL ? 0 : sizeof(*event)))
FP_WAITING(int, epoll_wait, (int fd, struct epoll_event *events, int bound, int timeout),
	   events = fp_call_offers(&call, events, FP_MAX(bound, 0) * sizeof(*events));
	   int result = FP_REAL(epoll_wait)(fd, events, bound, timeout);
	   fp_call_stored(&call, events, FP_MAX(result, 0) * sizeof(*events)); return result)

#define NAMES_HOST(name, parameters, arguments)        \
	FP_FORWARDED(int, name, parameters, arguments, \
		     host = fp_call_offers_text(&call, host, bound, FP_NARROW))

NAMES_HOST(gethostname, (char *host, size_t bound), (host, bound))
NAMES_HOST(__gethostname_chk, (char *host, size_t bound, size_t limit),
	   (host, bound, fp_call_limit(&call, host, limit)))
