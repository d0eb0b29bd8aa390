/* seccomp.c - a program's own filter never kills it for a call of ours, nor passes its leak. */
#include "tests/support/harness.h"

#include "lib/arch/x86_64/machine.h"
#include "lib/os/bpf.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define NUMBER(call) G_STRINGIFY(SYS_##call)
#define CAUSE "seccomp filter"
enum { SKIPPED = 77 };

static const struct filter {
	const char *how;
	int clean, leaking; /* the statuses */
	const char *rest;
} filters[] = {
	{ NUMBER(openat), 0, STATUS_FINDINGS, "" },
	{ NUMBER(mincore) "," NUMBER(sysinfo), 0, STATUS_FINDINGS, "" },
	{ NUMBER(getpid) "," NUMBER(gettid) "," NUMBER(futex), 0, STATUS_FINDINGS, "" },
	{ NUMBER(mmap) "," NUMBER(madvise) "," NUMBER(mremap), 0, STATUS_FINDINGS, "" },
	{ NUMBER(mincore) "," NUMBER(madvise) "," NUMBER(sigaltstack), 0, STATUS_FINDINGS,
	  "again" },
	{ "read-only", 0, STATUS_FINDINGS, "" },
	{ NUMBER(openat) "," NUMBER(msync), 0, STATUS_UNCHECKED, "" },
	{ "least", 0, STATUS_UNCHECKED, "" },
	{ NUMBER(rt_sigreturn), STATUS_UNCHECKED, STATUS_UNCHECKED, "" },
};

static const struct run *run_filtered(enum run_mode mode, const char *how, bool bug,
				      const char *rest)
{
	const struct run *run = RUN(.victim = format_text("hosts/filtered %s %s %s", how,
							  bug ? "bug" : "clean", rest),
				    .mode = mode);

	if (run->status == SKIPPED)
		skip();
	assert_string_equal(run->out, "done\n");
	return run;
}

static void check_filter(void **state)
{
	const struct filter *row = *state;

	for (int bug = 0; bug < 2; bug++) {
		int status = bug ? row->leaking : row->clean;
		const struct run *run = run_filtered(RUN_CLI, row->how, bug, row->rest);

		assert_status(run, status);
		if (status == STATUS_UNCHECKED)
			assert_contains(run->err, CAUSE);
		else if (bug)
			assert_stack_at(run, assert_finding(run, "leak"), "alloc", "lose");
	}
}

/* Without the JSON report that the harness would ask for, which the filter may forbid writing. */
static void check_filter_by_preload(void **state)
{
	const struct filter *row = *state;

	for (int bug = 0; bug < 2; bug++) {
		const struct run *run =
			run_shell("LD_PRELOAD=$LIBFENCEPOST $VICTIMS/hosts/filtered %s %s %s",
				  row->how, bug ? "bug" : "clean", row->rest);

		if (run->status == SKIPPED)
			skip();
		assert_status(run, bug ? row->leaking : row->clean);
		assert_string_equal(run->out, "done\n");
		if (run->status)
			assert_contains(run->err, run->status == STATUS_UNCHECKED ? CAUSE : "leak");
	}
}

static void strict_mode_is_survived(void **state)
{
	(void)state;
	assert_status(run_filtered(RUN_CLI, "strict", true, ""), STATUS_UNCHECKED);
}

static void no_random_filter_kills_or_passes_a_leak(void **state)
{
	(void)state;
	for (int seed = 1; seed <= 24; seed++) {
		bool bug = seed % 2;
		const struct run *run = run_filtered(seed % 3 ? RUN_CLI : RUN_PRELOAD,
						     format_text("seed=%d", seed), bug, "");

		if (run->status != STATUS_UNCHECKED)
			assert_status(run, bug ? STATUS_FINDINGS : 0);
	}
}

enum { STEPS = 24, PREFIX = 4 + BPF_MEMWORDS, SUFFIX = 4, LENGTH = PREFIX + STEPS + SUFFIX };
enum { ERRNO_BITS = 0x7f };

