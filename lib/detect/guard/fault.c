#include "lib/detect/guard/fault.h"

#include "lib/arch/x86_64/fault.h"

#include "lib/arch/x86_64/page.h"
#include "lib/base/text.h"
#include "lib/detect/describe.h"
#include "lib/detect/fence/check.h"
#include "lib/detect/focus_id.h"
#include "lib/detect/guard/opened.h"
#include "lib/detect/nearest.h"
#include "lib/embed/embed.h"
#include "lib/heap/heap.h"
#include "lib/heap/layout.h"
#include "lib/heap/run.h"
#include "lib/options/options.h"
#include "lib/os/lock.h"
#include "lib/pages/shadow.h"
#include "lib/translate/translate.h"

#include <string.h>

/* The instruction whose fault this thread last explained as following a fill. */
static _Thread_local uintptr_t explained_at;

/* A write that crept through the padding went wrong there, before it reached the guard. */
static uintptr_t first_bad_byte(const struct fp_block *block, uintptr_t address)
{
	if (block->record->state != FP_STATE_LIVE || block->record->user_protected)
		return address;

	struct fp_range crept =
		address > block->data ? fp_block_rear_damage(block) : (struct fp_range){ 0 };
	return crept.start && address - crept.end < FP_MIN_ALIGN ? crept.start : address;
}

/* A run that begins with its own guard also ends the one before it. */
static struct fp_run *run_to_blame(struct fp_run *run, uintptr_t address)
{
	struct fp_span *previous = fp_span_at(run->start - 1);

	if (address >= run->start + FP_PAGE || !previous || !previous->guarded ||
	    previous->records->state != FP_STATE_LIVE)
		return run;

	uintptr_t after = address - previous->data - previous->size;
	return !run->span.guarded || after < run->span.data - address ? fp_run_of(previous) : run;
}

static void report_hit(struct fp_run *run, uintptr_t address, const ucontext_t *context)
{
	char message[FP_MESSAGE_SIZE];
	char focus[FP_FOCUS_SIZE];
	bool write = fp_fault_is_write(context);
	struct fp_finding finding = { .detected = FP_DETECTED_ACCESS,
				      .access = write ? FP_ACCESS_WRITE : FP_ACCESS_READ,
				      .address = address,
				      .error = fp_stack_capture_context(context) };

	if (!run->span.guarded) {
		struct fp_clues clues = { context, finding.error, 0 };
		struct fp_block nearest;

		fp_describe_access(&finding,
				   fp_nearest_block(&finding, &clues, &nearest) ? &nearest : NULL,
				   message);
		fp_record_finding(&finding);
		return;
	}

	/* A loop over a freed block faults once for each page. */
	if (fp_single_of(run)->last_fault == finding.error)
		return;
	fp_single_of(run)->last_fault = finding.error;

	struct fp_block block = fp_span_block(&run->span, 0);
	if (write)
		finding.address = first_bad_byte(&block, address);
	/* A rerun's hit must be reproducible without the rest of that run's layout. */
	if (fp_options.rerun_state)
		finding.focus = fp_focus_id(focus, &block, address);
	fp_describe_access(&finding, &block, message);
	fp_record_finding(&finding);
}

static enum fp_fault handle_guard(struct fp_run *run, uintptr_t address, const ucontext_t *context,
				  bool checked)
{
	if (fp_guard_was_crossed(address))
		return FP_FAULT_FATAL;
	/* A checked call, or the check of a translated instruction, has reported it already. */
	if (!fp_guard_is_excused() && !(checked && fp_shadow_at(address) & FP_SHADE_FORBIDDEN))
		report_hit(run->end ? run_to_blame(run, address) : run, address, context);
	return fp_guard_open_page(run, address, fp_fault_is_write(context)) ? FP_FAULT_RESUME
									    : FP_FAULT_FATAL;
}

/* Could the block be where a finding of this kind read its pointer? */
static bool could_be_source(uintptr_t address, enum fp_kind kind, uintptr_t pointer)
{
	struct fp_block block;

	if (!fp_block_at(address, &block) || !block.record->request)
		return false;
	if (kind == FP_KIND_USE_AFTER_FREE)
		return block.record->state == FP_STATE_FREED;

	uint64_t fill = FP_REPEAT(pointer >> 56);
	return kind == FP_KIND_UNINITIALIZED && block.record->state == FP_STATE_LIVE &&
	       !block.record->user_protected &&
	       memmem((const void *)block.data, FP_MIN(block.size, FP_FILLED), &fill, sizeof(fill));
}

