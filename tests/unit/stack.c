/* Stacks through every kind of frame, against libunwind's own unwinding. */
#define UNW_LOCAL_ONLY
#include "lib/stack/stack.h"
#include "lib/arch/x86_64/page.h"
#include "lib/arch/x86_64/peek.h"
#include "lib/options/options.h"
#include "tests/support/harness.h"
#include "tests/unit/paths.h"

#include <libunwind.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum { STACK_SIZE = 256 * 1024 };

static atomic_uint compared, different;

/* It only counts, since it runs in signal handlers and on other stacks. */
FP_NOINLINE static void compare(void)
{
	struct fp_frame ours[FP_MAX_FRAMES];
	void *theirs[FP_MAX_FRAMES + 1]; /* the first is this function */

	last = fp_stack_capture(FP_CALLER());

	size_t count = fp_stack_frames(last, ours, FP_COUNT(ours));
	bool same = (size_t)unw_backtrace(theirs, (int)fp_options.frames + 1) == count + 1;
	for (size_t i = 0; same && i < count; i++)
		same = (uintptr_t)theirs[i + 1] - ours[i].pc <= 1; /* 0 if it was interrupted */
	compared++;
	different += !same;
}

static void *follow_random_paths(void *unused)
{
	enum { SEED = 1, PATHS = 300 };
	GRand *random = g_rand_new_with_seed(SEED);

	for (unsigned i = 0; i < PATHS * ROUNDS; i++)
		descend((uint64_t)g_rand_int_range(random, 0, PATHS) * 0x9e3779b9U);
	g_rand_free(random);
	return unused;
}

static int start_counting(void **state)
{
	(void)state;
	compared = different = 0;
	leaf = compare;
	prepare_signal_frames(0);
	return 0;
}

static void assert_agreement(void)
{
	assert_true(compared >= ROUNDS);
	assert_int_equal(different, 0);
}

static void mixed_frames(void **state)
{
	(void)state;
	follow_random_paths(NULL);
	assert_agreement();
}

static void *follow_and_end(void *unused)
{
	follow_random_paths(unused);
	fp_stack_thread_exit();
	compare();
	return unused;
}

static void threads_at_once(void **state)
{
	pthread_t threads[4];

	(void)state;
	signal(SIGUSR1, SIG_IGN); /* its handler serves one thread */
	for (size_t i = 0; i < FP_COUNT(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, follow_and_end, NULL), 0);
	for (size_t i = 0; i < FP_COUNT(threads); i++)
		pthread_join(threads[i], NULL);
	assert_agreement();
}

static void alternate_signal_stack(void **state)
{
	static char space[STACK_SIZE];

	(void)state;
	sigaltstack(&(stack_t){ .ss_sp = space, .ss_size = sizeof(space) }, NULL);
	prepare_signal_frames(SA_ONSTACK);
	follow_random_paths(NULL);
	sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL);
	assert_agreement();
}

FP_NOINLINE static void huge_frame(void **state)
{
	char space[FP_MIB];

	(void)state;
	USE(space);
	for (int i = 0; i < ROUNDS; i++)
		compare();
	assert_agreement();
}

static void run_coroutine(void)
{
	for (volatile int i = 0; i < ROUNDS; i++)
		descend(ALIGNED_ALLOCA);
}

static void coroutine(void **state)
{
	static char space[STACK_SIZE];
	ucontext_t home;
	ucontext_t away;

	(void)state;
	getcontext(&away);
	away.uc_stack = (stack_t){ .ss_sp = space, .ss_size = sizeof(space) };
	away.uc_link = &home;
	makecontext(&away, run_coroutine, 0);
	leaf = capture;
	swapcontext(&home, &away);
	/* descend, over_aligned_with_alloca, descend, run_coroutine, and libc's start of a context
	 */
	assert_int_equal(depth_of(last), 5);
}

