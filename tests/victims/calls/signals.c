/* Programs with their own ideas about signals. Most end with touch(), which with "bug" shows that
 * guard pages still work. */
// NOLINTBEGIN(bugprone-signal-handler)
// NOLINTBEGIN(cert-sig30-c)
// NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork)
// NOLINTBEGIN(clang-analyzer-unix.Vfork)
// NOLINTBEGIN(clang-diagnostic-deprecated-declarations)
#include "cases.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

static char *page;
static volatile int calls;
static sigjmp_buf recovery;

static void touch(void)
{
	volatile char *block = malloc(32);

	block[bug ? 32 : 31]; /* @touch */
	free((char *)block);
}

static int is_blocked(int number)
{
	sigset_t mask;

	sigprocmask(SIG_BLOCK, NULL, &mask);
	return sigismember(&mask, number);
}

static void change_mask(int how, int number)
{
	sigset_t set;

	sigemptyset(&set);
	number ? sigaddset(&set, number) : sigfillset(&set);
	pthread_sigmask(how, &set, NULL);
}

static void handle(int number, void *handler, int flags, int also_blocked)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };

	also_blocked ? sigaddset(&action.sa_mask, also_blocked) : sigfillset(&action.sa_mask);
	sigaction(number, &action, NULL);
}

static struct sigaction action_of(int number)
{
	struct sigaction action;

	sigaction(number, NULL, &action);
	return action;
}

static void fault(void)
{
	page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	*(volatile char *)page = 1; /* @fault */
}

