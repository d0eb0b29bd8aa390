/* native.c - give functions their own bytes back, for good or while the program may change them. */
#include "lib/arch/x86_64/page.h"
#include "lib/translate/context.h"
#include "lib/translate/function.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>

/* Code that runs in place may jump to any instruction of the function's other parts, so those must
 * be in place as well. Whatever cannot be decoded is skipped. */
static void keep_other_parts(struct fp_code *code, const struct fp_function *function,
			     enum fp_obstacle cause)
{
	uintptr_t start = fp_function_start(code, function);
	struct fp_range range = { start, start + function->size };

	for (uintptr_t address = range.start; address < range.end;) {
		uint8_t bytes[FP_LONGEST_INSTRUCTION + 1] = { 0 };
		struct fp_instruction instruction;

		memcpy(bytes, (const void *)address, FP_MIN(range.end - address, sizeof(bytes)));
		if (!fp_instruction_decode(bytes, FP_LONGEST_INSTRUCTION, &instruction)) {
			address++;
			continue;
		}

		uintptr_t target = fp_instruction_target(&instruction, address);
		struct fp_function *other =
			fp_instruction_is_direct(&instruction) && !fp_range_has(range, target)
				? fp_function_at(code, target)
				: NULL;
		if (other && (target != fp_function_start(code, other) ||
			      (!other->was_armed && instruction.flow != FP_FLOW_CALL)))
			fp_function_keep_native(code, other, cause);
		address += instruction.length;
	}
}

static uint32_t digest_of(const struct fp_code *code, const struct fp_function *function)
{
	const uint8_t *bytes = (const uint8_t *)fp_function_start(code, function);
	uint64_t digest = 0;

	for (size_t i = 0; i < function->size; i++)
		digest = fp_hash_mix(digest, bytes[i]);
	return (uint32_t)(digest ^ digest >> 32);
}

static bool counts_as_translated(const struct fp_function *function)
{
	return function->state == FP_FUNCTION_MOVED || function->state == FP_FUNCTION_IN_PLACE;
}

void fp_function_keep_native(struct fp_code *code, struct fp_function *function,
			     enum fp_obstacle cause)
{
	if (function->state == FP_FUNCTION_IGNORED ||
	    (function->state == FP_FUNCTION_NATIVE && (code->pausing || !function->paused)))
		return;

	bool pauses = code->pausing && function->state != FP_FUNCTION_INSTALLING;
	code->coverage.translated -= counts_as_translated(function);
	code->coverage.native += function->state != FP_FUNCTION_NATIVE;
	code->coverage.cause = code->coverage.cause ? code->coverage.cause : cause;
	fp_uninstall(code, function);
	function->paused = pauses ? function->state : 0;
	function->digest = pauses ? digest_of(code, function) : 0;
	function->state = FP_FUNCTION_NATIVE;
	keep_other_parts(code, function, cause);
}

bool fp_translate_has_native_code(void)
{
	const struct fp_code *code;

	for (size_t cursor = 0; (code = fp_code_next(FP_ALL_CODE, &cursor));)
		if (code->coverage.native)
			return true;
	return false;
}

static bool *is_open(const struct fp_code *code, uintptr_t address)
{
	return &code->open_pages[(address - code->text.start) / FP_PAGE];
}

static bool may_go_back(const struct fp_code *code, const struct fp_function *function)
{
	uintptr_t start = fp_function_start(code, function);

	for (uintptr_t page = fp_align_down(start, FP_PAGE); page < start + function->size;
	     page += FP_PAGE)
		if (*is_open(code, page))
			return false;
	return function->digest == digest_of(code, function);
}

struct change {
	struct fp_code *code;
	struct fp_range range;
	enum fp_obstacle cause;
	bool pauses;
};

static void unpause(const struct change *change)
{
	struct fp_code *code = change->code;
	struct fp_function *end = code->functions + code->frames.count;

	for (struct fp_function *function = code->functions; function != end; function++) {
		if (!function->paused || !may_go_back(code, function))
			continue;
		function->state = function->paused;
		function->paused = 0;
		fp_reinstall(code, function);
		code->coverage.translated += counts_as_translated(function);
		code->coverage.native--;
	}
	for (struct fp_function *function = code->functions; function != end; function++)
		if (function->paused)
			keep_other_parts(code, function, change->cause);
	if (!code->coverage.native)
		code->coverage.cause = FP_OBSTACLE_NONE;
}

static void keep_range(const struct change *change)
{
	struct fp_code *code = change->code;
	size_t row = fp_frames_find(&code->frames, change->range.start);

	if (!change->range.start && !change->pauses)
		code->coverage.cause = change->cause;
	if (row == code->frames.count)
		row = 0;
	else if (!fp_function_at(code, change->range.start))
		row++;
	for (; row < code->frames.count && fp_frames_start(&code->frames, row) < change->range.end;
	     row++)
		fp_function_keep_native(code, &code->functions[row], change->cause);
}

