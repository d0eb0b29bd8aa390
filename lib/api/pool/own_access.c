/* A pool of <fencepost.h> says where its objects are, and no more. It keeps links in the freed ones
 * and may keep headers between them, and must not be accused for that. In doubt an access is taken
 * for the pool's. */
#include "lib/api/pool/object.h"

#include "lib/arch/x86_64/peek.h"
#include "lib/stack/rule.h"

/* At most so many bytes after an object are forbidden. */
enum { SPARE_BYTES = 16 };
/* The pool's functions may leave an access to a helper, or to a helper's helper. */
enum { HELPER_DEPTH = 3 };
/* No overflow of one object is taken to be a reset of the pool if it is shorter. */
enum { SHORTEST_RESET = 256 };

static struct fp_map callers;	 /* the set of calls that have been noted */
static struct fp_map announcers; /* from a function to its enum fp_announcement */

/* A function is known by its unwind entry. 0 without one. */
static uintptr_t function_at(uintptr_t pc)
{
	struct fp_elf object;

	return fp_elf_at(pc, &object) ? (uintptr_t)fp_rule_description(&object, pc) : 0;
}

void fp_own_access_note_caller(uintptr_t pc, enum fp_announcement what)
{
	if (!fp_shadow_on || fp_map_get(&callers, pc) || !fp_map_set(&callers, pc, 1))
		return;

	uintptr_t function = function_at(pc);
	if (function)
		fp_map_set(&announcers, function, fp_map_get(&announcers, function) | what);
}

/* Fresh memory from the heap is unset and holds the fill. Any other is zero, but so may be the
 * variable that follows a static arena: only the padding of an aligned object is surely spare. */
static bool is_untouched(uintptr_t address, uintptr_t padded_end)
{
	uint8_t byte;

	if (!fp_peek_byte(address, &byte))
		return false;
	return fp_shadow_at(address) == FP_SHADE_UNSET ? byte == FP_FILL_NEW
						       : !byte && address < padded_end;
}

size_t fp_own_access_spare_bytes(const struct fp_object *object)
{
	struct fp_range place = fp_object_range(object);
	uintptr_t limit =
		fp_annotated_clip(fp_range_of(place.start, object->size + SPARE_BYTES)).end;
	uintptr_t padded_end = place.start + fp_align_up(object->size, SPARE_BYTES);
	uintptr_t at = place.end;

	if (place.start % SPARE_BYTES)
		padded_end = fp_align_up(place.end, sizeof(void *));
	for (; at < limit; at++) {
		if (fp_shadow_at(at) & FP_SHADE_FORBIDDEN)
			continue;

		const struct fp_object *next = fp_object_newest_at(at);
		if ((next && next != object && fp_object_is_live(next)) ||
		    !is_untouched(at, padded_end))
			break;
	}
	return at - place.end;
}

enum role { CLIENT, ANNOUNCER, ALLOCATOR };

static uint64_t announcements_at(uintptr_t pc)
{
	uintptr_t function = function_at(pc);

	return function ? fp_map_get(&announcers, function) : 0;
}

/* A function that only hands objects out, or only takes them back, is the pool's. One that does
 * more may be a client into which the pool was inlined. */
static bool is_allocator(uint64_t announcements)
{
	return announcements == FP_ANNOUNCES_ALLOC || announcements == FP_ANNOUNCES_FREE;
}

/* The client's call of the pool's function that last announced object, or 0. That function may end
 * with a jump to a helper, and then only this call is left on the stack. */
static uintptr_t call_of_allocator(const struct fp_object *object)
{
	fp_stack_id stack =
		fp_object_is_live(object) ? object->record.alloc_stack : object->record.other;
	struct fp_frame frames[2];

	return fp_stack_frames(stack, frames, FP_COUNT(frames)) == FP_COUNT(frames) &&
			       is_allocator(announcements_at(frames[0].pc))
		       ? frames[1].pc
		       : 0;
}

static enum role role_of(fp_stack_id stack, const struct fp_object *object)
{
	struct fp_frame frames[HELPER_DEPTH];
	size_t depth = fp_stack_frames(stack, frames, HELPER_DEPTH);
	uintptr_t call = call_of_allocator(object);
	enum role role = CLIENT;

	for (size_t i = 0; i < depth; i++) {
		uint64_t what = announcements_at(frames[i].pc);

		if (is_allocator(what) || frames[i].pc == call)
			return ALLOCATOR;
		if (what & ~(uint64_t)FP_ANNOUNCES_POOL && i + 1 < HELPER_DEPTH)
			role = ANNOUNCER;
	}
	return role;
}

static bool is_reset(struct fp_range bytes, const struct fp_object *object)
{
	const struct fp_range bounds = object->pool->bounds;
	struct fp_block host;

	if (object->host && fp_block_at(object->row.key, &host) && bytes.start == host.data &&
	    bytes.end == host.data + host.size)
		return true;
	return bytes.start <= bounds.start && bytes.end >= bounds.end &&
	       bytes.end - bytes.start >= FP_MAX(SHORTEST_RESET, 2 * object->size);
}

bool fp_own_access_is(const struct fp_finding *access, struct fp_object *object)
{
	struct fp_range bytes =
		fp_range_of(access->address - access->in_bounds, access->access_size);
	struct fp_pool *pool = object->pool;
	bool inside = fp_range_has(fp_object_range(object), access->address);
	bool at_link = inside && bytes.start == object->row.key;
	bool is_word = access->access_size == sizeof(void *) && bytes.start % sizeof(void *) == 0;

	if (inside && fp_object_is_live(object))
		return false; /* the program has poisoned it by other means */
	if (at_link &&
	    (access->access_size == sizeof(void *) || access->access_size == pool->link_size))
		return true;
	if (access->access == FP_ACCESS_WRITE && is_reset(bytes, object))
		return true;

	enum role role = role_of(access->error, object);
	bool stores_index = at_link && access->access == FP_ACCESS_WRITE &&
			    (access->access_size == sizeof(uint16_t) ||
			     access->access_size == sizeof(uint32_t));

	if (role == CLIENT || (role == ANNOUNCER && !is_word && !stores_index))
		return false;
	if (stores_index)
		pool->link_size = access->access_size;
	/* A header or a second link, which any of the pool's functions may read from now on. */
	else if (!inside || is_word)
		fp_annotated_allow(bytes);
	return true;
}
