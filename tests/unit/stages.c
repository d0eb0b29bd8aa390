/* The translator's stages, each on a few instructions: decoding, liveness, planning, looking ahead.
 */
#include "lib/arch/x86_64/code/lookahead.h"
#include "lib/embed/embed.h"
#include "lib/translate/context.h"
#include "lib/translate/plan.h"
#include "tests/support/harness.h"

/* Assembles text into read-only data, and gives its range. */
#define CODE(text)                                                                     \
	({                                                                             \
		struct fp_range code_;                                                 \
		__asm__(".pushsection .rodata; 8: " text "; 9: .skip 32; .popsection;" \
			"lea 8b(%%rip), %0; lea 9b(%%rip), %1"                         \
			: "=r"(code_.start), "=r"(code_.end));                         \
		code_;                                                                 \
	})

static struct fp_instruction decode(struct fp_range code)
{
	struct fp_instruction instruction;

	assert_true(fp_instruction_decode((const uint8_t *)code.start, code.end - code.start,
					  &instruction));
	assert_int_equal(instruction.length, code.end - code.start);
	return instruction;
}

static void decoding_finds_accesses(void **state G_GNUC_UNUSED)
{
	assert_int_equal(decode(CODE("movzwl 6(%%rdi), %%eax")).size, 2);
	assert_int_equal(decode(CODE("orb $1, (%%rdi)")).role, FP_ROLE_STORE);
	assert_int_equal(decode(CODE("incl (%%rdi)")).role, FP_ROLE_ACCUMULATE);
	assert_int_equal(decode(CODE("prefetcht0 (%%rdi)")).role, FP_ROLE_NONE);
	assert_int_equal(decode(CODE("mov %%fs:(%%rdi), %%eax")).role, FP_ROLE_NONE);
	assert_int_equal(decode(CODE("rep movsq")).lanes.kind, FP_LANES_COPY);
	assert_int_equal(decode(CODE("vpmaskmovd (%%rdi), %%ymm1, %%ymm0")).lanes.count, 8);
}

static void a_remembered_description_takes_new_numbers(void **state G_GNUC_UNUSED)
{
	assert_int_equal(decode(CODE("movl $1, 8(%%rbx)")).operand.displacement, 8);
	assert_int_equal(decode(CODE("movl $-7, -4(%%rbx)")).operand.displacement, -4);
	assert_int_equal(decode(CODE("movl $-7, -4(%%rbx)")).immediate, -7);
	assert_true(decode(CODE("shl $2, %%eax")).kills & FP_FLAGS);
	assert_false(decode(CODE("shl $0, %%eax")).kills & FP_FLAGS);
}

static struct fp_graph graph;

static enum fp_obstacle build(struct fp_range range)
{
	static struct fp_function function = { .was_armed = true };
	static struct fp_code code;

	code.area = range;
	graph = (struct fp_graph){ .code = &code,
				   .function = &function,
				   .start = range.start,
				   .size = range.end - range.start,
				   .bytes = (const uint8_t *)range.start };
	fp_workspace_reset();
	return fp_graph_build(&graph, &(struct fp_frame_entry){ .code = range });
}

static void irregular_functions_are_refused(void **state G_GNUC_UNUSED)
{
	assert_int_equal(build(CODE("ret; .byte 6")), FP_OBSTACLE_UNDECODABLE);
	assert_int_equal(build(CODE("je 1f + 1; 1: lock incl (%%rdi); ret")),
			 FP_OBSTACLE_IRREGULAR_FUNCTION);
	assert_int_equal(build(CODE("mov 1f(%%rip), %%eax; ret; 1: nop; nop; nop; nop")),
			 FP_OBSTACLE_IRREGULAR_FUNCTION);
}

static fp_registers dead_at_start(struct fp_range code)
{
	assert_int_equal(build(code), FP_OBSTACLE_NONE);
	fp_liveness_find(&graph);
	return FP_ALL_REGISTERS & ~graph.nodes[0].live & ~graph.pinned;
}

static void only_what_is_overwritten_is_dead(void **state G_GNUC_UNUSED)
{
	assert_int_equal(dead_at_start(CODE("mov %%eax, (%%rdi); ret")), 0);
	assert_int_equal(dead_at_start(CODE("mov (%%rdi), %%al; ret")), 0);
	assert_int_equal(dead_at_start(CODE("mov (%%rdi), %%eax; ret")), FP_REGISTER(FP_RAX));
	assert_int_equal(dead_at_start(CODE("cmp %%eax, (%%rdi); je 1f; pop %%rbx; 1: ret")),
			 FP_FLAGS);
	assert_int_equal(dead_at_start(CODE("mov %%eax, (%%rdi); pop %%rbp; ret")), 0);
}

/* For each check in order, how many accesses it has; a hoisted one as a letter. */
static const char *checks_of(struct fp_range code)
{
	const char *checks = "";

	dead_at_start(code);
	fp_plan_find_candidates(&graph);
	fp_plan_make(&graph);
	for (uint32_t i = 0; i < graph.count; i++)
		for (const struct fp_planned *p = graph.nodes[i].planned; p; p = p->next)
			checks = p->point.check->speculative
					 ? format_text("%sh", checks)
					 : format_text("%s%d", checks, p->point.check->count);
	return checks;
}