static void unprotect(int number)
{
	(void)number;
	calls++;
	mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

static void inspect(int number, siginfo_t *info, void *context)
{
	stack_t stack;

	(void)context;
	sigaltstack(NULL, &stack);
	printf("signal %d, code %d, at page %d, errno %d, blocked %d%d%d, stack %d\n", number,
	       info->si_code, info->si_addr == page, errno, is_blocked(SIGSEGV),
	       is_blocked(SIGUSR1), is_blocked(SIGUSR2), stack.ss_flags);
	touch();
	unprotect(number);
}

static void flags(void)
{
	static const int all[] = { 0, SA_NODEFER, SA_ONSTACK, SA_ONSTACK | SA_RESETHAND };
	size_t size = sysconf(_SC_MINSIGSTKSZ) + 16384;
	static char *stack;

	sigaltstack(&(stack_t){ stack = malloc(size), 0, size }, NULL);
	for (int i = 0; i < 4; i++) {
		handle(SIGSEGV, inspect, SA_SIGINFO | all[i], SIGUSR1);
		CHECK(action_of(SIGSEGV).sa_sigaction == inspect);
		CHECK((action_of(SIGSEGV).sa_flags & (SA_NODEFER | SA_ONSTACK | SA_RESETHAND)) ==
		      all[i]);
		errno = i;
		fault();
		CHECK(!is_blocked(SIGSEGV) && !is_blocked(SIGUSR1));
	}
	CHECK(calls == 4 && action_of(SIGSEGV).sa_handler == SIG_DFL);
}

/* Room for the kernel's frame and little else, above a page that would show an overflow. */
static void tiny_stack(void)
{
	size_t size = sysconf(_SC_MINSIGSTKSZ) + 1024;
	char *base =
		mmap(NULL, 4096 + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	mprotect(base, 4096, PROT_NONE);
	CHECK(sigaltstack(&(stack_t){ base + 4096, 0, size }, NULL) == 0);
	handle(SIGSEGV, unprotect, SA_ONSTACK, 0);
	touch();
	fault();
	CHECK(calls == 1);
}

static void expect_alternate_stack(int number)
{
	stack_t stack;

	calls += number == SIGUSR1 && syscall(SYS_sigaltstack, NULL, &stack) == 0 &&
		 (stack.ss_flags & SS_ONSTACK);
}

/* As Go's runtime does, past libc. */
static void adopted_stack(void)
{
	static char own[65536];
	stack_t found;

	syscall(SYS_sigaltstack, NULL, &found);
	if (found.ss_flags & SS_DISABLE)
		syscall(SYS_sigaltstack, &(stack_t){ own, 0, sizeof(own) }, NULL);
	sigaction(
		SIGUSR1,
		&(struct sigaction){ .sa_handler = expect_alternate_stack, .sa_flags = SA_ONSTACK },
		NULL);
	raise(SIGUSR1);
	CHECK(calls == 1);
	touch();
}

static void aliases(void)
{
	extern sighandler_t bsd_signal(int, sighandler_t);
	sighandler_t (*setters[])(int, sighandler_t) = { signal, bsd_signal, ssignal, sysv_signal,
							 sigset };

	for (int i = 0; i < 5; i++) {
		CHECK(setters[i](SIGSEGV, unprotect) == SIG_DFL);
		CHECK(setters[i](SIGSEGV, unprotect) == unprotect);
		touch();
		fault();
		printf("%d %d\n", calls, setters[i](SIGSEGV, SIG_DFL) == SIG_DFL);
	}
	CHECK(signal(SIGKILL, unprotect) == SIG_ERR && signal(-1, SIG_DFL) == SIG_ERR);
}

static void defaults(void)
{
	stack_t stack;

	for (int number = 1; number < 32; number++)
		printf("%d",
		       action_of(number).sa_handler == SIG_DFL && !action_of(number).sa_flags);
	sigaltstack(NULL, &stack);
	CHECK(stack.ss_flags == SS_DISABLE);
	touch();
}

static void jump(int number)
{
	(void)number;
	siglongjmp(recovery, 1);
}

static void jumps(void)
{
	for (int i = 0; i < 4; i++) {
		handle(SIGSEGV, jump, 0, i % 2 ? SIGSEGV : 0);
		if (!sigsetjmp(recovery, 1))
			fault();
		CHECK(!is_blocked(SIGSEGV));
	}
	touch();
}

static void block_everything(int number)
{
	(void)number;
	change_mask(SIG_BLOCK, 0);
}

/* Returning from a handler undoes its changes to the mask. */
static void restored(void)
{
	signal(SIGUSR1, block_everything);
	signal(SIGSEGV, unprotect);
	raise(SIGUSR1);
	fault();
	CHECK(!is_blocked(SIGSEGV));
	touch();
}

static void *expect_blocked(void *unused)
{
	(void)unused;
	CHECK(is_blocked(SIGSEGV) && is_blocked(SIGBUS) && is_blocked(SIGUSR1));
	touch();
	return &page;
}

static void blocked(void)
{
	change_mask(SIG_BLOCK, 0);
	expect_blocked(NULL);
	change_mask(SIG_UNBLOCK, SIGSEGV);
	CHECK(!is_blocked(SIGSEGV) && is_blocked(SIGBUS));
	change_mask(SIG_SETMASK, SIGSEGV);
	CHECK(is_blocked(SIGSEGV) && !is_blocked(SIGBUS));
	CHECK(sigprocmask(-1, &(sigset_t){ 0 }, NULL) == -1 && errno == EINVAL);
}

static int expect_blocked_c11(void *argument)
{
	return expect_blocked(argument) ? -7 : 0;
}

static void c11_threads(void)
{
	thrd_t thread;
	int result;

	change_mask(SIG_BLOCK, 0);
	thrd_create(&thread, expect_blocked_c11, NULL);
	thrd_join(thread, &result);
	CHECK(result == -7);
}

static void threads(void)
{
	pthread_attr_t attributes;
	pthread_t thread;
	sigset_t all;
	void *result;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setsigmask_np(&attributes, &all);
	pthread_create(&thread, &attributes, expect_blocked, NULL);
	pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
	change_mask(SIG_BLOCK, 0);
	pthread_create(&thread, NULL, expect_blocked, NULL);
	pthread_join(thread, &result);
	CHECK(result == &page);
}

static void *unblock_unseen(void *unused)
{
	syscall(SYS_rt_sigprocmask, SIG_SETMASK, &(long){ 0 }, NULL, sizeof(long));
	fault();
	touch();
	return unused;
}

/* As Go's runtime starts a thread. */
static void raw_unblock(void)
{
	pthread_t thread;

	handle(SIGSEGV, unprotect, 0, 0);
	change_mask(SIG_BLOCK, 0);
	pthread_create(&thread, NULL, unblock_unseen, NULL);
	pthread_join(thread, NULL);
	CHECK(calls == 1);
}

static void on_timer(union sigval done)
{
	touch();
	sem_post(done.sival_ptr);
}

static void timer(void)
{
	static sem_t done;
	timer_t id;

	sem_init(&done, 0, 0);
	timer_create(CLOCK_MONOTONIC,
		     &(struct sigevent){ .sigev_notify = SIGEV_THREAD,
					 .sigev_notify_function = on_timer,
					 .sigev_value.sival_ptr = &done },
		     &id);
	timer_settime(id, 0, &(struct itimerspec){ .it_value.tv_nsec = 1 }, NULL);
	sem_wait(&done);
	timer_delete(id);
}

static void masked_handler(void)
{
	sigset_t all_but;

	handle(SIGUSR1, touch, 0, 0);
	struct sigaction action = action_of(SIGUSR1);
	CHECK(sigismember(&action.sa_mask, SIGSEGV));
	change_mask(SIG_BLOCK, SIGUSR1);
	sigfillset(&all_but);
	sigdelset(&all_but, SIGUSR1);
	raise(SIGUSR1);
	sigsuspend(&all_but);
	raise(SIGUSR1);
	ppoll(NULL, 0, NULL, &all_but);
}

static void pending(void)
{
	sigset_t set;

	signal(SIGSEGV, unprotect);
	change_mask(SIG_BLOCK, SIGSEGV);
	raise(SIGSEGV);
	sigpending(&set);
	CHECK(calls == 0 && sigismember(&set, SIGSEGV) && is_blocked(SIGSEGV));
	change_mask(SIG_UNBLOCK, SIGSEGV);
	CHECK(calls == 1 && !is_blocked(SIGSEGV));
	signal(SIGSEGV, SIG_IGN);
	kill(getpid(), SIGSEGV);
	touch();
}

static void inherited(void)
{
	CHECK(is_blocked(SIGSEGV) && !is_blocked(SIGBUS));
	CHECK(action_of(SIGBUS).sa_handler == SIG_IGN && action_of(SIGINT).sa_handler == SIG_IGN);
	touch();
}

static void execs(void)
{
	change_mask(SIG_BLOCK, SIGSEGV);
	signal(SIGBUS, SIG_IGN);
	signal(SIGINT, SIG_IGN);
	execl("/proc/self/exe", "signals", "inherited", bug ? "bug" : NULL, NULL);
}

/* The child shares our memory, but not our actions. */
static void vforks(void)
{
	signal(SIGSEGV, unprotect);
	if (vfork() == 0) {
		handle(SIGSEGV, SIG_DFL, 0, 0);
		_exit(0);
	}
	wait(NULL);
	fault();
	touch();
}

static void crash(void)
{
	fault();
}

static void crash_blocked(void)
{
	signal(SIGSEGV, unprotect);
	change_mask(SIG_BLOCK, SIGSEGV);
	fault();
}

static void crash_in_handler(void)
{
	signal(SIGSEGV, (sighandler_t)fault);
	fault();
}

/* On one line, since any of its instructions may be the one. */
/* clang-format off */
static void recurse(void) { recurse(); } /* @recurse */
/* clang-format on */

static void divide(void)
{
	calls = 100 / calls; /* @divide */
}

static void trap(void)
{
	__builtin_trap(); /* @trap */
}

static void aborts(void)
{
	page = malloc(5);
	page[bug ? 5 : 4] = 0;
	abort();
}

static void lose(void)
{
	char scrub[4096];

	page = malloc(100); /* @lose */
	if (bug)
		page = NULL;
	free(malloc(1));
	memset(scrub, 0, sizeof(scrub));
}

static void terminated(void)
{
	lose();
	kill(getpid(), SIGTERM);
	pause();
}

static void die_by_default(int number)
{
	signal(number, SIG_DFL);
	raise(number);
}

static void interrupted(void)
{
	lose();
	signal(SIGINT, die_by_default);
	raise(SIGINT);
}

MAIN(CASE(flags), CASE(tiny_stack), CASE(adopted_stack), CASE(aliases), CASE(defaults), CASE(jumps),
     CASE(restored), CASE(blocked), CASE(threads), CASE(raw_unblock), CASE(c11_threads),
     CASE(timer), CASE(masked_handler), CASE(pending), CASE(inherited), CASE(execs), CASE(vforks),
     CASE(crash), CASE(crash_blocked), CASE(crash_in_handler), CASE(recurse), CASE(divide),
     CASE(trap), CASE(aborts), CASE(terminated), CASE(interrupted))
// NOLINTEND(clang-diagnostic-deprecated-declarations)
// NOLINTEND(clang-analyzer-unix.Vfork)
// NOLINTEND(clang-analyzer-security.insecureAPI.vfork)
// NOLINTEND(cert-sig30-c)
// NOLINTEND(bugprone-signal-handler)
