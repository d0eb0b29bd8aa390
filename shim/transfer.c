/* transfer.c - entry points of system calls that read or fill a buffer. */
#include "shim/checked.h"

#include "lib/detect/call/stored.h"
#include "lib/detect/call/transfer.h"

#include <aio.h>
#include <sys/random.h>
#include <unistd.h>

/* buffer holds size bytes to send. */
#define SENDS(name, parameters, arguments)                      \
	FP_WAITING(ssize_t, name, parameters, call.fd = fd;     \
		   buffer = fp_call_sends(&call, buffer, size); \
		   ssize_t result = FP_REAL(name) arguments;    \
		   fp_call_sent(&call, buffer, FP_MAX(result, 0)); return result)

SENDS(write, (int fd, const void *buffer, size_t size), (fd, buffer, size))
SENDS(pwrite, (int fd, const void *buffer, size_t size, off_t at), (fd, buffer, size, at))
SENDS(pwrite64, (int fd, const void *buffer, size_t size, off64_t at), (fd, buffer, size, at))
SENDS(send, (int fd, const void *buffer, size_t size, int flags), (fd, buffer, size, flags))
SENDS(sendto,
      (int fd, const void *buffer, size_t size, int flags, const struct sockaddr *peer,
       socklen_t peer_size),
      (fd, buffer, size, flags, fp_call_reads(&call, peer, peer_size), peer_size))

/* With MSG_TRUNC a stream's bytes are counted but not stored, so there is no telling. */
#define RECEIVES_AS(name, parameters, arguments, flags)                                        \
	FP_WAITING(ssize_t, name, parameters,                                                  \
		   buffer = (flags)&MSG_TRUNC ? buffer : fp_call_offers(&call, buffer, bound); \
		   ssize_t result = FP_REAL(name) arguments;                                   \
		   fp_call_stored(&call, buffer, FP_MIN((size_t)FP_MAX(result, 0), bound));    \
		   return result)
#define LIMIT fp_call_limit(&call, buffer, limit)
/* Every family stores at least its number, and none more than the bound. */
#define PEER                                              \
	fp_call_writes(&call, peer, sizeof(sa_family_t)), \
		fp_call_writes(&call, peer_size, peer ? sizeof(*peer_size) : 0)
#define RECEIVES(name, type, last, flags)                                  \
	RECEIVES_AS(name, (int fd, void *buffer, size_t bound, type last), \
		    (fd, buffer, bound, last), flags)

RECEIVES_AS(read, (int fd, void *buffer, size_t bound), (fd, buffer, bound), 0)
RECEIVES_AS(__read_chk, (int fd, void *buffer, size_t bound, size_t limit),
	    (fd, buffer, bound, LIMIT), 0)
RECEIVES(pread, off_t, at, 0)
RECEIVES(pread64, off64_t, at, 0)
RECEIVES(recv, int, flags, flags)
RECEIVES_AS(__pread_chk, (int fd, void *buffer, size_t bound, off_t at, size_t limit),
	    (fd, buffer, bound, at, LIMIT), 0)
RECEIVES_AS(__pread64_chk, (int fd, void *buffer, size_t bound, off64_t at, size_t limit),
	    (fd, buffer, bound, at, LIMIT), 0)
RECEIVES_AS(__recv_chk, (int fd, void *buffer, size_t bound, size_t limit, int flags),
	    (fd, buffer, bound, LIMIT, flags), flags)
RECEIVES_AS(recvfrom,
	    (int fd, void *buffer, size_t bound, int flags, struct sockaddr *peer,
	     socklen_t *peer_size),
	    (fd, buffer, bound, flags, PEER), flags)
RECEIVES_AS(__recvfrom_chk,
	    (int fd, void *buffer, size_t bound, size_t limit, int flags, struct sockaddr *peer,
	     socklen_t *peer_size),
	    (fd, buffer, bound, LIMIT, flags, PEER), flags)
RECEIVES_AS(getrandom, (void *buffer, size_t bound, unsigned flags), (buffer, bound, flags), 0)