/* Each calls its argument. The first is based on rbx, like ld.so's trampolines. */
void call_from_base_register(void (*function)(void));
void call_without_unwind_entry(void (*function)(void));
extern const char end_of_call_without_unwind_entry[];
__asm__(".pushsection .text\n"
	"call_from_base_register: .cfi_startproc\n"
	"push %rbx; .cfi_adjust_cfa_offset 8; .cfi_offset rbx, -16\n"
	"mov %rsp, %rbx; .cfi_def_cfa_register rbx\n"
	"and $-64, %rsp; call *%rdi\n"
	"mov %rbx, %rsp; .cfi_def_cfa_register rsp\n"
	"pop %rbx; .cfi_adjust_cfa_offset -8\n"
	"ret; .cfi_endproc\n"
	"call_without_unwind_entry:\n"
	"push %rax; call *%rdi; pop %rax; ret\n"
	"end_of_call_without_unwind_entry:\n"
	".popsection");

static void compare_with_rbx_saved(void)
{
	compare();
	__asm__ volatile("" ::: "rbx");
}

static void base_register(void **state)
{
	(void)state;
	for (int i = 0; i < ROUNDS; i++)
		call_from_base_register(compare_with_rbx_saved);
	assert_agreement();
}

static void no_unwind_entry(void **state)
{
	(void)state;
	call_without_unwind_entry(capture);
	assert_int_equal(depth_of(last), 1);
	assert_int_equal(fp_stack_caller(last), fp_module_at((uintptr_t)capture));
}

