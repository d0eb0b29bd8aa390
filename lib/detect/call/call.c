#include "lib/detect/call/call.h"

#include "lib/arch/x86_64/page.h"
#include "lib/arch/x86_64/peek.h"
#include "lib/detect/call/decide.h"
#include "lib/detect/call/range.h"
#include "lib/detect/call/stored.h"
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

static struct fp_repair *add_repair(struct fp_call *call, struct fp_repair repair)
{
	call->repairs[call->repair_count] = repair;
	return &call->repairs[call->repair_count++];
}

/* NULL if there can be none; the call then goes ahead on the buffer itself. */
static struct fp_repair *add_stand_in(struct fp_call *call, const void *buffer, size_t size,
				      size_t room)
{
	if (call->repair_count == FP_CALL_REPAIRS || fp_lock_any_held())
		return NULL;

	struct fp_repair repair = { (char *)buffer, size, room, .stand_in = fp_memory_map(size) };
	return repair.stand_in ? add_repair(call, repair) : NULL;
}

/* The reported write goes ahead after all. The damage that it leaves is no second finding. */
static void excuse_damage(const void *buffer, size_t size)
{
	if (fp_shadow_on)
		fp_shadow_repaint(fp_range_at(buffer, FP_MIN(size, FP_FILLED)), FP_SHADE_FORBIDDEN,
				  FP_SHADE_REPORTED);
}

static FP_COLD void *overruns(struct fp_call *call, const void *buffer, size_t size, size_t room,
			      enum fp_access access)
{
	fp_call_report(call, buffer, size, access);

	struct fp_repair *repair =
		size > LARGEST_OVERRUN ? NULL : add_stand_in(call, buffer, size, room);
	if (!repair && access == FP_ACCESS_WRITE)
		excuse_damage((const char *)buffer + room, size - room);
	if (!repair)
		return (void *)buffer;
	if (access == FP_ACCESS_WRITE)
		repair->stored = room;
	return memcpy(repair->stand_in, buffer, room);
}

void *fp_call_reads(struct fp_call *call, const void *buffer, size_t size)
{
	size_t room = fp_call_room(call, buffer, size);

	if (size <= room)
		fp_annotated_check(buffer, size, FP_ACCESS_READ, &call->caller);
	return size <= room ? (void *)buffer : overruns(call, buffer, size, room, FP_ACCESS_READ);
}

void *fp_call_writes(struct fp_call *call, void *buffer, size_t size)
{
	size_t room = fp_call_room(call, buffer, size);

	fp_call_wrote(call, buffer, FP_MIN(size, room));
	return size <= room ? buffer : overruns(call, buffer, size, room, FP_ACCESS_WRITE);
}

void *fp_call_offers(struct fp_call *call, void *buffer, size_t bound)
{
	size_t room = fp_call_room(call, buffer, bound);
	const struct fp_repair *repair =
		bound <= room ? NULL : add_stand_in(call, buffer, bound, room);

	return repair ? repair->stand_in : buffer;
}

static void note_stored(const struct fp_call *call, struct fp_repair *repair, size_t size)
{
	size = FP_MIN(size, repair->size);
	if (size > repair->room)
		fp_call_report(call, repair->buffer, size, FP_ACCESS_WRITE);
	repair->stored = FP_MIN(size, repair->room);
}

void fp_call_stored(struct fp_call *call, const void *offered, size_t size)
{
	if (!offered)
		return;
	for (unsigned i = 0; i < call->repair_count; i++) {
		struct fp_repair *repair = &call->repairs[i];

		if (repair->stand_in == offered) {
			note_stored(call, repair, size);
			size = repair->stored;
			fp_call_wrote(call, repair->buffer, size);
		}
	}
	fp_call_received(call, offered, size);
}

size_t fp_call_limit(const struct fp_call *call, const void *offered, size_t limit)
{
	for (unsigned i = 0; i < call->repair_count; i++)
		if (offered && call->repairs[i].stand_in == offered)
			return FP_UNBOUNDED;
	return limit;
}