struct task {
	void (*work)(const struct change *change);
	struct change change;
};

static void run_task(void *argument)
{
	const struct task *task = argument;
	struct fp_code *code = task->change.code;
	struct fp_coverage before = code->coverage;

	if (!fp_translator_lock())
		return;
	fp_arm_stay_writable(code);
	code->pausing = task->change.pauses;
	task->work(&task->change);
	code->pausing = false;
	fp_translator_unlock();
	if (code->coverage.native != before.native)
		fp_code_publish(code);
}

static void in_each_module(void (*work)(const struct change *change), struct fp_range range,
			   enum fp_obstacle cause, bool pauses)
{
	struct task task = { work, { NULL, range, cause, pauses } };

	for (size_t cursor = 0; (task.change.code = fp_code_next(range, &cursor));)
		fp_translate_deeply(run_task, &task);
}

void fp_translate_keep_native(struct fp_range range, enum fp_obstacle cause)
{
	in_each_module(keep_range, range, cause, false);
}

void fp_translate_pause(enum fp_obstacle cause)
{
	in_each_module(keep_range, FP_ALL_CODE, cause, true);
}

void fp_translate_unpause(enum fp_obstacle cause)
{
	in_each_module(unpause, FP_ALL_CODE, cause, true);
}

/* Of the pages that we keep writable and executable, the first run that lies within range. */
static struct fp_range first_code_in(struct fp_range range, struct fp_code **owner)
{
	struct fp_range first = { range.end, range.end };
	struct fp_code *code;

	for (size_t cursor = 0; (code = fp_code_next(range, &cursor));) {
		struct fp_range copies = { (uintptr_t)code->stubs, code->area.end };

		for (size_t i = 0; i <= FP_FRAMES_RANGES; i++) {
			struct fp_range run = i < FP_FRAMES_RANGES ? code->writable[i] : copies;

			run = (struct fp_range){ FP_MAX(run.start, range.start),
						 FP_MIN(run.end, range.end) };
			if (run.start < run.end && run.start < first.start) {
				first = run;
				*owner = code;
			}
		}
	}
	return first;
}

struct protection {
	int wanted;
	int (*apply)(struct fp_range pages, int protection, void *data);
	void *data;
};

static int open_pages(struct fp_code *code, struct fp_range pages, const struct protection *how)
{
	/* What cannot be read could not be compared later. */
	in_each_module(keep_range, pages, FP_OBSTACLE_CODE_MODIFIED, how->wanted & PROT_READ);
	for (uintptr_t page = pages.start; page < pages.end; page += FP_PAGE)
		*is_open(code, page) = true;
	return how->apply(pages, how->wanted, how->data);
}

/* The pages stay writable all the same, for their functions to be patched. */
static int close_pages(struct fp_code *code, struct fp_range pages, const struct protection *how)
{
	int saved = errno;
	bool writable = mprotect((void *)pages.start, pages.end - pages.start,
				 PROT_READ | PROT_WRITE | PROT_EXEC) == 0;

	errno = saved;
	for (uintptr_t page = pages.start; page < pages.end; page += FP_PAGE) {
		*is_open(code, page) &= !writable;
		if (*is_open(code, page) && how->apply((struct fp_range){ page, page + FP_PAGE },
						       how->wanted, how->data) != 0)
			return -1;
	}
	/* Another thread might be within the bytes that a jump would replace. */
	if (__libc_single_threaded)
		in_each_module(unpause, pages, FP_OBSTACLE_CODE_MODIFIED, true);
	return 0;
}

int fp_translate_protect(struct fp_range pages, int protection,
			 int (*apply)(struct fp_range pages, int protection, void *data),
			 void *data)
{
	const struct protection how = { protection, apply, data };
	bool closes = (protection & (PROT_WRITE | PROT_EXEC)) == PROT_EXEC;

	do {
		struct fp_code *code = NULL;
		struct fp_range run = first_code_in(pages, &code);

		if (!code || pages.start % FP_PAGE)
			return apply(pages, protection, data);
		if (run.start > pages.start &&
		    apply((struct fp_range){ pages.start, run.start }, protection, data) != 0)
			return -1;
		run.end = fp_align_up(run.end, FP_PAGE);
		/* The copies are none of the program's business. */
		if (fp_range_has(code->text, run.start) &&
		    (closes ? close_pages : open_pages)(code, run, &how) != 0)
			return -1;
		pages.start = run.end;
	} while (pages.start < pages.end);
	return 0;
}
