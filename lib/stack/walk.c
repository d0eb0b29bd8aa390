#include "lib/stack/walk.h"

#include "lib/arch/x86_64/peek.h"
#include "lib/arch/x86_64/registers.h"
#include "lib/stack/depot.h"

#include <alloca.h>

/* Our own frames do not count towards --frames, but a smashed stack could hold any number. */
enum { MAX_HIDDEN_FRAMES = 256 };

/* The frame and base registers are read only when a rule needs them, so that the trail holds no
 * word that does not matter. Until then the cursor knows where they are, or 0 if they are lost. */
struct cursor {
	uintptr_t next_pc; /* a return address, or one more than an interrupted instruction */
	uintptr_t sp;
	uintptr_t frame_at, base_at;
	uintptr_t context, context_sp; /* holds every register of the frame with that sp */
	struct fp_read *trail, *trail_end;
};

FP_INLINE bool load(struct cursor *c, uintptr_t address, uintptr_t *value)
{
	if (FP_UNLIKELY(!fp_peek(address, value))) {
		c->trail = c->trail_end; /* it may be readable next time */
		return false;
	}
	if (FP_LIKELY(c->trail != c->trail_end))
		*c->trail++ = (struct fp_read){ address, *value };
	return true;
}

static bool read_register(struct cursor *c, unsigned reg, uintptr_t *value)
{
	uintptr_t address = 0;

	if (reg == FP_REG_STACK) {
		*value = c->sp;
		return true;
	}
	if (reg == FP_REG_FRAME)
		address = c->frame_at;
	else if (reg == FP_REG_BASE)
		address = c->base_at;
	else if (c->context && c->context_sp == c->sp)
		address = c->context + fp_context_offset(reg);
	return address && load(c, address, value);
}

static bool load_for_term(void *cursor, uintptr_t address, uintptr_t *value)
{
	return load(cursor, address, value);
}

static bool evaluate(struct cursor *c, const struct fp_term *term, unsigned loads, uintptr_t *value)
{
	return read_register(c, term->reg, value) &&
	       fp_term_evaluate(term, loads, value, load_for_term, c);
}

/* Where the caller's reg is, given where this frame's is. */
static uintptr_t locate(struct cursor *c, const struct fp_term *term, unsigned reg, uintptr_t at)
{
	if (fp_term_is_register(term, reg))
		return at;
	if (!term->known || !term->loads || term->offsets[term->loads] ||
	    !evaluate(c, term, term->loads - 1U, &at))
		return 0;
	return at;
}

FP_NOINLINE static bool follow_rule(struct cursor *c, const struct fp_rule *rule)
{
	uintptr_t pc;
	uintptr_t sp;

	if (!evaluate(c, &rule->stack, rule->stack.loads, &sp) ||
	    !evaluate(c, &rule->pc, rule->pc.loads, &pc))
		return false;

	uintptr_t frame_at = locate(c, &rule->saved[FP_SAVED_FRAME], FP_REG_FRAME, c->frame_at);
	c->base_at = locate(c, &rule->saved[FP_SAVED_BASE], FP_REG_BASE, c->base_at);
	c->frame_at = frame_at;
	if (rule->signal) {
		c->context = c->sp;
		c->context_sp = sp;
		pc++;
	}
	c->next_pc = pc;
	c->sp = sp;
	return true;
}

/* Without a branch, which could not be predicted. */
FP_INLINE uintptr_t saved_at(uintptr_t end, size_t depth, uintptr_t unchanged)
{
	uintptr_t at = end - depth * FP_WORD;

	__asm__("" : "+r"(at));
	return depth ? at : unchanged;
}

FP_INLINE bool pop(struct cursor *c, uintptr_t start, size_t size, size_t saved_frame,
		   size_t saved_base)
{
	c->sp = start + size * FP_WORD;
	c->frame_at = saved_at(c->sp, saved_frame, c->frame_at);
	c->base_at = saved_at(c->sp, saved_base, c->base_at);
	return load(c, c->sp - FP_RETURN_DEPTH * FP_WORD, &c->next_pc);
}