/* Text may hold zeros, as from fgets(), so its length says nothing. A fence character just past the
 * room tells whether the call got that far. */
void *fp_call_offers_text(struct fp_call *call, void *buffer, size_t bound, enum fp_width width)
{
	size_t room = fp_access_room(buffer);
	size_t size = fp_bytes(bound, width);
	struct fp_repair *repair = size <= room ? NULL : add_stand_in(call, buffer, size, room);

	if (fp_call_minds_text(buffer, room)) {
		call->text = buffer;
		call->text_bound = FP_MIN(size, room) / width;
		call->text_width = width;
	}
	if (!repair)
		return buffer;
	repair->width = width;
	repair->stored = fp_align_down(room, width);
	memset(repair->stand_in + repair->stored, FP_FILL_FENCE, width);
	return memcpy(repair->stand_in, buffer, repair->stored);
}

static void check_text(const struct fp_call *call, struct fp_repair *repair)
{
	char *excess = repair->stand_in + repair->stored;
	size_t fitting = repair->stored;
	size_t length =
		fp_string_length(excess, (repair->size - fitting) / repair->width, repair->width);

	if (length == 1 && (unsigned char)excess[repair->width - 1] == FP_FILL_FENCE)
		return;
	note_stored(call, repair, fitting + (length + 1) * repair->width);
	if (fitting)
		memset(excess - repair->width, 0, repair->width);
}

/* Reports the range, and makes its few bytes after room ours until the call ends, if it can. */
static bool overstep(struct fp_call *call, const void *buffer, size_t size, size_t room,
		     enum fp_access access)
{
	if (call->repair_count == FP_CALL_REPAIRS) {
		fp_call_report(call, buffer, size, access);
		if (access == FP_ACCESS_WRITE)
			excuse_damage(buffer, size);
		return false;
	}

	struct fp_repair *repair =
		add_repair(call, (struct fp_repair){ (char *)buffer, size, .room = room });
	fp_call_report_range(buffer, size, access, &call->caller);
	memcpy(&repair->saved, repair->buffer + room, size - room);
	return true;
}

void fp_call_unterminated(struct fp_call *call, const void *text, size_t room, enum fp_width width)
{
	size_t whole = fp_align_down(room, width);

	if (!fp_call_ends_at_unset(call, text, room, width) &&
	    overstep(call, text, whole + width, whole, FP_ACCESS_READ))
		memset((char *)text + whole, 0, width);
}

void fp_call_overwrites(struct fp_call *call, void *buffer, size_t size)
{
	overstep(call, buffer, size, fp_access_room(buffer), FP_ACCESS_WRITE);
}

void *fp_call_duplicate(struct fp_call *call, const void *original, size_t size)
{
	const struct fp_repair *repair = add_stand_in(call, original, size, size);

	return repair ? memcpy(repair->stand_in, original, size) : NULL;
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

/* A call that failed has left the buffer as it was, and a new one has no terminator. */
static void note_text(const struct fp_call *call)
{
	size_t length = fp_string_length(call->text, call->text_bound, call->text_width);

	if (length < call->text_bound)
		fp_call_received(call, call->text, (length + 1) * call->text_width);
}

void fp_call_undo(struct fp_call *call)
{
	if (call->wild)
		explain_wild(call);
	while (call->repair_count) {
		struct fp_repair *repair = &call->repairs[--call->repair_count];

		if (!repair->stand_in) {
			memcpy(repair->buffer + repair->room, &repair->saved,
			       repair->size - repair->room);
			fp_guard_end_excuse(repair->buffer, repair->size);
			continue;
		}
		if (repair->width)
			check_text(call, repair);
		memcpy(repair->buffer, repair->stand_in, repair->stored);
		fp_memory_unmap(repair->stand_in, repair->size);
	}
	if (call->text_width)
		note_text(call);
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
