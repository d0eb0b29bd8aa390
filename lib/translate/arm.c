/* arm.c - find a module's functions, and make each jump to its stub. */
#include "lib/arch/x86_64/page.h"
#include "lib/elf/symbols.h"
#include "lib/os/memory.h"
#include "lib/translate/context.h"
#include "lib/translate/function.h"

#include <sys/auxv.h>

enum { LINKAGE_BYTES = 16 };

static struct fp_range hull(struct fp_range a, struct fp_range b)
{
	return a.end ? (struct fp_range){ FP_MIN(a.start, b.start), FP_MAX(a.end, b.end) } : b;
}

/* Sets the segments, and which of them are code. */
static void read_segments(const struct fp_elf *object, struct fp_frames *frames,
			  struct fp_range *executable, struct fp_range *image)
{
	size_t count = 0;

	for (const Elf64_Phdr *s = NULL; (s = fp_elf_segment(object, PT_LOAD, s));) {
		struct fp_range range = { object->bias + s->p_vaddr,
					  object->bias + s->p_vaddr + s->p_memsz };

		*image = hull(*image, range);
		if (!(s->p_flags & PF_R) || count == FP_FRAMES_RANGES)
			continue;
		/* Code that is loaded writable is there to be changed. */
		if (s->p_flags & PF_X && !(s->p_flags & PF_W))
			executable[count] = range;
		frames->readable[count++] = range;
	}
}

/* Narrows a segment to the pages that hold functions, so that constants beside them stay protected.
 */
static struct fp_range pages_of_functions(struct fp_frames *frames, struct fp_range segment)
{
	size_t first = fp_frames_find(frames, segment.start - 1);
	size_t last = fp_frames_find(frames, segment.end - 1);
	struct fp_frame_entry entry;

	first = first == frames->count ? 0 : first + 1;
	if (!segment.end || last == frames->count || first > last)
		return (struct fp_range){ 0 };
	if (fp_frames_read(frames, last, &entry))
		segment.end = entry.code.end;
	return (struct fp_range){ fp_align_down(fp_frames_start(frames, first), FP_PAGE),
				  fp_align_up(segment.end, FP_PAGE) };
}

/* They stay writable: two system calls for each function would cost more than translating it, and
 * a seccomp filter may forbid them later. */
