#include "lib/detect/call/range.h"

#include "lib/detect/describe.h"
#include "lib/detect/guard/opened.h"
#include "lib/heap/room.h"

#include <errno.h>

void fp_call_report_range(const void *pointer, size_t size, enum fp_access access,
			  const struct fp_caller *caller)
{
	int saved = errno;
	char message[FP_MESSAGE_SIZE];
	struct fp_block block;
	bool known = fp_block_near((uintptr_t)pointer, &block);
	size_t room = fp_access_room(pointer);
	struct fp_finding finding = { .detected = FP_DETECTED_CALL,
				      .access = access,
				      .access_size = size,
				      .in_bounds = room,
				      .address = (uintptr_t)pointer + room,
				      .error = fp_stack_capture(caller) };

	fp_describe_access(&finding, known ? &block : NULL, message);
	fp_record_finding(&finding);
	fp_guard_excuse();
	errno = saved;
}