static struct sock_filter random_step(GRand *dice, unsigned left)
{
	static const uint16_t operations[] = { BPF_ADD, BPF_SUB, BPF_MUL, BPF_OR,
					       BPF_AND, BPF_XOR, BPF_LSH, BPF_RSH };
	static const uint16_t jumps[] = { BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET };
	static const uint16_t moves[] = { BPF_ST,
					  BPF_STX,
					  BPF_LD | BPF_MEM,
					  BPF_LDX | BPF_MEM,
					  BPF_LD | BPF_IMM,
					  BPF_LDX | BPF_IMM,
					  BPF_MISC | BPF_TAX,
					  BPF_MISC | BPF_TXA,
					  BPF_ALU | BPF_NEG,
					  BPF_LD | BPF_LEN };
	uint32_t pick = g_rand_int(dice), k = g_rand_int(dice) % BPF_MEMWORDS;
	uint16_t source = g_rand_boolean(dice) ? BPF_X : BPF_K;

	switch (g_rand_int_range(dice, 0, 5)) {
	case 0:
		return (struct sock_filter)BPF_STMT(
			BPF_LD | BPF_ABS, offsetof(struct seccomp_data, args) + k % 12 * sizeof(k));
	case 1:
		return (struct sock_filter)BPF_JUMP(BPF_JMP | jumps[pick % G_N_ELEMENTS(jumps)] |
							    source,
						    k, g_rand_int(dice) % MIN(left, 3), 0);
	case 2:
		return (struct sock_filter)BPF_STMT(moves[pick % G_N_ELEMENTS(moves)], k);
	default:
		return (struct sock_filter)BPF_STMT(
			BPF_ALU | operations[pick % G_N_ELEMENTS(operations)] | source, k);
	}
}

/* The filter makes getppid fail with an errno that it computes from the call's arguments. */
static void random_filter(GRand *dice, struct sock_filter code[static LENGTH])
{
	size_t length = 0;

	code[length++] =
		(struct sock_filter)BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr));
	code[length++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_getppid, 1, 0);
	code[length++] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
	code[length++] = (struct sock_filter)BPF_STMT(BPF_MISC | BPF_TAX, 0);
	for (unsigned word = 0; word < BPF_MEMWORDS; word++)
		code[length++] = (struct sock_filter)BPF_STMT(BPF_ST, word);
	for (unsigned left = STEPS; left; left--)
		code[length++] = random_step(dice, left);
	code[length++] = (struct sock_filter)BPF_STMT(BPF_ALU | BPF_AND, ERRNO_BITS >> 1);
	code[length++] = (struct sock_filter)BPF_STMT(BPF_ALU | BPF_ADD, 1);
	code[length++] = (struct sock_filter)BPF_STMT(BPF_ALU | BPF_OR, SECCOMP_RET_ERRNO);
	code[length] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_A, 0);
}

static int ask_kernel(struct sock_filter *code, const struct seccomp_data *call)
{
	int status = 0;
	pid_t child = fork();

	if (child == 0) {
		prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
		if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
			  &(struct sock_fprog){ LENGTH, code }) != 0)
			_exit(SKIPPED);
		syscall(call->nr, call->args[0], call->args[1], call->args[2], call->args[3],
			call->args[4], call->args[5]);
		_exit(errno);
	}
	waitpid(child, &status, 0);
	return WEXITSTATUS(status);
}

static void filters_run_as_in_the_kernel(void **state)
{
	GRand *dice = keep_for_case(g_rand_new_with_seed(1), (GDestroyNotify)g_rand_free);

	(void)state;
	for (int round = 0; round < 300; round++) {
		struct sock_filter code[LENGTH];
		struct seccomp_data call = { .nr = SYS_getppid, .arch = FP_AUDIT_ARCH };

		random_filter(dice, code);
		for (size_t i = 0; i < G_N_ELEMENTS(call.args); i++)
			call.args[i] = (uint64_t)g_rand_int(dice) << 32 | g_rand_int(dice);

		int error = ask_kernel(code, &call);
		if (error == SKIPPED)
			skip();
		assert_int_equal(fp_bpf_run(code, LENGTH, &call), SECCOMP_RET_ERRNO | error);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(strict_mode_is_survived),
		harness_test(no_random_filter_kills_or_passes_a_leak),
		harness_test(filters_run_as_in_the_kernel),
	};

	return RUN_TABLE_ON_BOTH_BACKENDS(filters, check_filter) +
	       RUN_TABLE(filters, check_filter_by_preload) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