static void checks_are_shared_only_where_that_is_safe(void **state G_GNUC_UNUSED)
{
	assert_string_equal(checks_of(CODE("lea 8(%%rsp), %%rax; mov (%%rax), %%eax; ret")), "");
	assert_string_equal(checks_of(CODE("incl (%%rdi); add $8, %%rdi; incl (%%rdi); ret")), "2");
	assert_string_equal(checks_of(CODE("mov (%%rdi), %%rdi; incl (%%rdi); ret")), "11");
	assert_string_equal(checks_of(CODE("incl (%%rbx); je 1f; incl (%%rbx); 1: ret")), "1");
	assert_string_equal(checks_of(CODE("incl (%%rbx); call *%%rax; incl (%%rbx); ret")), "11");
	assert_string_equal(checks_of(CODE("incl (%%rbx); lock incl (%%rdi); incl (%%rbx); ret")),
			    "111");
	assert_string_equal(
		checks_of(CODE("nop; 1: incl (%%rbx); incl (%%rdi,%%rcx); dec %%ecx; jnz 1b; ret")),
		"h1");
}

static bool read_code(uintptr_t address, uint8_t bytes[static FP_LONGEST_INSTRUCTION + 1])
{
	memcpy(bytes, (const void *)address, FP_LONGEST_INSTRUCTION + 1);
	return true;
}

/* rdi points to a word whose low half is unset, and rsi holds 1. */
static enum fp_use use_by(struct fp_range code)
{
	uint64_t word = 0x7cdcdcdcd, stack[8] = { 0 };
	ucontext_t context = { 0 };
	struct fp_decision decision;

	*fp_context_gpr(&context, FP_GPR_PC) = code.start;
	*fp_context_gpr(&context, FP_RDI) = (uintptr_t)&word;
	*fp_context_gpr(&context, FP_RSI) = 1;
	*fp_context_gpr(&context, FP_RSP) = (uintptr_t)&stack[4];
	fp_lookahead_run(&(struct fp_lookahead){ .context = &context,
						 .load = code.start,
						 .address = (uintptr_t)&word,
						 .unset = 0xf,
						 .read_code = read_code },
			 &decision);
	return decision.use;
}

#define LOAD "mov (%%rdi), %%rax; "
#define BRANCH "; je 1f; 1: ud2"

static void only_unset_bits_that_matter_decide(void **state G_GNUC_UNUSED)
{
	assert_int_equal(use_by(CODE(LOAD "cmp $3, %%eax" BRANCH)), FP_USE_BRANCH);
	assert_int_equal(use_by(CODE(LOAD "push %%rax; cmpb $0, 1(%%rsp)" BRANCH)), FP_USE_BRANCH);
	assert_int_equal(use_by(CODE(LOAD "and $7, %%eax; incb (%%rdi,%%rax); ud2")),
			 FP_USE_ADDRESS);
	/* The set half already differs. */
	assert_int_equal(use_by(CODE(LOAD "cmp $3, %%rax" BRANCH)), FP_USE_NONE);
	assert_int_equal(use_by(CODE(LOAD "shr $32, %%rax" BRANCH)), FP_USE_NONE);
	assert_int_equal(use_by(CODE(LOAD "or $4, %%al; test $4, %%al" BRANCH)), FP_USE_NONE);
	assert_int_equal(use_by(CODE(LOAD "and %%esi, %%eax" BRANCH)), FP_USE_NONE);
	assert_int_equal(use_by(CODE(LOAD "test %%esi, %%esi; jne 1f; test %%eax, %%eax" BRANCH)),
			 FP_USE_NONE);
}

#define ABOVE_FIVE LOAD "cmp $5, %%eax; jle 1f; "
#define EFFECT "; incl (%%rdi); 1: ud2"

static void a_branch_that_a_set_test_overrules_is_moot(void **state G_GNUC_UNUSED)
{
	assert_int_equal(use_by(CODE(ABOVE_FIVE "cmp $1, %%esi; je 1f" EFFECT)), FP_USE_NONE);
	assert_int_equal(use_by(CODE(ABOVE_FIVE "cmp $2, %%esi; je 1f" EFFECT)), FP_USE_BRANCH);
	assert_int_equal(use_by(CODE(ABOVE_FIVE "inc %%ecx; cmp $1, %%esi; je 1f" EFFECT)),
			 FP_USE_BRANCH);
	assert_int_equal(use_by(CODE(ABOVE_FIVE "cmp $9, %%eax; jg 1f" EFFECT)), FP_USE_BRANCH);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(decoding_finds_accesses),
		harness_test(a_remembered_description_takes_new_numbers),
		harness_test(irregular_functions_are_refused),
		harness_test(only_what_is_overwritten_is_dead),
		harness_test(checks_are_shared_only_where_that_is_safe),
		harness_test(only_unset_bits_that_matter_decide),
		harness_test(a_branch_that_a_set_test_overrules_is_moot),
	};

	if (!fp_embed_zydis() || !fp_translator_prepare())
		return 1;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
