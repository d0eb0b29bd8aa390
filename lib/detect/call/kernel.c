#include "lib/detect/call/kernel.h"

#include "lib/detect/call/decide.h"
#include "lib/detect/call/stored.h"
#include "lib/detect/call/string.h"
#include "lib/detect/call/transfer.h"
#include "lib/os/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/syscall.h>

/* More than any request of unknown size uses. */
#define SLACK (64 * FP_KIB)

enum { REQUEST = 1, SUBJECT = 2 }; /* the arguments of ioctl() and fcntl() */

static struct fp_argument ioctl_argument(unsigned request)
{
	switch (request) {
	case FIONREAD:
	case TIOCOUTQ:
	case TIOCGPGRP:
		return (struct fp_argument){ sizeof(int), FP_ARGUMENT_WRITTEN, 0 };
	case FIONBIO:
	case TIOCSPGRP:
		return (struct fp_argument){ sizeof(int), FP_ARGUMENT_READ, 0 };
	case TIOCGWINSZ:
		return (struct fp_argument){ sizeof(struct winsize), FP_ARGUMENT_WRITTEN, 0 };
	case TIOCSWINSZ:
		return (struct fp_argument){ sizeof(struct winsize), FP_ARGUMENT_READ, 0 };
	default:
		/* Many requests encode a size that is not the one that their driver uses. */
		return (struct fp_argument){ _IOC_DIR(request) != _IOC_NONE, FP_ARGUMENT_UNKNOWN,
					     0 };
	}
}

static struct fp_argument fcntl_argument(int command)
{
	switch (command) {
	case F_GETLK:
	case F_OFD_GETLK:
		return (struct fp_argument){ sizeof(struct flock), FP_ARGUMENT_WRITTEN, 0 };
	case F_SETLK:
	case F_SETLKW:
	case F_OFD_SETLK:
	case F_OFD_SETLKW:
		return (struct fp_argument){ sizeof(struct flock), FP_ARGUMENT_READ, 0 };
	default:
		return (struct fp_argument){ 0, FP_ARGUMENT_UNKNOWN, 0 };
	}
}

static size_t size_of(struct fp_argument argument, const long *arguments)
{
	/* Most counts are ints, and leave the rest of their register undefined. */
	int count = argument.count ? (int)arguments[argument.count - 1] : 1;

	if (count <= 0)
		return 0;
	/* The kernel reads no further than its table of descriptors reaches, whatever it is told.
	 */
	if (argument.use == FP_ARGUMENT_BITS)
		return (FP_MIN((size_t)count, FD_SETSIZE) + CHAR_BIT - 1) / CHAR_BIT;
	return (size_t)count * argument.size;
}

static void *check(struct fp_call *call, struct fp_argument argument, void *pointer, size_t size)
{
	switch (argument.use) {
	case FP_ARGUMENT_STRING:
		fp_call_string(call, pointer);
		return pointer;
	case FP_ARGUMENT_READ:
	case FP_ARGUMENT_MASK:
		return fp_call_reads(call, pointer, size);
	case FP_ARGUMENT_WRITTEN:
	case FP_ARGUMENT_BITS:
		return fp_call_writes(call, pointer, size);
	case FP_ARGUMENT_OFFERED:
		return fp_call_offers(call, pointer, size);
	case FP_ARGUMENT_UNKNOWN:
		/* It is known to be used, and not how much of it. */
		return size && fp_span_at((uintptr_t)pointer) && !fp_access_room(pointer)
			       ? fp_call_writes(call, pointer, size)
			       : pointer;
	default:
		return pointer;
	}
}

static bool meets_guard(const char *buffer, size_t room)
{
	struct fp_block block;

	/* A program that protects a block's pages itself may well expect EFAULT. */
	return fp_block_at((uintptr_t)buffer, &block) && !block.record->user_protected &&
	       !fp_call_can_read(buffer, room + SLACK);
}

