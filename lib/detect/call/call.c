#include "lib/detect/call/call.h"

#include "lib/arch/x86_64/page.h"
#include "lib/arch/x86_64/peek.h"
#include "lib/detect/call/range.h"
#include "lib/detect/call/string.h"
#include "lib/detect/describe.h"
#include "lib/detect/guard/opened.h"
#include "lib/os/lock.h"
#include "lib/os/memory.h"

#include <string.h>

/* Beyond this the size is the bug, and the call is better left to fail than to send zeros. */
#define LARGEST_OVERRUN (1024 * FP_MIB)

void fp_call_report(const struct fp_call *call, const void *buffer, size_t size,
		    enum fp_access access)
{
	fp_call_report_range(buffer, size, access, &call->caller);
	fp_guard_end_excuse(buffer, size);
}

static struct fp_patch *add_patch(struct fp_call *call, struct fp_patch patch)
{
	call->patches[call->patch_count] = patch;
	return &call->patches[call->patch_count++];
}

/* NULL if there can be none; the call then goes ahead on the buffer itself. */
static struct fp_patch *add_stand_in(struct fp_call *call, const void *buffer, size_t size,
				     size_t room)
{
	if (call->patch_count == FP_CALL_PATCHES || fp_lock_any_held())
		return NULL;

	struct fp_patch patch = { (char *)buffer, size, room, .stand_in = fp_memory_map(size) };
	return patch.stand_in ? add_patch(call, patch) : NULL;
}

static FP_COLD void *overruns(struct fp_call *call, const void *buffer, size_t size, size_t room,
			      enum fp_access access)
{
	fp_call_report(call, buffer, size, access);

	struct fp_patch *patch =
		size > LARGEST_OVERRUN ? NULL : add_stand_in(call, buffer, size, room);
	if (!patch)
		return (void *)buffer;
	if (access == FP_ACCESS_WRITE)
		patch->stored = room;
	return memcpy(patch->stand_in, buffer, room);
}

void *fp_call_reads(struct fp_call *call, const void *buffer, size_t size)
{
	size_t room = fp_call_room(call, buffer, size);

	return size <= room ? (void *)buffer : overruns(call, buffer, size, room, FP_ACCESS_READ);
}

void *fp_call_writes(struct fp_call *call, void *buffer, size_t size)
{
	size_t room = fp_call_room(call, buffer, size);

	return size <= room ? buffer : overruns(call, buffer, size, room, FP_ACCESS_WRITE);
}

void *fp_call_offers(struct fp_call *call, void *buffer, size_t bound)
{
	size_t room = fp_call_room(call, buffer, bound);
	const struct fp_patch *patch =
		bound <= room ? NULL : add_stand_in(call, buffer, bound, room);

	return patch ? patch->stand_in : buffer;
}

static void note_stored(const struct fp_call *call, struct fp_patch *patch, size_t size)
{
	size = FP_MIN(size, patch->size);
	if (size > patch->room)
		fp_call_report(call, patch->buffer, size, FP_ACCESS_WRITE);
	patch->stored = FP_MIN(size, patch->room);
}

void fp_call_stored(struct fp_call *call, const void *offered, size_t size)
{
	for (unsigned i = 0; i < call->patch_count; i++)
		if (offered && call->patches[i].stand_in == offered)
			note_stored(call, &call->patches[i], size);
}

size_t fp_call_limit(const struct fp_call *call, const void *offered, size_t limit)
{
	for (unsigned i = 0; i < call->patch_count; i++)
		if (offered && call->patches[i].stand_in == offered)
			return FP_UNBOUNDED;
	return limit;
}

/* Text may hold zeros, as from fgets(), so its length says nothing. A fence character just past the
 * room tells whether the call got that far. */
void *fp_call_offers_text(struct fp_call *call, void *buffer, size_t bound, enum fp_width width)
{
	size_t room = fp_access_room(buffer);
	size_t size = fp_bytes(bound, width);
	struct fp_patch *patch = size <= room ? NULL : add_stand_in(call, buffer, size, room);

	if (!patch)
		return buffer;
	patch->width = width;
	patch->stored = fp_align_down(room, width);
	memset(patch->stand_in + patch->stored, FP_FILL_FENCE, width);
	return memcpy(patch->stand_in, buffer, patch->stored);
}

static void check_text(const struct fp_call *call, struct fp_patch *patch)
{
	char *excess = patch->stand_in + patch->stored;
	size_t fitting = patch->stored;
	size_t length =
		fp_string_length(excess, (patch->size - fitting) / patch->width, patch->width);

	if (length == 1 && (unsigned char)excess[patch->width - 1] == FP_FILL_FENCE)
		return;
	note_stored(call, patch, fitting + (length + 1) * patch->width);
	if (fitting)
		memset(excess - patch->width, 0, patch->width);
}

/* Reports the range, and makes its few bytes after room ours until the call ends, if it can. */
static bool borrow(struct fp_call *call, const void *buffer, size_t size, size_t room,
		   enum fp_access access)
{
	if (call->patch_count == FP_CALL_PATCHES) {
		fp_call_report(call, buffer, size, access);
		return false;
	}

	struct fp_patch *patch =
		add_patch(call, (struct fp_patch){ (char *)buffer, size, .room = room });
	fp_call_report_range(buffer, size, access, &call->caller);
	memcpy(&patch->borrowed, patch->buffer + room, size - room);
	return true;
}

void fp_call_unterminated(struct fp_call *call, const void *text, size_t room, enum fp_width width)
{
	size_t whole = fp_align_down(room, width);

	if (borrow(call, text, whole + width, whole, FP_ACCESS_READ))
		memset((char *)text + whole, 0, width);
}

void fp_call_overwrites(struct fp_call *call, void *buffer, size_t size)
{
	borrow(call, buffer, size, fp_access_room(buffer), FP_ACCESS_WRITE);
}

void *fp_call_duplicate(struct fp_call *call, const void *original, size_t size)
{
	const struct fp_patch *patch = add_stand_in(call, original, size, size);

	return patch ? memcpy(patch->stand_in, original, size) : NULL;
}

static FP_COLD void explain_wild(const struct fp_call *call)
{
	char message[FP_MESSAGE_SIZE];
	struct fp_finding finding = { .detected = FP_DETECTED_CALL };

	if (!fp_describe_fill_pointer(&finding, (uintptr_t)call->wild, "passing", message))
		return;
	finding.error = fp_stack_capture(&call->caller);
	fp_record_finding(&finding);
}

void fp_call_undo(struct fp_call *call)
{
	if (call->wild)
		explain_wild(call);
	while (call->patch_count) {
		struct fp_patch *patch = &call->patches[--call->patch_count];

		if (!patch->stand_in) {
			memcpy(patch->buffer + patch->room, &patch->borrowed,
			       patch->size - patch->room);
			fp_guard_end_excuse(patch->buffer, patch->size);
			continue;
		}
		if (patch->width)
			check_text(call, patch);
		memcpy(patch->buffer, patch->stand_in, patch->stored);
		fp_memory_unmap(patch->stand_in, patch->size);
	}
}

bool fp_call_can_read(const void *memory, size_t size)
{
	uintptr_t word;

	for (uintptr_t at = fp_align_down((uintptr_t)memory, sizeof(word));
	     at < (uintptr_t)memory + size; at = fp_align_down(at, FP_PAGE) + FP_PAGE)
		if (!fp_peek(at, &word))
			return false;
	return (uintptr_t)memory + size >= size;
}
