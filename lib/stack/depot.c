#include "lib/stack/depot.h"

#include "lib/container/array.h"
#include "lib/container/map.h"
#include "lib/options/options.h"
#include "lib/stack/location.h"
#include "lib/stack/lock.h"
#include "lib/stack/module.h"

/* The depth is halved each time that this many more stacks have been added. */
enum { STACKS_PER_HALVING = FP_DEPOT_WHOLE_STACKS / 4 };
enum { MAX_STACKS = (1 << FP_STACK_ID_BITS) - 1 };
/* A location's id takes one unit if it is small, as most are, and otherwise two. 0 ends the list.
 */
enum { UNIT_BITS = 16, LONG_FORM = 0xff00 };
static_assert(FP_LOCATION_ID_BITS <= UNIT_BITS + 8, "the first unit holds the high byte");

struct stack {
	const char *entry;
	const uint16_t *locations;
};

static struct fp_array stacks;
/* By a 64-bit hash alone, which saves two cache misses. A full table has a collision once in a
 * million runs. */
static struct fp_map ids = { .concurrent = true };

/* In two lanes, which the CPU runs side by side. */
static uint64_t key_of(const char *entry, const uint32_t *locations, size_t count)
{
	uint64_t even = fp_hash_mix(1, (uintptr_t)entry);
	uint64_t odd = fp_hash_mix(0, ~count);

	for (; count >= 4; count -= 4, locations += 4) {
		even = fp_hash_mix(even, (uint64_t)locations[1] << 32 | locations[0]);
		odd = fp_hash_mix(odd, (uint64_t)locations[3] << 32 | locations[2]);
	}
	while (count)
		odd = fp_hash_mix(odd, locations[--count]);

	uint64_t key = fp_hash_mix(even, odd);
	return key ? key : 1;
}

static const uint16_t *pack(const uint32_t *locations, size_t count)
{
	size_t length = count + 1;

	for (size_t i = 0; i < count; i++)
		length += locations[i] >= LONG_FORM;

	uint16_t *units = fp_tables_keep(length * sizeof(*units), sizeof(*units));
	for (size_t i = 0, n = 0; units && i < count; i++) {
		if (locations[i] >= LONG_FORM)
			units[n++] = (uint16_t)(LONG_FORM | locations[i] >> UNIT_BITS);
		units[n++] = (uint16_t)locations[i];
	}
	return units;
}

/* 0 at the end. */
static uint32_t unpack_id(const uint16_t **units)
{
	uint32_t id = *(*units)++;

	return id < LONG_FORM ? id : (id - LONG_FORM) << UNIT_BITS | *(*units)++;
}

static const struct fp_location *unpack(const uint16_t **units)
{
	uint32_t id = unpack_id(units);

	return id ? fp_location_get(id) : NULL;
}

static fp_stack_id add(uint64_t key, const char *entry, const uint32_t *locations, size_t count)
{
	if (!fp_tables_try_lock())
		return 0;

	fp_stack_id id = (fp_stack_id)fp_map_get(&ids, key);
	if (!id && stacks.count < MAX_STACKS) {
		struct stack stack = { entry, pack(locations, count) };

		id = stack.locations ? fp_array_add(&stacks, &stack, sizeof(stack)) : 0;
		fp_map_set(&ids, key, id);
	}
	fp_tables_unlock();
	return id;
}

/* How many times the depth of a new stack is halved. */
static unsigned pressure(void)
{
	fp_stack_id count = stacks.count;

	return count < FP_DEPOT_WHOLE_STACKS
		       ? 0
		       : 1 + (count - FP_DEPOT_WHOLE_STACKS) / STACKS_PER_HALVING;
}

fp_stack_id fp_depot_intern(const char *entry, const uint32_t *locations, size_t count)
{
	for (size_t depth = fp_options.frames;; depth /= 2) {
		size_t kept = FP_MIN(count, depth);
		uint64_t key = key_of(entry, locations, kept);
		fp_stack_id id = (fp_stack_id)fp_map_get(&ids, key);

		if (!id && kept <= FP_MAX(fp_options.frames >> pressure(), 1))
			id = add(key, entry, locations, kept);
		if (id || !kept)
			return id;
	}
}

fp_stack_id fp_stack_limit(void)
{
	return stacks.count + 1;
}

static const struct stack *stack_of(fp_stack_id id)
{
	static const uint16_t no_locations;
	static const struct stack none = { NULL, &no_locations };

	return id ? fp_array_at(&stacks, id, sizeof(struct stack)) : &none;
}

const char *fp_stack_entry(fp_stack_id id)
{
	return stack_of(id)->entry;
}

size_t fp_stack_frames(fp_stack_id id, struct fp_frame *frames, size_t capacity)
{
	const uint16_t *units = stack_of(id)->locations;
	size_t count = 0;

	for (const struct fp_location *location; count < capacity && (location = unpack(&units));)
		frames[count++] = (struct fp_frame){ location->pc, location->module };
	return count;
}

static uint64_t stable_hash(fp_stack_id id, size_t depth)
{
	const struct stack *stack = stack_of(id);
	const uint16_t *units = stack->locations;
	uint64_t hash = fp_hash_string(1, stack->entry ? stack->entry : "");

	/* Generated code has no address that holds from run to run. */
	for (const struct fp_location *location;
	     depth-- && (location = unpack(&units)) && location->module;) {
		const struct fp_module_state *state = fp_module_state(location->module);

		hash = fp_hash_mix(hash, state->hash + (location->pc - state->module.bias));
	}
	return hash;
}

uint64_t fp_stack_hash(fp_stack_id id)
{
	return stable_hash(id, FP_MAX_FRAMES);
}

uint64_t fp_stack_site(fp_stack_id id)
{
	return stable_hash(id, FP_SITE_FRAMES);
}

bool fp_stack_is_user(fp_stack_id id)
{
	const uint16_t *units = stack_of(id)->locations;

	for (uint32_t location; (location = unpack_id(&units));) {
		if (location & FP_LOCATION_USER)
			return true;
	}
	return false;
}

static bool end_alike(const uint16_t *units, const uint16_t *others)
{
	for (uint32_t location, other;
	     (location = unpack_id(&units)) && (other = unpack_id(&others));) {
		if (location != other)
			return false;
	}
	return true;
}

/* Stands for the function that the location lies in; NULL if that is not known. */
static const void *function_of(const struct fp_location *location)
{
	struct fp_elf object;

	return location && fp_elf_at(location->pc, &object)
		       ? fp_rule_description(&object, location->pc)
		       : NULL;
}

bool fp_stack_is_within(fp_stack_id id, fp_stack_id outer)
{
	const uint16_t *units = stack_of(id)->locations, *callers = stack_of(outer)->locations;
	const void *function = function_of(unpack(&callers));

	for (const struct fp_location *location; function && (location = unpack(&units));) {
		if (function_of(location) == function && end_alike(units, callers))
			return true;
	}
	return false;
}

fp_module_id fp_stack_caller(fp_stack_id id)
{
	struct fp_frame frame = { 0 };

	fp_stack_frames(id, &frame, 1);
	return frame.module;
}
