/* unwind.c - the slow walk that recovers every preserved register, for the leak scan. */
#include "lib/arch/x86_64/peek.h"
#include "lib/stack/lock.h"
#include "lib/stack/rule.h"
#include "lib/stack/stack.h"

#include <string.h>

/* Only a signal frame may lead down the stack, so only those can close a loop in a smashed one. */
enum { MAX_SIGNAL_FRAMES = 1024 };

static _Thread_local bool locked_by_caller;

void fp_stack_lock(void)
{
	fp_tables_lock();
	fp_rule_prepare(); /* the caller may go on to lock our memory */
	locked_by_caller = true;
}

void fp_stack_unlock(void)
{
	locked_by_caller = false;
	fp_tables_unlock();
}

static bool find_rule(uintptr_t pc, struct fp_rule *rule)
{
	struct fp_elf object;

	if (!fp_elf_at(pc, &object) || !(locked_by_caller || fp_tables_try_lock()))
		return false;

	bool found = fp_rule_find(&object, pc, rule);
	if (!locked_by_caller)
		fp_tables_unlock();
	return found;
}

static bool load(void *context, uintptr_t address, uintptr_t *value)
{
	(void)context;
	return fp_peek(address, value);
}

/* 0 if it cannot be known. */
static uintptr_t value_of(const struct fp_term *term, const uintptr_t *regs)
{
	uintptr_t value = regs[term->reg];

	return term->known && value && fp_term_evaluate(term, term->loads, &value, load, NULL)
		       ? value
		       : 0;
}

static bool apply(const struct fp_rule *rule, uintptr_t *regs)
{
	uintptr_t next[FP_REG_COUNT] = { 0 };

	for (unsigned reg = 0; rule->signal && reg < FP_REG_COUNT; reg++)
		fp_peek(regs[FP_REG_STACK] + fp_context_offset(reg), &next[reg]);
	for (size_t i = 0; i < FP_SAVED_COUNT; i++)
		next[fp_saved_register(i)] = value_of(&rule->saved[i], regs);
	next[FP_REG_PC] = value_of(&rule->pc, regs);
	next[FP_REG_STACK] = value_of(&rule->stack, regs);
	if (!next[FP_REG_PC] || (!rule->signal && next[FP_REG_STACK] <= regs[FP_REG_STACK]))
		return false;
	memcpy(regs, next, sizeof(next));
	return true;
}

void fp_stack_unwind(const ucontext_t *context,
		     bool (*visit)(const struct fp_unwound *frame, void *data), void *data)
{
	uintptr_t regs[FP_REG_COUNT] = { 0 };
	struct fp_rule rule = { .signal = true };

	if (!context)
		fp_registers_here(&regs);
	for (unsigned reg = 0; context && reg < FP_REG_COUNT; reg++)
		regs[reg] = fp_context_register(context, reg);

	for (unsigned signals = 0; signals < MAX_SIGNAL_FRAMES; signals += rule.signal) {
		struct fp_unwound frame = { .pc = regs[FP_REG_PC], .sp = regs[FP_REG_STACK] };

		for (size_t i = 0; i < FP_SAVED_COUNT; i++)
			frame.saved[i] = regs[fp_saved_register(i)];
		if (!visit(&frame, data) || !find_rule(frame.pc - !rule.signal, &rule) ||
		    !apply(&rule, regs))
			return;
	}
}
