#include "lib/detect/call/stored.h"

#include "lib/detect/annotated.h"
#include "lib/detect/call/quick.h"
#include "lib/detect/unset.h"
#include "lib/record/session.h"

#include <string.h>

/* To carry the shadow along costs several times the copy itself. An array that is shifted within
 * itself is usually shifted again and again. Past these sizes, the destination just becomes set. */
#define LONGEST_CARRIED FP_FILLED
#define LONGEST_SHIFTED FP_KIB

uintptr_t fp_known_pages[FP_KNOWN_PAGES];

/* Libraries are translated only under the user's own executable, and even then many have routines
 * in assembly that are not. The C++ runtime has none. */
static FP_COLD bool learn_caller(uintptr_t pc, uintptr_t *known)
{
	const struct fp_module *module = fp_module_get(fp_module_at(pc));
	bool unseen = !module || (module->system &&
				  (!module->runtime || fp_session.start.flags & FP_START_SYSTEM));

	*known = pc / FP_PAGE << 1 | unseen;
	return unseen;
}

/* Might the code at pc store without our knowing? */
FP_INLINE bool stores_unseen(uintptr_t pc)
{
	uintptr_t *known = fp_known_page(pc);
	uintptr_t entry = __atomic_load_n(known, __ATOMIC_RELAXED);

	return FP_LIKELY(entry >> 1 == pc / FP_PAGE) ? entry & 1 : learn_caller(pc, known);
}

void fp_call_mark_set(const struct fp_call *call, const void *buffer, size_t size)
{
	struct fp_range range = fp_range_at(buffer, size);

	if (stores_unseen(call->caller.pc))
		range = fp_unset_widen(range);
	fp_shadow_repaint(range, FP_SHADE_UNSET, FP_SHADE_SET);
}

void fp_call_wrote(const struct fp_call *call, const void *buffer, size_t size)
{
	if (!fp_shadow_on)
		return;

	uint64_t shades = fp_quick_shades(buffer, size);
	if (shades & FP_REPEAT(FP_SHADE_FORBIDDEN)) {
		fp_annotated_check(buffer, size, FP_ACCESS_WRITE, &call->caller);
		shades = fp_unset_is_tracked() && fp_unset_is_marked(fp_range_at(buffer, size));
	}
	if (shades)
		fp_call_mark_set(call, buffer, size);
}

static bool holds_fill_word(const uint8_t *at, size_t size)
{
	static const uint32_t word = (uint32_t)FP_UNSET_WORD;

	for (const uint8_t *end = at + size; (at = memchr(at, FP_FILL_NEW, end - at)); at++)
		if ((size_t)(end - at) >= sizeof(word) && memcmp(at, &word, sizeof(word)) == 0)
			return true;
	return false;
}

void fp_call_received(const struct fp_call *call, const void *buffer, size_t size)
{
	fp_call_wrote(call, buffer, size);
	if (fp_unset_is_tracked() && size >= sizeof(uint32_t) && !fp_unset_fill_is_data() &&
	    fp_call_can_read(buffer, size) && holds_fill_word(buffer, size))
		fp_unset_note_fill_as_data();
}

/* The copy leaves the shadow behind, and can be known again only by a whole word of fill. */
static void note_copy_out(struct fp_range source)
{
	static _Thread_local unsigned copies;

	if (!fp_call_is_sampled(&copies))
		return;
	source.end = FP_MIN(source.end, source.start + FP_QUICK_BYTES);
	while (source.start < source.end) {
		struct fp_range run = fp_unset_first_run(source);

		source.start = run.end;
		if (run.end - run.start >= sizeof(uint32_t)) {
			fp_unset_note_copy(run.start, run.end - run.start);
			return;
		}
	}
}

/* False if the destination is simply to become set. */
static FP_NOINLINE bool carry_unset(const struct fp_call *call, struct fp_range to,
				    struct fp_range from)
{
	size_t size = from.end - from.start;
	bool shifted = to.start < from.end && from.start < to.end;

	if (size > (shifted ? LONGEST_SHIFTED : LONGEST_CARRIED) || !fp_unset_is_marked(from) ||
	    fp_unset_find(from) == from.end || stores_unseen(call->caller.pc) ||
	    !fp_unset_can_be_cut_out(from))
		return false;
	if (!fp_span_at(to.start)) {
		note_copy_out(from);
		return false;
	}
	fp_annotated_check((void *)to.start, size, FP_ACCESS_WRITE, &call->caller);
	fp_shadow_copy(to, from.start);
	return true;
}

void fp_call_carries(const struct fp_call *call, void *to, const void *from, size_t size)
{
	fp_annotated_check(from, size, FP_ACCESS_READ, &call->caller);
	if (!fp_unset_is_tracked() || !fp_quick_shades(from, size) ||
	    !carry_unset(call, fp_range_at(to, size), fp_range_at(from, size)))
		fp_call_wrote(call, to, size);
}

/* Unset bytes can stay so, and be found in a comparison, unless a set one could pass for them. */
void fp_call_shuffles(const struct fp_call *call, const void *buffer, size_t size)
{
	struct fp_range rest = fp_range_at(buffer, size);
	const uint8_t *at = buffer, *end = at + size;

	if (!fp_unset_is_tracked() || !fp_unset_is_marked(rest))
		return;
	while (rest.start < rest.end)
		rest.start = fp_unset_first_run(rest).end;
	while ((at = memchr(at, FP_FILL_NEW, end - at)) &&
	       fp_shadow_at((uintptr_t)at) == FP_SHADE_UNSET)
		at++;
	if (at)
		fp_call_wrote(call, buffer, size);
}
