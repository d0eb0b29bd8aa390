/* transfer.h - check what system calls send and receive: vectors, messages, unwritten bytes. */
#ifndef FP_DETECT_CALL_TRANSFER_H
#define FP_DETECT_CALL_TRANSFER_H

#include "lib/detect/call/call.h"

#include <sys/socket.h>
#include <sys/uio.h>

/* fp_call_reads() for output. Unset bytes in it are a finding that does not gate. They are looked
 * for first, since another thread may free the block as soon as its bytes arrive. */
const void *fp_call_sends(struct fp_call *call, const void *buffer, size_t size);
/* The call has taken size bytes as output. If they came from a block and hold a word of its first
 * fill, that is such a finding too, where the shadow cannot tell. */
void fp_call_outputs(const struct fp_call *call, const void *buffer, size_t size);
/* The same for a system call to call->fd, whose bytes --thorough also compares between runs. */
void fp_call_sent(const struct fp_call *call, const void *buffer, size_t size);

/* access is what the call does to the buffers. Returns the vector to pass to libc, and afterwards
 * to fp_call_vector_done() with the call's result, which that returns. */
const struct iovec *fp_call_vector(struct fp_call *call, const struct iovec *vector, size_t count,
				   enum fp_access access);
ssize_t fp_call_vector_done(struct fp_call *call, const struct iovec *vector, size_t count,
			    enum fp_access access, ssize_t result);

/* The same for a message. */
struct msghdr *fp_call_message(struct fp_call *call, const struct msghdr *message,
			       enum fp_access access);
ssize_t fp_call_sent_message(struct fp_call *call, const struct msghdr *passed, ssize_t result);
ssize_t fp_call_received_message(struct fp_call *call, struct msghdr *message,
				 const struct msghdr *passed, ssize_t result);

/* fp_call_offers() for a buffer whose bound is in *size, as for getsockname(). */
void *fp_call_offers_sized(struct fp_call *call, void *buffer, const socklen_t *size);

/* Shows observer all that the program sends to descriptors by system calls. */
typedef void fp_output_observer(int fd, const void *bytes, size_t size);
void fp_call_observe_output(fp_output_observer *observer);

#endif
