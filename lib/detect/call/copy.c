#include "lib/detect/call/copy.h"

#include "lib/base/text.h"
#include "lib/detect/call/decide.h"
#include "lib/detect/call/stored.h"
#include "lib/detect/call/string.h"
#include "lib/detect/describe.h"
#include "lib/record/record.h"
#include "lib/record/wording.h"

static FP_COLD void report_overlap(const struct fp_call *call, const char *to, const char *from,
				   size_t size)
{
	char message[FP_MESSAGE_SIZE] = "";
	struct fp_finding finding = {
		.kind = FP_KIND_OVERLAP,
		.detected = FP_DETECTED_CALL,
		.message = message,
		.access = FP_ACCESS_WRITE,
		.access_size = size,
		.address = (uintptr_t)FP_MAX(to, from),
		.error = fp_stack_capture(&call->caller),
	};
	size_t distance = to < from ? from - to : to - from;

	fp_text_append(
		message, sizeof(message),
		"source and destination of %s %zu-byte copy overlap: they are %zu byte%s apart",
		fp_word_article(size), size, distance, distance == 1 ? "" : "s");
	fp_describe_pointer(&finding, to);
	fp_record_finding(&finding);
}

FP_INLINE size_t cut(const struct fp_call *call, const void *buffer, size_t size,
		     enum fp_access access)
{
	if (fp_quick_allows(buffer, size))
		return size;

	size_t room = fp_access_room(buffer);
	if (FP_LIKELY(size <= room))
		return size;
	fp_call_report(call, buffer, size, access);
	return room;
}

size_t fp_copy_readable(const struct fp_call *call, const void *from, size_t size)
{
	return cut(call, from, size, FP_ACCESS_READ);
}

static void enforce(size_t size, size_t limit, enum fp_width width)
{
	if (size > fp_bytes(limit, width))
		__chk_fail();
}

static FP_NOINLINE void *copy_with_care(const struct fp_call *call, void *to, const void *from,
					size_t size, size_t limit, bool disjoint)
{
	size_t readable = cut(call, from, size, FP_ACCESS_READ);
	size_t writable = cut(call, to, size, FP_ACCESS_WRITE);
	size_t moved = FP_MIN(readable, writable);

	/* A size that is far too large overlaps too, but is one bug. */
	if (disjoint && moved == size && fp_copy_overlaps(to, from, size))
		report_overlap(call, to, from, size);
	enforce(moved, limit, FP_NARROW);
	fp_call_carries(call, to, from, moved);
	if (FP_LIKELY(moved == size) || writable < size || size > FP_MIN(limit, FP_FILLED))
		return memmove(to, from, moved);

	/* The source alone is at fault. What it lacks must not go on to be found unset. */
	memmove(to, from, moved);
	if (fp_span_at((uintptr_t)to))
		fp_call_wrote(call, memset((char *)to + moved, 0, size - moved), size - moved);
	return to;
}

/* Most copies that come here are only the first to a new block. */
FP_INLINE void *copy(const struct fp_call *call, void *to, const void *from, size_t size,
		     size_t limit, bool disjoint)
{
	if (!fp_quick_allows(to, size) || fp_quick_shades(from, size) || size > limit ||
	    fp_copy_overlaps(to, from, size))
		return copy_with_care(call, to, from, size, limit, disjoint);
	fp_call_mark_set(call, to, size);
	return memmove(to, from, size);
}

void *fp_copy_disjoint(const struct fp_call *call, void *to, const void *from, size_t count,
		       size_t limit, enum fp_width width)
{
	return copy(call, to, from, fp_bytes(count, width), fp_bytes(limit, width), true);
}

void *fp_copy_move(const struct fp_call *call, void *to, const void *from, size_t count,
		   size_t limit, enum fp_width width)
{
	return copy(call, to, from, fp_bytes(count, width), fp_bytes(limit, width), false);
}

void *fp_copy_fill(const struct fp_call *call, void *to, wchar_t value, size_t count, size_t limit,
		   enum fp_width width)
{
	size_t size = cut(call, to, fp_bytes(count, width), FP_ACCESS_WRITE);

	enforce(size, limit, width);
	fp_call_wrote(call, to, size);
	if (fp_copy_is_fill(value, width) && size >= sizeof(uint32_t))
		fp_unset_note_fill_as_data();
	return width == FP_NARROW ? memset(to, value, size) : wmemset(to, value, size / FP_WIDE);
}

static void check_compared(const struct fp_call *call, const void *object, size_t count,
			   bool differ, enum fp_width width)
{
	size_t fitting = fp_access_room(object) / width;

	if (fitting < count && !(differ && fp_string_length(object, fitting, width) < fitting))
		fp_call_report(call, object, fp_bytes(count, width), FP_ACCESS_READ);
}

int fp_copy_compare(const struct fp_call *call, const void *a, const void *b, size_t count,
		    enum fp_width width)
{
	size_t common = fp_call_comparable(a, b, count, width);
	int order = width == FP_NARROW ? memcmp(a, b, common) : wmemcmp(a, b, common);

	if (FP_LIKELY(common == count) || order)
		fp_call_compared(call, a, b, common, order, FP_COMPARE_BYTES, width);
	if (FP_UNLIKELY(common < count)) {
		check_compared(call, a, count, order != 0, width);
		check_compared(call, b, count, order != 0, width);
	}
	return order ? order : common < count;
}