/* Moves to the caller's frame. */
FP_INLINE bool advance(struct cursor *c, const union fp_step *step)
{
	uintptr_t frame;

	if (FP_LIKELY(step->kind == FP_STEP_STACK))
		return pop(c, c->sp, step->size, step->saved_frame, step->saved_base);
	/* With constants, each frame of the chain waits for one load and not for its step too. */
	if (FP_LIKELY(step->kind == FP_STEP_CHAIN))
		return c->frame_at && load(c, c->frame_at, &frame) && frame >= c->sp &&
		       pop(c, frame, FP_CHAIN_WORDS, FP_CHAIN_WORDS, step->saved_base);
	if (step->kind == FP_STEP_RULE) {
		struct cursor copy = *c; /* lets the cursor itself live in registers */
		bool moved = follow_rule(&copy, fp_location_get(step->location)->rule);

		*c = copy;
		return moved;
	}
	if (step->kind == FP_STEP_UNKNOWN)
		c->trail = c->trail_end; /* it may be known next time */
	return false;
}

FP_INLINE const union fp_step *find_step(const struct cursor *c, struct fp_walker *walker,
					 union fp_step *spare)
{
	if (!walker) {
		*spare = fp_location_step(c->next_pc - 1);
		return spare;
	}

	struct fp_recent_step *recent = &walker->recent[c->sp / FP_STACK_ALIGN % FP_RECENT_STEPS];
	if (FP_UNLIKELY(recent->return_address != c->next_pc)) {
		recent->step = fp_location_step(c->next_pc - 1);
		recent->return_address = recent->step.word ? c->next_pc : 0;
	}
	return &recent->step;
}

/* Appends to the count locations that are there already, and interns them all. */
FP_INLINE fp_stack_id walk(struct cursor *c, struct fp_walker *walker, const char *entry,
			   uint32_t *locations, size_t count)
{
	size_t depth = fp_options.frames;

	for (size_t left = depth + MAX_HIDDEN_FRAMES; c->next_pc && left; left--) {
		union fp_step spare;
		const union fp_step *step = find_step(c, walker, &spare);

		locations[count] = step->location;
		count += step->shown;
		if (count == depth || !advance(c, step))
			break;
	}
	return fp_depot_intern(entry, locations, count);
}

fp_stack_id fp_walk(const struct fp_caller *caller, struct fp_walker *walker)
{
	uint32_t *locations = alloca(fp_options.frames * sizeof(*locations));
	struct cursor c = { .next_pc = caller->pc,
			    .sp = caller->sp,
			    .frame_at = (uintptr_t)&caller->bp };

	if (!walker)
		return walk(&c, NULL, caller->entry, locations, 0);

	c.trail = walker->trail;
	c.trail_end = walker->trail + FP_TRAIL_LENGTH;
	fp_stack_id id = walk(&c, walker, caller->entry, locations, 0);
	walker->length = c.trail == c.trail_end ? SIZE_MAX : (size_t)(c.trail - walker->trail);
	return id;
}

static struct cursor cursor_at(const ucontext_t *context)
{
	uintptr_t at = (uintptr_t)context;
	uintptr_t sp = fp_context_register(context, FP_REG_STACK);

	return (struct cursor){ .next_pc = fp_context_register(context, FP_REG_PC) + 1,
				.sp = sp,
				.frame_at = at + fp_context_offset(FP_REG_FRAME),
				.base_at = at + fp_context_offset(FP_REG_BASE),
				.context = at,
				.context_sp = sp };
}

fp_stack_id fp_stack_capture_ahead(const ucontext_t *context, size_t frames_left,
				   const uintptr_t *pcs, size_t count)
{
	struct cursor c = cursor_at(context);
	uint32_t locations[FP_MAX_FRAMES];

	count = FP_MIN(count, fp_options.frames);
	for (size_t i = 0; i < count; i++)
		locations[i] = fp_location_step(pcs[i]).location;
	for (; frames_left && c.next_pc; frames_left--) {
		union fp_step step = fp_location_step(c.next_pc - 1);

		if (count == fp_options.frames || !advance(&c, &step))
			c.next_pc = 0;
	}
	return walk(&c, NULL, NULL, locations, count);
}

fp_stack_id fp_stack_capture_context(const ucontext_t *context)
{
	uintptr_t pc = fp_context_register(context, FP_REG_PC);
	struct cursor c = cursor_at(context);
	uint32_t *locations = alloca(fp_options.frames * sizeof(*locations));
	size_t count = 0;

	/* What cannot be executed has no rule, but the call has only just pushed its return
	 * address. */
	if (fp_context_fetch_failed(context)) {
		union fp_step step = fp_location_step(pc);

		locations[count] = step.location;
		count += step.shown;
		if (count == fp_options.frames ||
		    !advance(&c, &(union fp_step){ .kind = FP_STEP_STACK, .size = FP_CALL_WORDS }))
			c.next_pc = 0;
	}
	return walk(&c, NULL, NULL, locations, count);
}
