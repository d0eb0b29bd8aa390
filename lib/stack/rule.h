/* rule.h - ask libunwind how to get from a frame to its caller's.
 *
 * libunwind takes one step in an imaginary process whose registers and stack hold markers. The
 * markers that come out spell the rule, which then serves every frame at that address.
 * Callers hold the stack lock.
 */
#ifndef FP_STACK_RULE_H
#define FP_STACK_RULE_H

#include "lib/arch/x86_64/registers.h"
#include "lib/elf/elf.h"

#define FP_TERM_LOADS 2

/* A register plus offsets[0]; then, for each load, the word at that address plus the next offset.
 */
struct fp_term {
	int32_t offsets[FP_TERM_LOADS + 1];
	uint8_t reg, loads;
	bool known;
};

static inline bool fp_term_is_register(const struct fp_term *term, unsigned reg)
{
	return term->known && term->reg == reg && !term->loads && !term->offsets[0];
}

/* Turns *value from the term's register into the term, up to that many of its loads. False if load
 * fails. */
FP_INLINE bool fp_term_evaluate(const struct fp_term *term, unsigned loads, uintptr_t *value,
				bool (*load)(void *context, uintptr_t address, uintptr_t *word),
				void *context)
{
	*value += (uintptr_t)term->offsets[0];
	for (unsigned i = 1; i <= loads; i++) {
		if (!load(context, *value, value))
			return false;
		*value += (uintptr_t)term->offsets[i];
	}
	return true;
}

/* The caller's registers in terms of this frame's. In the outermost frame, pc is unknown. */
struct fp_rule {
	struct fp_term pc, stack, saved[FP_SAVED_COUNT];
	bool signal; /* the caller was interrupted, and its context is at the stack pointer */
};

/* The rule at pc, from the object's .eh_frame. False if that does not cover pc. */
bool fp_rule_find(const struct fp_elf *object, uintptr_t pc, struct fp_rule *rule);
/* The unwind entry (FDE) that it would use, or NULL. Needs no lock. */
const void *fp_rule_description(const struct fp_elf *object, uintptr_t pc);
/* The rule from one entry in that format. */
bool fp_rule_derive(uintptr_t pc, const void *description, struct fp_rule *rule);
/* After this, deriving rules needs no memory. */
void fp_rule_prepare(void);

#endif