static bool make_writable(const struct fp_code *code)
{
	for (const struct fp_range *pages = code->writable;
	     pages != code->writable + FP_FRAMES_RANGES; pages++)
		if (pages->end && mprotect((void *)pages->start, pages->end - pages->start,
					   PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
			return false;
	return true;
}

void fp_arm_stay_writable(struct fp_code *code)
{
	if (code->reprotected)
		code->reprotected = !make_writable(code);
}

static bool is_writable(const struct fp_code *code, uintptr_t address)
{
	for (size_t i = 0; i < FP_FRAMES_RANGES; i++)
		if (fp_range_has(code->writable[i], address))
			return true;
	return false;
}

bool fp_translate_is_code(uintptr_t address)
{
	const struct fp_code *code = fp_code_at(address);

	return code && is_writable(code, address);
}

static enum fp_function_state classify(struct fp_code *code, struct fp_function *function)
{
	struct fp_frame_entry entry;

	if (!fp_frames_read(&code->frames, (size_t)(function - code->functions), &entry) ||
	    entry.signal || !is_writable(code, entry.code.start))
		return FP_FUNCTION_IGNORED;

	size_t size = function->size = (uint32_t)(entry.code.end - entry.code.start);
	if (is_writable(code, entry.code.start + LINKAGE_BYTES) &&
	    fp_patch_is_linkage((const uint8_t *)entry.code.start))
		return FP_FUNCTION_IGNORED;
	if (size < FP_JUMP_SIZE)
		size += fp_function_padding(code, function, entry.code.end);
	return entry.mid_frame || size < FP_JUMP_SIZE ? FP_FUNCTION_UNARMED : FP_FUNCTION_ARMED;
}

void fp_arm_note_function(struct fp_code *code, uintptr_t address)
{
	size_t room = fp_frames_readable(&code->frames, address).end - address;

	if (!fp_range_has(code->segments, address) || room < LINKAGE_BYTES ||
	    fp_patch_is_linkage((const uint8_t *)address))
		return;

	size_t row = fp_frames_find(&code->frames, address);
	if (row != code->frames.count &&
	    address - fp_frames_start(&code->frames, row) < code->functions[row].size)
		return;

	uintptr_t *counted = &code->untabled[fp_hash_mix(0, address) % FP_COUNT(code->untabled)];
	code->coverage.native += *counted != address;
	code->coverage.cause =
		code->coverage.cause ? code->coverage.cause : FP_OBSTACLE_NO_UNWIND_TABLES;
	*counted = address;
}

bool fp_translate_lacks_tables(uintptr_t address)
{
	const struct fp_code *code = fp_code_at(address);

	return code && code->coverage.cause == FP_OBSTACLE_NO_UNWIND_TABLES;
}

/* The entry point hands main() to libc. It is about the only one that always has tables. */
static void note_main(struct fp_code *code, uintptr_t entry)
{
	const struct fp_function *function = fp_function_at(code, entry);
	uintptr_t end = function ? fp_function_start(code, function) + function->size : entry;
	struct fp_instruction instruction;

	for (uintptr_t at = entry;
	     at < end && fp_instruction_decode((const uint8_t *)at, end - at, &instruction);
	     at += instruction.length) {
		if (instruction.operation == FP_OP_ADDRESS)
			fp_arm_note_function(code, fp_instruction_target(&instruction, at));
		else if (instruction.operation == FP_OP_CONSTANT)
			fp_arm_note_function(code, (uintptr_t)instruction.immediate);
	}
}

static void note_functions(struct fp_code *code, const struct fp_elf *object)
{
	const Elf64_Sym *symbols = fp_elf_table(object, DT_SYMTAB, 0);

	for (size_t i = fp_elf_symbol_count(object); i-- > 0;) {
		uintptr_t address = object->bias + symbols[i].st_value;

		/* _init and _fini have no size. */
		if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && symbols[i].st_size &&
		    !fp_function_at(code, address))
			fp_arm_note_function(code, address);
	}
	note_main(code, getauxval(AT_ENTRY));
}

/* Others know of an address within the bytes that the jump would replace. */
static void spare(struct fp_code *code, uintptr_t address, bool is_entry)
{
	struct fp_function *function =
		is_entry && address % FP_FUNCTION_ALIGN == 0 ? NULL : fp_function_at(code, address);

	if (!function)
		return;

	size_t offset = address - fp_function_start(code, function);
	if (offset < FP_JUMP_SIZE && (offset || !is_entry))
		function->spared = true;
}

static void spare_second_entries(struct fp_code *code, const struct fp_elf *object)
{
	const Elf64_Rela *relocations = fp_elf_table(object, DT_RELA, 0);
	size_t count = relocations ? fp_elf_value(object, DT_RELASZ) / sizeof(*relocations) : 0;
	const Elf64_Sym *symbols = fp_elf_table(object, DT_SYMTAB, 0);

	for (size_t i = 0; i < count; i++) {
		if (code->reprotected)
			spare(code, object->bias + relocations[i].r_offset, false);
		if (ELF64_R_SYM(relocations[i].r_info) == STN_UNDEF)
			spare(code, object->bias + (uintptr_t)relocations[i].r_addend, true);
	}
	for (size_t i = fp_elf_symbol_count(object); i-- > 0;)
		spare(code, object->bias + symbols[i].st_value, true);
}

struct arming {
	struct fp_code *code;
	const struct fp_elf *object;
};

static void arm_functions(struct fp_code *code, const struct fp_elf *object)
{
	struct fp_function *end = code->functions + code->frames.count;

	/* Nearly every page is written, and one call is quicker than a fault for each. */
	for (size_t i = 0; i < FP_FRAMES_RANGES; i++)
		if (code->writable[i].end)
			madvise((void *)code->writable[i].start,
				code->writable[i].end - code->writable[i].start,
				MADV_POPULATE_WRITE);
	for (struct fp_function *function = code->functions; function != end; function++)
		function->state = classify(code, function);
	spare_second_entries(code, object);
	note_functions(code, object);
	for (struct fp_function *function = code->functions; function != end; function++) {
		uint8_t *stub = fp_function_stub(code, function);
		uintptr_t start = fp_function_start(code, function);

		fp_patch_write_stub(stub, &code->callout);
		if (function->spared)
			function->state = FP_FUNCTION_UNARMED;
		if (function->state != FP_FUNCTION_ARMED)
			continue;
		function->was_armed = true;
		memcpy(function->first_bytes, (const void *)start, FP_JUMP_SIZE);
		fp_patch_write_jump((uint8_t *)start, FP_JUMP_SIZE, start, (uintptr_t)stub);
	}
	for (struct fp_function *function = code->functions; function != end; function++)
		if (function->spared)
			fp_function_keep_native(code, function, FP_OBSTACLE_IRREGULAR_FUNCTION);
}

/* With the lock, since it decodes. */
static void arm_deeply(void *argument)
{
	const struct arming *arming = argument;
	bool locked = fp_translator_lock();

	arm_functions(arming->code, arming->object);
	if (locked)
		fp_translator_unlock();
	if (arming->code->coverage.cause == FP_OBSTACLE_NO_UNWIND_TABLES) {
		arming->code->coverage.module = fp_module_of(arming->object);
		fp_code_publish(arming->code);
	}
}

enum fp_obstacle fp_translate_arm(const struct fp_elf *object, bool relocated)
{
	struct fp_range writable[FP_FRAMES_RANGES] = { 0 };
	struct fp_frames frames = { 0 };
	struct fp_range image = { 0 };
	struct fp_range segments = { 0 };
	struct fp_range text = { 0 };
	size_t code_size = 0;

	read_segments(object, &frames, writable, &image);
	if (!fp_frames_open(&frames, object->frame_index))
		return FP_OBSTACLE_NO_UNWIND_TABLES;
	for (size_t i = 0; i < FP_FRAMES_RANGES; i++) {
		segments = writable[i].end ? hull(segments, writable[i]) : segments;
		writable[i] = pages_of_functions(&frames, writable[i]);
		code_size += writable[i].end - writable[i].start;
		text = writable[i].end ? hull(text, writable[i]) : text;
	}
	if (!text.end)
		return FP_OBSTACLE_CODE_MODIFIED;

	image.start = fp_align_down(image.start, FP_PAGE);
	image.end = fp_align_up(image.end, FP_PAGE);

	struct fp_code *code = fp_code_new(&frames, text, code_size, image);
	if (!code)
		return FP_OBSTACLE_NO_ROOM;
	code->segments = segments;
	memcpy(code->writable, writable, sizeof(writable));
	code->reprotected = !relocated && (fp_elf_dynamic(object, DT_TEXTREL, NULL) ||
					   fp_elf_value(object, DT_FLAGS) & DF_TEXTREL);
	if (mprotect(code->stubs, (size_t)(code->cold.end - code->stubs),
		     PROT_READ | PROT_WRITE | PROT_EXEC) != 0 ||
	    !make_writable(code)) {
		fp_code_free(code);
		return FP_OBSTACLE_CODE_NOT_WRITABLE;
	}
	if (!fp_code_list(code)) {
		fp_code_free(code);
		return FP_OBSTACLE_NO_ROOM;
	}
	fp_translate_deeply(arm_deeply, &(struct arming){ code, object });
	return FP_OBSTACLE_NONE;
}

void fp_translate_forget(uintptr_t start)
{
	struct fp_code *code = fp_code_at(start);

	if (code && code->image.start == start)
		fp_code_free(code);
}
