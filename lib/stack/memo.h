/* memo.h - recognise a stack that has been walked before, without walking it.
 *
 * A walk is a function of the caller's registers and of the stack words that it reads. An entry
 * lists those words: if they still hold their values, the stack is the same. They are compared in
 * order and up to the first difference, so each is a word that a walk would read too.
 *
 * The first entry to try is the one that followed the previous capture last time. Failing that,
 * the entries of one caller form a tree, in which the first word that differs picks the child.
 * Both kinds of link are mere hints, in hash tables that forget on collision.
 *
 * A memo serves one thread at a time, but what it says is true of any thread.
 */
#ifndef FP_STACK_MEMO_H
#define FP_STACK_MEMO_H

#include "lib/arch/x86_64/peek.h"
#include "lib/stack/walk.h"

#define FP_MEMO_GROUP 4
#define FP_MEMO_ROW_BITS 3

struct fp_memo_entry {
	const char *entry;
	uintptr_t pc, sp;
	uintptr_t bp, bp_mask; /* the mask is 0 if the walk did not use bp */
	fp_stack_id id;
	uint32_t group_count;
	/* The last is filled up with repeats: fewer branches to predict. */
	struct fp_memo_group {
		int32_t offsets[FP_MEMO_GROUP]; /* from sp */
		uintptr_t values[FP_MEMO_GROUP];
	} groups[];
};

struct fp_memo {
	/* Links are offsets into entries. At 0 lies an entry that matches no caller. */
	char *entries;
	uint32_t *guesses, *tree;
	size_t link_mask;
	unsigned epoch; /* of fp_location_epoch */
	uint32_t *row;	/* the guesses for what follows the previous stack */
	uint64_t walks;
	size_t used, capacity; /* bytes of entries */
	struct fp_memo *next_idle;
	struct fp_walker walker;
};

/* NULL if there is none to be had now. */
struct fp_memo *fp_memo_take(void);
void fp_memo_give_back(struct fp_memo *memo);

FP_INLINE bool fp_memo_same_caller(const struct fp_memo_entry *entry,
				   const struct fp_caller *caller)
{
	return entry->pc == caller->pc && entry->sp == caller->sp && entry->entry == caller->entry;
}

FP_INLINE bool fp_memo_word_holds(const struct fp_memo_group *group, size_t i, uintptr_t sp,
				  uintptr_t *word)
{
	return fp_peek(sp + (uintptr_t)group->offsets[i], word) && *word == group->values[i];
}

/* Does the stack still hold what entry says? If not, sets a value that tells how it differs. */
FP_INLINE bool fp_memo_holds(const struct fp_memo_entry *entry, const struct fp_caller *caller,
			     uintptr_t *difference)
{
	const struct fp_memo_group *group = entry->groups;
	uintptr_t sp = caller->sp;

	*difference = caller->bp;
	if (FP_UNLIKELY((caller->bp & entry->bp_mask) != entry->bp))
		return false;
	for (const struct fp_memo_group *end = group + entry->group_count; group != end; group++) {
		static_assert(FP_MEMO_GROUP == 4, "clang cannot unroll a loop of fp_peek()");
		if (FP_UNLIKELY(!fp_memo_word_holds(group, 0, sp, difference) ||
				!fp_memo_word_holds(group, 1, sp, difference) ||
				!fp_memo_word_holds(group, 2, sp, difference) ||
				!fp_memo_word_holds(group, 3, sp, difference)))
			return false;
	}
	return true;
}

FP_INLINE uint32_t *fp_memo_link(const struct fp_memo *memo, uint32_t *table, uint64_t key)
{
	return &table[(key * FP_HASH_MULTIPLIER >> 40) & memo->link_mask];
}

FP_INLINE uint64_t fp_memo_key(const struct fp_caller *caller)
{
	return caller->pc ^ caller->sp << 16;
}

FP_INLINE uint32_t *fp_memo_guess(const struct fp_memo *memo, const struct fp_caller *caller)
{
	return memo->row + (fp_memo_key(caller) * FP_HASH_MULTIPLIER >> (64 - FP_MEMO_ROW_BITS));
}

/* Notes the result of a capture. The guesses for the next lie in one cache line, fetched now. */
FP_INLINE fp_stack_id fp_memo_advance(struct fp_memo *memo, fp_stack_id id)
{
	memo->row = memo->guesses + ((size_t)id << FP_MEMO_ROW_BITS & memo->link_mask);
	__builtin_prefetch(memo->row);
	return id;
}

/* The caller's stack if the first guess is right. Otherwise 0: call fp_memo_search(). */
FP_INLINE fp_stack_id fp_memo_try(struct fp_memo *memo, const struct fp_caller *caller)
{
	const struct fp_memo_entry *entry =
		(const void *)(memo->entries + *fp_memo_guess(memo, caller));
	uint64_t difference;

	if (FP_UNLIKELY(memo->epoch != fp_location_epoch || !fp_memo_same_caller(entry, caller) ||
			!fp_memo_holds(entry, caller, &difference)))
		return 0;
	return fp_memo_advance(memo, entry->id);
}

/* The caller's stack, from the tree or else from a walk. */
fp_stack_id fp_memo_search(struct fp_memo *memo, const struct fp_caller *caller);

#endif
