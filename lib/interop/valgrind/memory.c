/* The requests that mark bytes, or ask about them. */
#include "lib/interop/valgrind/request.h"

#include "lib/arch/x86_64/page.h"
#include "lib/arch/x86_64/peek.h"
#include "lib/detect/annotated.h"
#include "lib/detect/call/range.h"
#include "lib/detect/guard/opened.h"
#include "lib/detect/unset.h"
#include "lib/heap/room.h"
#include "lib/interop/valgrind/codes.h"
#include "lib/record/remark.h"

/* What Memcheck answers to a request that marks bytes. */
#define MARKED UINTPTR_MAX

static void note_if_on_stack(const struct fp_client_request *request, struct fp_range range)
{
	if (range.start < range.end && fp_annotated_is_on_stack(range.start))
		fp_record_note("%s is not honoured for local variables", request->caller.entry);
}

static uintptr_t first_unmapped(struct fp_range range)
{
	uintptr_t word;

	for (uintptr_t at = range.start; at < range.end; at = fp_align_down(at, FP_PAGE) + FP_PAGE)
		if (!fp_peek(fp_align_down(at, sizeof(word)), &word))
			return at;
	return range.end;
}

/* Reports the first byte that may not be touched, and returns it; or 0. */
static uintptr_t check_addressable(struct fp_range range, const struct fp_caller *caller)
{
	const void *start = (const void *)range.start;
	size_t size = range.end - range.start, room = fp_access_room(start);
	struct fp_finding finding = { .detected = FP_DETECTED_CALL,
				      .access = FP_ACCESS_READ,
				      .access_size = size,
				      .address = fp_annotated_find(range) };

	if (finding.address == range.end && size > room) {
		fp_call_report_range(start, size, FP_ACCESS_READ, caller);
		fp_guard_end_excuse(start, size);
		return range.start + room;
	}

	bool forbidden = finding.address < range.end;
	if (!forbidden)
		finding.address = room == SIZE_MAX ? first_unmapped(range) : range.end;
	if (finding.address == range.end)
		return 0;
	finding.in_bounds = finding.address - range.start;
	finding.error = fp_stack_capture(caller);
	if (forbidden)
		return fp_annotated_report(&finding) ? finding.address : 0;
	finding.kind = finding.in_bounds ? FP_KIND_OVERFLOW : FP_KIND_USE_AFTER_FREE;
	finding.message = "a range that the program checks is not mapped";
	fp_record_finding(&finding);
	return finding.address;
}

static uintptr_t check_defined(struct fp_range range, const struct fp_caller *caller)
{
	uintptr_t bad = check_addressable(range, caller);

	range = fp_annotated_clip((struct fp_range){ range.start, bad ? bad : range.end });
	while (range.start < range.end && (range.start = fp_unset_find(range)) < range.end) {
		uintptr_t end = range.start;

		while (end < range.end && fp_shadow_at(end) == FP_SHADE_UNSET)
			end++;
		if (fp_unset_report((struct fp_range){ range.start, end }, FP_USE_CALL,
				    fp_stack_capture(caller)))
			return range.start;
	}
	return bad;
}

static void define_if_addressable(struct fp_range range)
{
	range = fp_annotated_clip(range);
	if (range.start < range.end)
		fp_shadow_repaint(range, FP_SHADE_UNSET, FP_SHADE_SET);
}

bool fp_client_request_serve_memory(struct fp_client_request *request)
{
	struct fp_range range = fp_range_of(request->arguments[0], request->arguments[1]);

	switch (request->code) {
	case FP_REQUEST_CHECK_MEM_IS_ADDRESSABLE:
		request->result = check_addressable(range, &request->caller);
		return true;
	case FP_REQUEST_CHECK_MEM_IS_DEFINED:
		note_if_on_stack(request, range);
		request->result = check_defined(range, &request->caller);
		return true;
	case FP_REQUEST_MAKE_MEM_NOACCESS:
		note_if_on_stack(request, range);
		fp_annotated_paint(range, FP_SHADE_FORBIDDEN);
		break;
	case FP_REQUEST_MAKE_MEM_UNDEFINED:
		note_if_on_stack(request, range);
		fp_annotated_declare_unset(range);
		break;
	case FP_REQUEST_MAKE_MEM_DEFINED:
		fp_annotated_paint(range, FP_SHADE_SET);
		break;
	case FP_REQUEST_MAKE_MEM_DEFINED_IF_ADDRESSABLE:
		define_if_addressable(range);
		break;
	default:
		return false;
	}
	request->result = MARKED;
	return true;
}