/* Names the block that the pointer came from, if the registers point to just one that fits. */
static void attribute(struct fp_finding *finding, uintptr_t pointer, const ucontext_t *context)
{
	struct fp_finding first = { 0 };

	for (unsigned reg = 0; reg < FP_REG_PC; reg++) {
		uintptr_t value = fp_context_register(context, reg);
		if (!could_be_source(value, finding->kind, pointer))
			continue;

		struct fp_finding candidate = *finding;
		fp_describe_pointer(&candidate, (const void *)value);
		if (first.block.address && first.block.address != candidate.block.address)
			return;
		first = candidate;
	}
	if (first.block.address)
		*finding = first;
}

/* delete[] takes the word before an object for the number of elements, and starts to destroy them
 * from the last. In an object from plain new, that word is the fence. */
static bool explain_missing_cookie(struct fp_finding *finding, uintptr_t pointer)
{
	struct fp_block block;

	for (size_t size = 1; size <= FP_PAGE; size++) {
		uintptr_t object = pointer - size * (FP_REPEAT(FP_FILL_FENCE) - 1);

		if (fp_block_at(object, &block) && block.size == size &&
		    block.record->state == FP_STATE_LIVE && block.record->family == FP_FAMILY_NEW) {
			finding->kind = FP_KIND_MISMATCHED_FREE;
			finding->message = "delete[] of a single object from new; use delete";
			fp_describe_block(finding, &block);
			return true;
		}
	}
	return false;
}

static void explain_fill_pointer(const ucontext_t *context)
{
	struct fp_fault_pointers pointers = fp_fault_pointers(context, fp_translate_read);
	struct fp_finding finding = { .detected = FP_DETECTED_ACCESS };
	char message[FP_MESSAGE_SIZE];

	for (size_t i = 0; i < pointers.count; i++) {
		uintptr_t pointer = pointers.values[i];

		if (!explain_missing_cookie(&finding, pointer) &&
		    !fp_describe_fill_pointer(&finding, pointer, "following", message))
			continue;
		if (pointers.source && fp_span_at(pointers.source))
			fp_describe_pointer(&finding, (const void *)pointers.source);
		else
			attribute(&finding, pointer, context);
		finding.error = fp_stack_capture_context(context);
		if (!fp_describe_is_follow_on(&finding))
			fp_record_finding(&finding);
		explained_at = fp_context_register(context, FP_REG_PC);
		return;
	}
}

enum fp_fault fp_fault_handle(const siginfo_t *info, ucontext_t *context, bool checked)
{
	uintptr_t address = (uintptr_t)info->si_addr;

	if (fp_heap_disabled || fp_lock_any_held() || fp_context_fetch_failed(context))
		return FP_FAULT_FOREIGN;
	if (fp_fault_hides_address(context)) {
		if (fp_embed_zydis())
			explain_fill_pointer(context);
		return FP_FAULT_FOREIGN;
	}

	struct fp_run *run = fp_guard_closed_at(address);
	return run ? handle_guard(run, address, context, checked) : FP_FAULT_FOREIGN;
}

void fp_fault_report_crash(const siginfo_t *info, const ucontext_t *context, bool allocation_failed)
{
	char message[FP_MESSAGE_SIZE] = "";
	uintptr_t address = (uintptr_t)info->si_addr;
	uintptr_t sp = fp_context_register(context, FP_REG_STACK);
	bool faulted = info->si_signo == SIGSEGV || info->si_signo == SIGBUS;
	/* To crash is no way to handle a failed allocation, though to abort is. */
	bool gates = faulted && allocation_failed;

	if (fp_heap_disabled || fp_lock_any_held())
		return;
	fp_fence_check_all(NULL);
	if (explained_at == fp_context_register(context, FP_REG_PC))
		return;

	fp_text_append(message, sizeof(message), "SIG%s", sigabbrev_np(info->si_signo));
	if (faulted && info->si_code > 0 && !fp_fault_hides_address(context)) {
		const char *use = fp_fault_is_write(context) ? "writing" : "reading";
		fp_text_append(message, sizeof(message), " %s address 0x%lx",
			       fp_context_fetch_failed(context) ? "executing" : use, address);
		if (address < FP_PAGE)
			fp_text_append(message, sizeof(message), ": a null pointer");
		else if (address - sp + FP_PAGE < 16 * FP_PAGE)
			fp_text_append(message, sizeof(message), ": stack overflow");
	}
	fp_record_finding(&(struct fp_finding){ .kind = FP_KIND_CRASH,
						.detected = FP_DETECTED_ACCESS,
						.advisory = !gates,
						.message = message,
						.error = fp_stack_capture_context(context) });
}
