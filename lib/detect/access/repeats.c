/* repeats.c - recognise a finding that has been recorded often enough, without leaving the callout.
 *
 * The library does not know what is suppressed, so a known bug in a hot loop would otherwise cost a
 * stack walk and a record at each turn. The key has all that makes a finding a different one.
 */
#include "lib/detect/access/judge.h"

#include "lib/stack/capture.h"

enum { COUNTED = 1000, KEYS = 1024 };

/* A race or a collision makes a count start again. */
static struct {
	uint64_t key;
	uint32_t count;
} counts[KEYS];

static struct fp_caller caller_of(const ucontext_t *context)
{
	return (struct fp_caller){ NULL, fp_context_register(context, FP_REG_PC) + 1,
				   fp_context_register(context, FP_REG_STACK),
				   fp_context_register(context, FP_REG_FRAME) };
}

static uint64_t key_of(const struct fp_repeat *repeat, fp_stack_id stack)
{
	uint64_t key = fp_hash_mix(fp_hash_mix(0, fp_context_register(repeat->context, FP_REG_PC)),
				   (uint64_t)stack << 32 | repeat->instruction);
	struct fp_block block;

	if (!fp_block_at(repeat->address, &block))
		return fp_hash_mix(key, repeat->address);

	struct fp_block_record record = *block.record;
	key = fp_hash_mix(key, (uint64_t)record.alloc_stack << 2 | record.state);
	key = fp_hash_mix(key, record.state == FP_STATE_FREED ? record.other : 0);
	/* What lies before a block may be blamed on the one before, and a pool has many objects. */
	return fp_hash_mix(key, repeat->address < block.data || record.pool ? block.data : 0) +
	       (record.pool ? repeat->address : 0);
}

bool fp_repeat_is_stale(const struct fp_repeat *repeat)
{
	struct fp_caller caller = caller_of(repeat->context);
	fp_stack_id stack = fp_capture_if_known(&caller);
	uint64_t key = key_of(repeat, stack);

	return stack && counts[key % KEYS].key == key && counts[key % KEYS].count >= COUNTED;
}

void fp_repeat_count(const struct fp_repeat *repeat)
{
	struct fp_caller caller = caller_of(repeat->context);
	uint64_t key = key_of(repeat, fp_stack_capture(&caller));

	if (counts[key % KEYS].key != key)
		counts[key % KEYS].count = 0;
	counts[key % KEYS].key = key;
	counts[key % KEYS].count += counts[key % KEYS].count < COUNTED;
}