#define VECTOR_AS(name, access, parameters, arguments)                 \
	FP_WAITING(                                                    \
		ssize_t, name, parameters, call.fd = fd;               \
		vector = fp_call_vector(&call, vector, count, access); \
		return fp_call_vector_done(&call, vector, count, access, FP_REAL(name) arguments))
#define VECTOR_AT(name, access)                                                            \
	VECTOR_AS(name, access, (int fd, const struct iovec *vector, int count, off_t at), \
		  (fd, vector, count, at))
#define VECTOR_FLAGS(name, access)                                                      \
	VECTOR_AS(name, access,                                                         \
		  (int fd, const struct iovec *vector, int count, off_t at, int flags), \
		  (fd, vector, count, at, flags))
#define VECTORS(name, access)                                                    \
	VECTOR_AS(name, access, (int fd, const struct iovec *vector, int count), \
		  (fd, vector, count))                                           \
	VECTOR_AT(p##name, access)                                               \
	VECTOR_AT(p##name##64, access)                                           \
	VECTOR_FLAGS(p##name##2, access)

VECTORS(readv, FP_ACCESS_WRITE)
VECTORS(writev, FP_ACCESS_READ)
VECTOR_FLAGS(preadv64v2, FP_ACCESS_WRITE)
VECTOR_FLAGS(pwritev64v2, FP_ACCESS_READ)

FP_WAITING(ssize_t, sendmsg, (int fd, const struct msghdr *message, int flags), call.fd = fd;
	   message = fp_call_message(&call, message, FP_ACCESS_READ);
	   return fp_call_sent_message(&call, message, FP_REAL(sendmsg)(fd, message, flags)))
FP_WAITING(ssize_t, recvmsg, (int fd, struct msghdr *message, int flags),
	   struct msghdr *passed = flags & MSG_TRUNC
					   ? message
					   : fp_call_message(&call, message, FP_ACCESS_WRITE);
	   return fp_call_received_message(&call, message, passed,
					   FP_REAL(recvmsg)(fd, passed, flags)))

/* The bytes arrive later and unseen, so all that were asked for count as set. */
#define READS_LATER(name, type)                                                                    \
	FP_CHECKED(                                                                                \
		int, name, (type * request), const void *buffer = (const void *)request->aio_buf;  \
		fp_call_wrote(&call, buffer, FP_MIN(request->aio_nbytes, fp_access_room(buffer))); \
		return FP_REAL(name)(request))

READS_LATER(aio_read, struct aiocb)
READS_LATER(aio_read64, struct aiocb64)

#define TAKES_ADDRESS(name)                                                               \
	FP_FORWARDED(int, name, (int fd, const struct sockaddr *address, socklen_t size), \
		     (fd, address, size), address = fp_call_reads(&call, address, size))

TAKES_ADDRESS(bind)
TAKES_ADDRESS(connect)
FP_FORWARDED(int, setsockopt, (int fd, int level, int option, const void *value, socklen_t size),
	     (fd, level, option, value, size), value = fp_call_reads(&call, value, size))

/* *size is the bound of buffer before, and what the kernel had for it after. */
#define FILLS_SIZED(name, parameters, arguments)                                              \
	FP_WAITING(int, name, parameters, buffer = fp_call_offers_sized(&call, buffer, size); \
		   int result = FP_REAL(name) arguments;                                      \
		   fp_call_stored(&call, buffer, result >= 0 && buffer && size ? *size : 0);  \
		   return result)
#define FILLS_ADDRESS(name) \
	FILLS_SIZED(name, (int fd, struct sockaddr *buffer, socklen_t *size), (fd, buffer, size))

FILLS_ADDRESS(accept)
FILLS_ADDRESS(getsockname)
FILLS_ADDRESS(getpeername)
FILLS_SIZED(accept4, (int fd, struct sockaddr *buffer, socklen_t *size, int flags),
	    (fd, buffer, size, flags))
FILLS_SIZED(getsockopt, (int fd, int level, int option, void *buffer, socklen_t *size),
	    (fd, level, option, buffer, size))
