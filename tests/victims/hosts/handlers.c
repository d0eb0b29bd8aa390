/* Signal handlers that interrupt the allocator, and use it or end the process. Each bug is a leak.
 */
// NOLINTBEGIN(clang-analyzer-unix.Malloc,bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp)
#include "tests/victims/calls/cases.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

enum { TICKS = 300, PERIOD_US = 200 };

static volatile sig_atomic_t ticks;
static void *kept;
static sigjmp_buf back;

static void lose(void)
{
	for (int i = 0; i < 10; i++) {
		void *volatile block = malloc(24); /* @lose */

		if (!bug)
			free(block);
		block = NULL;
	}
}

static void set_timer(long first, long period)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, period }, { 0, first } }, NULL);
}

/* Nearly all of its time is spent in the allocator, on the fast path and on every other. */
static void churn(void)
{
	for (size_t i = 0; ticks < TICKS; i++) {
		size_t size = i % 64 ? 40 : 100000;
		char *volatile block = malloc(size);

		block[0] = 'a';
		block = realloc(block, size + 1);
		CHECK(block[0] == 'a');
		free(block);
	}
	set_timer(0, 0);
}

static void churn_until(void (*handler)(int))
{
	lose();
	signal(SIGALRM, handler);
	set_timer(20000, 0);
	for (;;)
		free(malloc(100000));
}

static void release(void)
{
	free(kept);
	puts("done");
}

static void call_exit(int number)
{
	(void)number;
	exit(0);
}

static void exits(void)
{
	kept = malloc(100000);
	atexit(release);
	churn_until(call_exit);
}

static void call_exit_at_once(int number)
{
	(void)number;
	puts("done");
	_exit(0);
}

static void exits_at_once(void)
{
	churn_until(call_exit_at_once);
}

static void allocate(int number)
{
	(void)number;
	free(kept);
	kept = memset(malloc(40), 'b', 40);
	free(malloc(100000));
	ticks++;
}

/* glibc's own allocator would not survive this. */
static void allocates(void)
{
	signal(SIGALRM, allocate);
	set_timer(PERIOD_US, PERIOD_US);
	churn();
	lose();
}

static void jump(int number)
{
	(void)number;
	ticks++;
	siglongjmp(back, 1);
}

/* The request fails, so that no block is lost to the jump. */
static void jumps(void)
{
	signal(SIGALRM, jump);
	sigsetjmp(back, 1);
	if (ticks < TICKS) {
		set_timer(PERIOD_US, 0);
		for (;;)
			CHECK(!malloc((size_t)1 << 50));
	}
	lose();
}

static void count_once(int number, siginfo_t *info, void *context)
{
	struct sigaction now;
	sigset_t blocked;

	sigaction(number, NULL, &now);
	sigprocmask(SIG_BLOCK, NULL, &blocked);
	CHECK(now.sa_handler == SIG_DFL && info->si_signo == number && info->si_code == SI_KERNEL);
	CHECK(context && sigismember(&blocked, SIGUSR1) && !sigismember(&blocked, number));
	ticks++;
}

/* A signal that has had to wait arrives once, as it would have. */
static void keeps_flags(void)
{
	const unsigned flags = SA_SIGINFO | SA_RESETHAND | SA_NODEFER;
	struct sigaction action = { .sa_sigaction = count_once, .sa_flags = (int)flags }, shown;

	sigaddset(&action.sa_mask, SIGUSR1);
	sigaddset(&action.sa_mask, SIGSEGV);
	for (int round = 0; round < TICKS; round++) {
		sigaction(SIGALRM, &action, NULL);
		sigaction(SIGALRM, NULL, &shown);
		CHECK(shown.sa_sigaction == count_once && (shown.sa_flags & flags) == flags);
		CHECK(sigismember(&shown.sa_mask, SIGSEGV));
		set_timer(PERIOD_US, 0);
		while (ticks == round)
			free(malloc(100000));
		CHECK(ticks == round + 1);
	}
	lose();
}

MAIN(CASE(exits), CASE(exits_at_once), CASE(allocates), CASE(jumps), CASE(keeps_flags))
// NOLINTEND(clang-analyzer-unix.Malloc,bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp)
