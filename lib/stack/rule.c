#include "lib/stack/rule.h"

#include "lib/arch/x86_64/peek.h"
#include "lib/elf/frames.h"
#include "lib/stack/unwinder.h"

#include <errno.h>

/* Exported for libunwind's own ptrace and core file back ends, but in no header. */
int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t space, unw_word_t pc, unw_dyn_info_t *table,
				       unw_proc_info_t *info, int need_unwind_info, void *argument);

/* Marker n is no address, and stays nearest to n when an offset is added. The first markers stand
 * for the registers, the others for the results of loads. */
enum { MARKER_SHIFT = 52, MAX_LOADS = 24 };

struct probe {
	uintptr_t pc;
	const void *description;
	unsigned loads;
	uintptr_t loaded_from[MAX_LOADS];
};

static uintptr_t marker(size_t n)
{
	return (n + 1) << MARKER_SHIFT;
}

/* SIZE_MAX for a real address. */
static size_t nearest_marker(uintptr_t value)
{
	return ((value + marker(0) / 2) >> MARKER_SHIFT) - 1;
}

/* Has libunwind search a table that lists only the entry that we have found. */
static int find_procedure(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *info,
			  int need_unwind_info, void *argument)
{
	static const struct {
		int32_t function, description;
	} only = { INT32_MIN, 0 };
	const struct probe *probe = argument;
	unw_dyn_info_t table = {
		.end_ip = UINTPTR_MAX,
		.format = UNW_INFO_FORMAT_REMOTE_TABLE,
		.u.rti = { .segbase = (uintptr_t)probe->description,
			   .table_data = (uintptr_t)&only,
			   .table_len = sizeof(only) / sizeof(unw_word_t) },
	};
	int result = UNW_OBJ(dwarf_search_unwind_table)(space, pc, &table, info, need_unwind_info,
							argument);

	/* Told that there is no information, unw_step() would guess. */
	return result == -UNW_ENOINFO ? -UNW_EINVALIDIP : result;
}

static void release_procedure(unw_addr_space_t space, unw_proc_info_t *info, void *argument)
{
	(void)space, (void)info, (void)argument;
}

static int find_registered(unw_addr_space_t space, unw_word_t *list, void *argument)
{
	(void)space, (void)argument;
	*list = 0;
	return -UNW_ENOINFO;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
			 void *argument)
{
	struct probe *probe = argument;

	(void)space, (void)write;
	if (FP_LIKELY(address < marker(0) / 2))
		return fp_peek(address, value) ? 0 : -UNW_EINVAL;
	if (probe->loads == MAX_LOADS)
		return -UNW_EINVAL;
	probe->loaded_from[probe->loads] = address;
	*value = marker(FP_REG_COUNT + probe->loads++);
	return 0;
}

static int access_register(unw_addr_space_t space, unw_regnum_t reg, unw_word_t *value, int write,
			   void *argument)
{
	const struct probe *probe = argument;

	(void)space, (void)write;
	if (reg < 0 || reg >= FP_REG_COUNT)
		return -UNW_EBADREG;
	*value = reg == FP_REG_PC ? probe->pc : marker((size_t)reg);
	return 0;
}

/* Traces a register of the caller's back through the loads that gave it. */
static struct fp_term term_of(unw_cursor_t *cursor, const struct probe *probe, unw_regnum_t reg)
{
	struct fp_term term = { 0 };
	unw_word_t value;

	if (unw_get_reg(cursor, reg, &value) != 0)
		return term;
	for (; term.loads <= FP_TERM_LOADS; term.loads++) {
		size_t n = nearest_marker(value);
		intptr_t offset = (intptr_t)(value - marker(n));

		if (n >= FP_REG_COUNT + probe->loads || offset != (int32_t)offset)
			break;
		for (unsigned i = term.loads; i > 0; i--)
			term.offsets[i] = term.offsets[i - 1];
		term.offsets[0] = (int32_t)offset;
		if (n < FP_REG_COUNT) {
			term.reg = (uint8_t)n;
			term.known = true;
			break;
		}
		value = probe->loaded_from[n - FP_REG_COUNT];
	}
	return term;
}

static bool comes_from_context(const struct fp_term *term, unsigned reg)
{
	return term->reg == FP_REG_STACK && term->loads == 1 &&
	       (size_t)term->offsets[0] == fp_context_offset(reg);
}

static unw_addr_space_t imaginary_process;

void fp_rule_prepare(void)
{
	static unw_accessors_t accessors = { .find_proc_info = find_procedure,
					     .put_unwind_info = release_procedure,
					     .get_dyn_info_list_addr = find_registered,
					     .access_mem = access_memory,
					     .access_reg = access_register };

	if (imaginary_process || !fp_unwinder_prepare())
		return;

	int saved = errno;
	imaginary_process = unw_create_addr_space(&accessors, 0);
	if (imaginary_process)
		unw_set_caching_policy(imaginary_process, UNW_CACHE_NONE);
	errno = saved;
}

static bool step(struct probe *probe, struct fp_rule *rule)
{
	static unw_cursor_t cursor; /* too large for a small stack */

	int result = unw_init_remote(&cursor, imaginary_process, probe);

	if (result == 0)
		result = unw_step(&cursor);
	*rule = (struct fp_rule){ 0 };
	if (result <= 0)
		return result == 0;
	rule->pc = term_of(&cursor, probe, UNW_REG_IP);
	rule->stack = term_of(&cursor, probe, UNW_REG_SP);
	for (size_t i = 0; i < FP_SAVED_COUNT; i++)
		rule->saved[i] = term_of(&cursor, probe, (unw_regnum_t)fp_saved_register(i));
	rule->signal = comes_from_context(&rule->pc, FP_REG_PC) &&
		       comes_from_context(&rule->stack, FP_REG_STACK);
	rule->pc.known &= rule->stack.known;
	return true;
}

bool fp_rule_derive(uintptr_t pc, const void *description, struct fp_rule *rule)
{
	fp_rule_prepare();
	if (!imaginary_process)
		return false;

	struct probe probe = { .pc = pc, .description = description };
	int saved = errno;
	bool found = step(&probe, rule);
	errno = saved;
	return found;
}

/* libunwind would do this search a byte at a time, through a callback. */
const void *fp_rule_description(const struct fp_elf *object, uintptr_t pc)
{
	/* Other unwinders trust the index too. */
	struct fp_frames frames = { .readable = { { 0, UINTPTR_MAX } } };

	if (!object->frame_index || !fp_frames_open(&frames, object->frame_index))
		return NULL;

	size_t row = fp_frames_find(&frames, pc);
	return row < frames.count ? (const void *)fp_frames_entry(&frames, row) : NULL;
}

bool fp_rule_find(const struct fp_elf *object, uintptr_t pc, struct fp_rule *rule)
{
	const void *description = fp_rule_description(object, pc);

	return description && fp_rule_derive(pc, description, rule);
}
