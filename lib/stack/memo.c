#include "lib/stack/memo.h"

#include "lib/os/lock.h"
#include "lib/os/meta.h"
#include "lib/stack/lock.h"

#include <string.h>

/* Bytes of entries. A full memo starts afresh, larger if it may be. */
enum { FIRST_CAPACITY = 16 * 1024, LARGEST_CAPACITY = 1024 * 1024, GROWTH = 4 };
enum { BYTES_PER_LINK = 64, WALKS_PER_ENTRY = 4 };
/* Deeper in the tree than this, a walk is cheaper. */
enum { MAX_TREE_DEPTH = 6 };

static_assert(2 * sizeof(struct fp_memo_entry) +
			      FP_TRAIL_LENGTH / FP_MEMO_GROUP * sizeof(struct fp_memo_group) <=
		      FIRST_CAPACITY,
	      "any trail fits an empty memo");

static struct fp_memo *first_idle;

static size_t links_size(size_t capacity)
{
	return 2 * (capacity / BYTES_PER_LINK) * sizeof(uint32_t);
}

static void clear(struct fp_memo *memo)
{
	memset(memo->guesses, 0, links_size(memo->capacity));
	memo->used = sizeof(struct fp_memo_entry);
}

/* Drops all entries if it succeeds. */
static bool resize(struct fp_memo *memo, size_t capacity)
{
	uint32_t *links = fp_meta_alloc(links_size(capacity) + capacity);
	if (!links)
		return false;

	fp_meta_free(memo->guesses, links_size(memo->capacity) + memo->capacity);
	memo->guesses = memo->row = links;
	memo->tree = links + capacity / BYTES_PER_LINK;
	memo->link_mask = capacity / BYTES_PER_LINK - 1;
	memo->entries = (char *)links + links_size(capacity);
	memo->capacity = capacity;
	memo->used = sizeof(struct fp_memo_entry);
	return true;
}

struct fp_memo *fp_memo_take(void)
{
	if (!fp_tables_try_lock())
		return NULL;

	struct fp_memo *memo = first_idle;
	if (memo)
		first_idle = memo->next_idle;
	fp_tables_unlock();
	if (memo)
		return memo;

	memo = fp_meta_alloc(sizeof(*memo));
	if (memo && resize(memo, FIRST_CAPACITY))
		return memo;
	fp_meta_free(memo, sizeof(*memo));
	return NULL;
}

void fp_memo_give_back(struct fp_memo *memo)
{
	if (fp_tables_try_lock()) {
		memo->next_idle = first_idle;
		first_idle = memo;
		fp_tables_unlock();
	}
}

/* Fills in the words of entry from the last walk. False if one lies too far away. */
static bool copy_trail(struct fp_memo_entry *entry, const struct fp_walker *walker,
		       const struct fp_caller *caller)
{
	size_t count = 0;
	struct fp_read read = { 0 };

	for (size_t i = 0; i < walker->length || count % FP_MEMO_GROUP; i++) {
		if (i < walker->length) {
			if (walker->trail[i].address == (uintptr_t)&caller->bp) {
				entry->bp = caller->bp;
				entry->bp_mask = UINTPTR_MAX;
				continue;
			}
			read = walker->trail[i];
		}

		intptr_t offset = (intptr_t)(read.address - caller->sp);
		if (offset != (int32_t)offset)
			return false;
		entry->groups[count / FP_MEMO_GROUP].offsets[count % FP_MEMO_GROUP] =
			(int32_t)offset;
		entry->groups[count / FP_MEMO_GROUP].values[count % FP_MEMO_GROUP] = read.value;
		count++;
	}
	entry->group_count = (uint32_t)(count / FP_MEMO_GROUP);
	return true;
}

/* Makes an entry of the last walk, and a link to it in the tree. */
static void remember(struct fp_memo *memo, const struct fp_caller *caller, fp_stack_id id,
		     uint32_t *link)
{
	size_t groups = fp_align_up(memo->walker.length, FP_MEMO_GROUP) / FP_MEMO_GROUP;
	size_t size = sizeof(struct fp_memo_entry) + groups * sizeof(struct fp_memo_group);

	if (memo->used + size > memo->capacity) {
		if (memo->capacity == LARGEST_CAPACITY || !resize(memo, GROWTH * memo->capacity))
			clear(memo);
		return;
	}

	struct fp_memo_entry *entry = (void *)(memo->entries + memo->used);
	*entry = (struct fp_memo_entry){
		.entry = caller->entry, .pc = caller->pc, .sp = caller->sp, .id = id
	};
	if (copy_trail(entry, &memo->walker, caller)) {
		*link = *fp_memo_guess(memo, caller) = (uint32_t)memo->used;
		memo->used += size;
	}
}

/* Most of a compiler's stacks never return, and an entry costs as much as a walk. So entries are
 * made for a scattered sample of walks, which a busy stack soon joins. Under a lock the stack may
 * have been cut short, and there is no memory to be had. */
static bool admit(struct fp_memo *memo)
{
	return fp_hash_mix(1, ++memo->walks) % WALKS_PER_ENTRY == 0 && !fp_lock_any_held();
}

static fp_stack_id search(struct fp_memo *memo, const struct fp_caller *caller)
{
	uint64_t key = fp_memo_key(caller);
	uint32_t *link = NULL;

	for (unsigned depth = 0; depth < MAX_TREE_DEPTH; depth++) {
		uintptr_t difference;

		link = fp_memo_link(memo, memo->tree, key);
		const struct fp_memo_entry *entry = (const void *)(memo->entries + *link);
		if (!fp_memo_same_caller(entry, caller))
			break;
		if (fp_memo_holds(entry, caller, &difference)) {
			*fp_memo_guess(memo, caller) = *link;
			return entry->id;
		}
		key = fp_hash_mix(key, difference);
	}

	fp_stack_id id = fp_walk(caller, &memo->walker);
	if (id && memo->walker.length != SIZE_MAX && admit(memo))
		remember(memo, caller, id, link);
	return id;
}

fp_stack_id fp_memo_search(struct fp_memo *memo, const struct fp_caller *caller)
{
	unsigned epoch = fp_location_epoch;

	if (FP_UNLIKELY(memo->epoch != epoch)) {
		clear(memo);
		memset(memo->walker.recent, 0, sizeof(memo->walker.recent));
		memo->epoch = epoch;
	}
	return fp_memo_advance(memo, search(memo, caller));
}