static void generated_code(void **state)
{
	const char *start = (const char *)call_without_unwind_entry;
	void *code =
		mmap(NULL, FP_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	(void)state;
	memcpy(code, start, (size_t)(end_of_call_without_unwind_entry - start));
	if (mprotect(code, FP_PAGE, PROT_READ | PROT_EXEC) != 0)
		skip();
	((__typeof__(call_without_unwind_entry) *)code)(capture);
	munmap(code, FP_PAGE);
	assert_int_equal(depth_of(last), 1);
	assert_int_equal(fp_stack_caller(last), 0);
}

static void recover(int signal_number, siginfo_t *info, void *context)
{
	(void)signal_number, (void)info;
	if (!fp_peek_recover(context))
		abort();
}

/* A page of real return addresses, pointers to itself and rubbish, before a missing page. */
static void smashed_stacks(void **state)
{
	enum { WORDS = FP_PAGE / FP_WORD, SEED = 2, TRIALS = 300 };
	struct sigaction action = { .sa_sigaction = recover, .sa_flags = SA_SIGINFO };
	struct fp_frame real[FP_MAX_FRAMES];
	uintptr_t *page = mmap(NULL, 2 * FP_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	GRand *random = g_rand_new_with_seed(SEED);

	(void)state;
	mprotect(page, FP_PAGE, PROT_READ | PROT_WRITE);
	sigaction(SIGSEGV, &action, NULL);
	sigaction(SIGBUS, &action, NULL);
	leaf = capture;
	descend(PATH(ALLOCA, ALIGNED_ALLOCA, SIGNAL));

	int count = (int)fp_stack_frames(last, real, FP_COUNT(real));
	for (int trial = 0; trial < TRIALS; trial++) {
		for (size_t i = 0; i < WORDS; i++) {
			uintptr_t code = real[g_rand_int_range(random, 0, count)].pc + 1;
			uintptr_t choices[] = { code, code, code,
						(uintptr_t)&page[g_rand_int(random) % WORDS],
						(uintptr_t)g_rand_int(random) << (trial % 33) };

			page[i] = choices[g_rand_int(random) % FP_COUNT(choices)];
		}

		struct fp_caller caller = { "smashed", real[trial % count].pc + 1,
					    (uintptr_t)&page[WORDS - 1 - trial], page[0] };
		fp_stack_id id = fp_stack_capture(&caller);
		assert_in_range(depth_of(id), 1, fp_options.frames);
		assert_int_equal(fp_stack_capture(&caller), id);
		assert_int_equal(fp_stack_capture(&caller), id);
	}
	g_rand_free(random);
	munmap(page, 2 * FP_PAGE);
}

static uintptr_t outer_frame;

static void seek_outer_frame(const ucontext_t *context)
{
	struct fp_frame frames[FP_MAX_FRAMES];
	size_t count = fp_stack_frames(fp_stack_capture_context(context), frames, FP_COUNT(frames));
	bool found = false;

	for (size_t i = 1; i < count; i++)
		found |= frames[i].pc + 1 == outer_frame;
	compared++;
	different += !found || frames[0].pc != fp_context_register(context, FP_REG_PC);
}

static volatile bool stepping;

static void on_step(int signal_number, siginfo_t *info, void *context)
{
	enum { TRAP_FLAG = 0x100 };
	greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];

	(void)signal_number, (void)info;
	seek_outer_frame(context);
	*flags = stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
}

static void call_libc(void)
{
	USE(getppid());
}

/* Prologues, epilogues, the PLT and lazy binding each have their own rules. */
FP_NOINLINE static void interrupted_at_every_instruction(void **state)
{
	(void)state;
	sigaction(SIGTRAP, &(struct sigaction){ .sa_sigaction = on_step, .sa_flags = SA_SIGINFO },
		  NULL);
	outer_frame = (uintptr_t)__builtin_return_address(0);
	leaf = call_libc;
	stepping = true;
	USE(raise(SIGTRAP));
	descend(PATH(ALLOCA, ALIGNED, PLAIN));
	stepping = false;
	if (compared < ROUNDS)
		skip(); /* an emulator without single steps */
	assert_agreement();
}

static sigjmp_buf after_crash;

static void on_crash(int signal_number, siginfo_t *info, void *context)
{
	(void)signal_number, (void)info;
	seek_outer_frame(context);
	siglongjmp(after_crash, 1);
}

FP_NOINLINE static void call_through_null(void **state)
{
	(void)state;
	sigaction(SIGSEGV, &(struct sigaction){ .sa_sigaction = on_crash, .sa_flags = SA_SIGINFO },
		  NULL);
	outer_frame = (uintptr_t)__builtin_return_address(0);
	leaf = NULL;
	if (!sigsetjmp(after_crash, true))
		descend(LEAF);
	assert_int_equal(compared, 1);
	assert_int_equal(different, 0);
}

static bool find_frame(const struct fp_unwound *frame, void *data)
{
	struct fp_unwound *wanted = data;

	if (frame->pc == wanted->pc)
		*wanted = *frame;
	return frame->pc != wanted->pc;
}

static struct fp_unwound unwound;

static void unwind_under_lock(void)
{
	fp_stack_lock();
	fp_stack_unwind(NULL, find_frame, &unwound);
	fp_stack_unlock();
}

FP_NOINLINE static void unwind_to_caller(void)
{
	const struct fp_caller *caller = FP_CALLER();

	unwound = (struct fp_unwound){ .pc = caller->pc };
	leaf = unwind_under_lock;
	descend(PATH(ALLOCA, ALIGNED_ALLOCA, SIGNAL));
	assert_int_equal(unwound.sp, caller->sp);
	assert_int_equal(unwound.saved[FP_SAVED_FRAME], caller->bp);
}

static void registers_are_recovered(void **state)
{
	unwind_to_caller();
	USE(state);
}

int main(void)
{
#define TEST(function) cmocka_unit_test_setup(function, start_counting)
	const struct CMUnitTest tests[] = {
		TEST(mixed_frames),
		TEST(threads_at_once),
		TEST(alternate_signal_stack),
		TEST(huge_frame),
		TEST(coroutine),
		TEST(base_register),
		TEST(no_unwind_entry),
		TEST(generated_code),
		TEST(smashed_stacks),
		TEST(interrupted_at_every_instruction),
		TEST(call_through_null),
		TEST(registers_are_recovered),
	};

	/* libunwind probes unwritten stack, and the smashed stacks are read on purpose. */
	if (under_valgrind())
		cmocka_set_skip_filter("*");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