void *fp_copy_find(const struct fp_call *call, const void *from, wchar_t sought, size_t bound,
		   enum fp_width width)
{
	size_t fitting = fp_access_room(from) / width;
	size_t count = FP_MIN(bound, fitting);
	const void *found = width == FP_NARROW ? memchr(from, sought, count)
					       : (const void *)wmemchr(from, sought, count);

	if (!found && count < bound)
		fp_call_report(call, from, (count + 1) * width, FP_ACCESS_READ);
	else
		fp_call_decides(call, from,
				found ? (size_t)((const char *)found - (const char *)from) + width
				      : count * width);
	return (void *)found;
}

void *fp_copy_until(const struct fp_call *call, void *to, const void *from, int last, size_t bound)
{
	const char *found = fp_copy_find(call, from, last, bound, FP_NARROW);
	size_t size = found ? (size_t)(found + 1 - (const char *)from)
			    : FP_MIN(bound, fp_access_room(from));

	copy(call, to, from, size, FP_UNBOUNDED, true);
	return found ? (char *)to + size : NULL;
}

FP_INLINE size_t measure(const struct fp_call *call, const void *text, size_t bound,
			 enum fp_width width)
{
	size_t room = fp_access_room(text);
	size_t fitting = width == FP_NARROW ? room : room / FP_WIDE;
	size_t length = fp_string_length(text, FP_MIN(bound, fitting), width);

	if (FP_LIKELY(length < fitting || length == bound))
		fp_call_decides(call, text, FP_MIN(length + 1, bound) * width);
	else if (fp_call_ends_at_unset(call, text, room, width))
		length = fp_string_length(text, fitting, width);
	else
		fp_call_report(call, text, (length + 1) * width, FP_ACCESS_READ);
	return length * width;
}

size_t fp_copy_measure(const struct fp_call *call, const void *text, size_t bound,
		       enum fp_width width)
{
	return width == FP_NARROW ? measure(call, text, bound, FP_NARROW)
				  : measure(call, text, bound, FP_WIDE);
}

/* Sizes in bytes. */
struct string_copy {
	size_t kept;	/* of the destination's own string */
	size_t copied;	/* from the source, without its terminator */
	size_t written; /* zeros included */
	bool whole;	/* the source's terminator is read */
};

FP_INLINE void *put(const struct fp_call *call, char *start, const char *from,
		    struct string_copy plan, size_t limit, enum fp_width width)
{
	char *to = start + plan.kept;
	size_t written = cut(call, to, plan.written, FP_ACCESS_WRITE);
	size_t read = plan.copied + (plan.whole ? width : 0);

	if (FP_UNLIKELY(written < plan.written)) {
		written = fp_align_down(written, width);
		plan.copied = written ? FP_MIN(plan.copied, written - width) : 0;
	} else if (FP_UNLIKELY(start < from + read && from < to + written && read && written)) {
		/* The string that is appended to counts as part of the destination. */
		if (to < from + read)
			report_overlap(call, to, from, written);
		else
			report_overlap(call, start, from, plan.kept + written);
	}
	enforce(plan.kept + written, limit, width);
	fp_call_wrote(call, to, written);
	memmove(to, from, plan.copied);
	if (written - plan.copied == 1)
		to[plan.copied] = '\0';
	else
		memset(to + plan.copied, 0, written - plan.copied);
	return to + plan.copied;
}

FP_INLINE struct string_copy plan_copy(const struct fp_call *call, const void *from, size_t bound,
				       enum fp_width width)
{
	size_t size = measure(call, from, bound, width);

	return (struct string_copy){ 0, size, size + width, size < fp_bytes(bound, width) };
}

void *fp_copy_string(const struct fp_call *call, void *to, const void *from, size_t bound,
		     size_t limit, enum fp_width width)
{
	return put(call, to, from, plan_copy(call, from, bound, width), limit, width);
}

void *fp_copy_padded(const struct fp_call *call, void *to, const void *from, size_t bound,
		     size_t limit, enum fp_width width)
{
	struct string_copy plan = plan_copy(call, from, bound, width);

	plan.written = fp_bytes(bound, width);
	return put(call, to, from, plan, limit, width);
}

void *fp_copy_appended(const struct fp_call *call, void *to, const void *from, size_t bound,
		       size_t limit, enum fp_width width)
{
	struct string_copy plan = plan_copy(call, from, bound, width);

	plan.kept = measure(call, to, FP_UNBOUNDED, width);
	/* With no terminator in the block there is nowhere to append, and that is reported. */
	if (plan.kept + width > fp_access_room(to))
		return (char *)to + plan.kept;
	return put(call, to, from, plan, limit, width);
}

size_t fp_copy_truncated(const struct fp_call *call, void *to, const void *from, size_t capacity,
			 bool append, size_t limit, enum fp_width width)
{
	size_t size = fp_bytes(capacity, width);
	size_t kept = append ? measure(call, to, capacity, width) : 0;
	size_t length = measure(call, from, FP_UNBOUNDED, width);
	size_t copied = kept < size ? FP_MIN(length, size - kept - width) : 0;
	size_t room = fp_access_room(to);

	if (FP_MIN(size, kept + copied + width) <= room)
		enforce(size, limit, width);
	if (kept < size && (!append || kept + width <= room))
		put(call, to, from,
		    (struct string_copy){ kept, copied, copied + width, copied == length }, limit,
		    width);
	return (kept + length) / width;
}
