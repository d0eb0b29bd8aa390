#include "lib/stack/location.h"

#include "lib/arch/x86_64/registers.h"
#include "lib/container/array.h"
#include "lib/container/map.h"
#include "lib/stack/lock.h"
#include "lib/stack/module.h"

atomic_uint fp_location_epoch;
atomic_bool fp_location_saw_user;

static struct fp_array locations;
/* By pc for loaded modules, and by placed_key() for good. */
static struct fp_map steps = { .concurrent = true };

const struct fp_location *fp_location_get(uint32_t id)
{
	return fp_array_at(&locations, id >> 1, sizeof(struct fp_location));
}

/* Never equal to an address. */
static uint64_t placed_key(uintptr_t pc, fp_module_id module)
{
	return fp_hash_mix(fp_hash_mix(0, pc), module) | (uint64_t)1 << 63;
}

/* A distance in words, if it is positive and at most limit. Otherwise 0. */
static unsigned in_words(int64_t bytes, unsigned limit)
{
	uint64_t words = (uint64_t)bytes / FP_WORD;

	return words <= limit && words * FP_WORD == (uint64_t)bytes ? (unsigned)words : 0;
}

/* How far below the frame's end the term is loaded from, or 0. */
static uint8_t depth_of(const struct fp_term *term, const struct fp_term *end)
{
	if (!term->known || term->reg != end->reg || term->loads != 1 || term->offsets[1])
		return 0;
	return (uint8_t)in_words((int64_t)end->offsets[0] - term->offsets[0], UINT8_MAX);
}

static enum fp_step_kind compress(const struct fp_rule *rule, union fp_step *step)
{
	const struct fp_term *end = &rule->stack;

	step->size = (uint16_t)in_words(end->offsets[0], UINT16_MAX);
	step->saved_frame = depth_of(&rule->saved[FP_SAVED_FRAME], end);
	step->saved_base = depth_of(&rule->saved[FP_SAVED_BASE], end);
	if (end->loads || !step->size || depth_of(&rule->pc, end) != FP_RETURN_DEPTH ||
	    !(step->saved_frame ||
	      fp_term_is_register(&rule->saved[FP_SAVED_FRAME], FP_REG_FRAME)) ||
	    !(step->saved_base || fp_term_is_register(&rule->saved[FP_SAVED_BASE], FP_REG_BASE)))
		return FP_STEP_RULE;
	if (end->reg == FP_REG_STACK)
		return FP_STEP_STACK;

	bool chained = end->reg == FP_REG_FRAME && step->size == FP_CHAIN_WORDS &&
		       step->saved_frame == FP_CHAIN_WORDS;
	return chained ? FP_STEP_CHAIN : FP_STEP_RULE;
}

static bool derive(struct fp_module_state *state, uintptr_t pc, struct fp_rule *rule)
{
	return fp_rule_find(&state->object, pc, rule) ||
	       (!state->module.system && fp_debug_frame_rule(&state->debug_frame, &state->object,
							     state->module.path, pc, rule));
}

static enum fp_step_kind learn_rule(struct fp_location *location, struct fp_module_state *state)
{
	struct fp_rule rule;

	if (!state || !derive(state, location->pc, &rule) || !rule.pc.known)
		return FP_STEP_LAST;

	enum fp_step_kind kind = compress(&rule, &location->step);
	if (kind != FP_STEP_RULE)
		return kind;

	struct fp_rule *kept = fp_tables_keep(sizeof(rule), _Alignof(struct fp_rule));
	if (!kept)
		return FP_STEP_LAST;
	*kept = rule;
	location->rule = kept;
	return kind;
}

static uint64_t add_location(uintptr_t pc, fp_module_id module)
{
	struct fp_module_state *state = module ? fp_module_state(module) : NULL;
	struct fp_location location = { .pc = pc,
					.module = module,
					.older = state ? state->newest_location : 0 };
	uint32_t id = (locations.count + 1) << 1 |
		      (state && !state->module.system ? FP_LOCATION_USER : 0);

	if (id >> FP_LOCATION_ID_BITS)
		return 0;
	location.step.kind = learn_rule(&location, state);
	location.step.shown = !state || !state->own;
	location.step.location = id;
	if (!fp_array_add(&locations, &location, sizeof(location)))
		return 0;
	if (state && !state->module.system && !state->own)
		fp_location_saw_user = true;
	if (state)
		state->newest_location = id;
	return location.step.word;
}

/* Code outside any object is not entered under its pc, since an object may come to lie there. */
static uint64_t find_or_add(uintptr_t pc, const struct fp_elf *object)
{
	fp_module_id module = object ? fp_module_intern(object) : 0;
	uint64_t key = module ? pc : placed_key(pc, 0);
	uint64_t step = fp_map_get(&steps, key);

	if (!step) {
		step = fp_map_get(&steps, placed_key(pc, module));
		if (!step)
			step = add_location(pc, module);
		fp_map_set(&steps, key, step);
	}
	return step;
}

struct search {
	uintptr_t pc;
	const struct fp_elf *object;
	uint64_t step;
};

static void search_under_lock(void *argument)
{
	struct search *search = argument;

	search->step = find_or_add(search->pc, search->object);
}

FP_NOINLINE static uint64_t find_new(uintptr_t pc)
{
	struct fp_elf object;
	bool inside = fp_elf_at(pc, &object);
	struct search search = { pc, inside ? &object : NULL,
				 inside ? 0 : fp_map_get(&steps, placed_key(pc, 0)) };

	if (!search.step)
		fp_tables_try_run(search_under_lock, &search);
	return search.step;
}

union fp_step fp_location_step(uintptr_t pc)
{
	uint64_t step = fp_map_get(&steps, pc);

	return (union fp_step){ FP_LIKELY(step) ? step : find_new(pc) };
}

/* A plugin that is loaded again and again keeps its locations, and so its stacks. */
static void forget(const struct fp_module_state *state)
{
	for (uint32_t id = state->newest_location; id;) {
		const struct fp_location *location = fp_location_get(id);

		if (fp_map_get(&steps, location->pc) == location->step.word) {
			fp_map_set(&steps, location->pc, 0);
			fp_map_set(&steps, placed_key(location->pc, location->module),
				   location->step.word);
		}
		id = location->older;
	}
	if (state->newest_location)
		fp_location_epoch++;
}

void fp_location_sweep(void)
{
	if (fp_tables_try_lock()) {
		fp_module_sweep(forget);
		fp_tables_unlock();
	}
}