/* The call has failed with EFAULT. If it stops doing so once this argument has room to spare, the
 * end of its block was the cause: then reports that, sets the new result and returns true. */
static FP_COLD bool retry_with_room(struct fp_call *call, long *arguments, size_t index,
				    fp_system_caller *make, void *context, long *result)
{
	char *buffer = (char *)arguments[index];
	size_t room = fp_access_room(buffer), size = room + SLACK;
	char *copy = meets_guard(buffer, room) ? fp_memory_map(size) : NULL;
	if (!copy)
		return false;

	memset(mempcpy(copy, buffer, room), FP_FILL_FENCE, SLACK);
	arguments[index] = (long)copy;
	long second = make(arguments, context);
	arguments[index] = (long)buffer;

	bool cured = (int)second != -1 || errno != EFAULT;
	if (cured) {
		size_t end = fp_bytes_unlike((struct fp_range){ (uintptr_t)copy + room,
								(uintptr_t)copy + size },
					     FP_FILL_FENCE)
				     .end;

		fp_call_report(call, buffer, end ? end - (uintptr_t)copy : room + 1,
			       end ? FP_ACCESS_WRITE : FP_ACCESS_READ);
		memcpy(buffer, copy, room);
		*result = second;
	}
	fp_memory_unmap(copy, size);
	return cured;
}

/* What a call that has succeeded has stored where the table cannot say. */
static void note_received(struct fp_call *call, long number, const long *arguments, long result)
{
	void *target = (void *)arguments[1];
	struct mmsghdr *messages = target;

	switch (number) {
	case SYS_readv:
	case SYS_preadv:
	case SYS_preadv2:
	case SYS_process_vm_readv:
		fp_call_vector_done(call, target, (unsigned)arguments[2], FP_ACCESS_WRITE, result);
		break;
	case SYS_recvfrom:
		fp_call_received(call, target, FP_MIN((size_t)result, (size_t)arguments[2]));
		break;
	case SYS_recvmsg:
		fp_call_received_message(call, target, target, result);
		break;
	case SYS_recvmmsg:
		for (int i = 0; i < (int)result; i++)
			fp_call_received_message(call, &messages[i].msg_hdr, &messages[i].msg_hdr,
						 messages[i].msg_len);
		break;
	case SYS_msgrcv:
		fp_call_received(call, target, sizeof(long) + (size_t)result);
		break;
	default:
		break;
	}
}

long fp_call_kernel(struct fp_call *call, long number, long *arguments, fp_system_caller *make,
		    void *context)
{
	struct fp_call_signature signature = *fp_call_signature_of(number);
	struct fp_argument *uses = signature.arguments;

	if (number == SYS_ioctl)
		uses[SUBJECT] = ioctl_argument((unsigned)arguments[REQUEST]);
	else if (number == SYS_fcntl)
		uses[SUBJECT] = fcntl_argument((int)arguments[REQUEST]);
	for (size_t i = 0; i < FP_SYSTEM_ARGUMENTS; i++) {
		if (uses[i].use && arguments[i])
			arguments[i] = (long)check(call, uses[i], (void *)arguments[i],
						   size_of(uses[i], arguments));
	}

	long result = make(arguments, context);
	bool refused = (int)result == -1 && errno == EFAULT;

	for (size_t i = 0; i < FP_SYSTEM_ARGUMENTS; i++) {
		/* Offered no room, some calls store nothing and return how much they would need. */
		if (uses[i].use == FP_ARGUMENT_OFFERED && (int)result > 0)
			fp_call_stored(call, (void *)arguments[i],
				       FP_MIN((size_t)(int)result * uses[i].size,
					      size_of(uses[i], arguments)));
		else if (refused && uses[i].use > FP_ARGUMENT_STRING && !call->repair_count)
			refused = !retry_with_room(call, arguments, i, make, context, &result);
	}
	if (fp_call_minds_bytes() && (int)result >= 0)
		note_received(call, number, arguments, result);
	return result;
}
