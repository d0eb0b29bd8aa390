/* signals.cc - handlers, cancellation and threads that meet translated code. */
#include "tests/victims/translate/hazard.h"

#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include <utility>

static void handle(int number, void (*handler)(int, siginfo_t *, void *))
{
	struct sigaction action = {};

	action.sa_sigaction = handler;
	action.sa_flags = SA_SIGINFO | SA_NODEFER;
	sigaction(number, &action, nullptr);
}

static greg_t *registers(void *context)
{
	return static_cast<ucontext_t *>(context)->uc_mcontext.gregs;
}

extern "C" {
long probe(const void *address);
extern const char probe_load[], probe_failed[];
}
asm(".text; .p2align 4; probe: .cfi_startproc; mov $7, %esi; stc\n"
    "probe_load: mov (%rdi), %rax; adc %rsi, %rax; ret\n"
    "probe_failed: lea 100(%rsi), %rax; ret; .cfi_endproc\n"
    ".section .data.rel.ro; places: .quad probe_load, probe_failed; .text");
extern "C" const greg_t places[2];

static void skip_load(int /*signal*/, siginfo_t *info, void *context)
{
	void *frames[4];
	bool listed = false;

	for (int count = backtrace(frames, 4); count--;)
		listed |= reinterpret_cast<greg_t>(frames[count]) == places[0];
	printf("%d %d %lld %d %p\n", registers(context)[REG_RIP] == places[0], listed,
	       registers(context)[REG_RSI], static_cast<int>(registers(context)[REG_EFL] & 1),
	       info->si_addr);
	registers(context)[REG_RIP] = places[1];
}

static void fault()
{
	long *block = new long(5);

	handle(SIGSEGV, skip_load);
	printf("%ld\n", probe(block));
	printf("%ld\n", probe(reinterpret_cast<void *>(8)));
	printf("%ld\n", probe(reinterpret_cast<void *>(0xdead000000000000)));
	delete block;
}

struct Noisy {
	long value;
	~Noisy()
	{
		printf("destroyed %ld\n", value);
	}
};

static APART long load_with_cleanup(long *volatile *place, long value)
{
	Noisy noisy{ value };

	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the handler throws. */
	return **place + value;
}

static void throw_from_handler()
{
	long *volatile *place = new long *();

	handle(SIGSEGV, [](int, siginfo_t *, void *) { throw 3; });
	try {
		load_with_cleanup(place, getpid() ? 9 : 0);
	} catch (int number) {
		printf("caught %d\n", number);
	}
	delete place;
}

static volatile bool spinning;

static APART void spin(volatile long *cells)
{
	for (long i = 0;; i++) {
		cells[i % 8] += i;
		spinning = true;
	}
}

static void *spin_until_cancelled(void *cells)
{
	void (*volatile call)(volatile long *) = spin;
	Noisy noisy{ 1 };

	/* NOLINTNEXTLINE(cert-pos47-c): that is the case. */
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, nullptr);
	call(static_cast<long *>(cells));
	return nullptr;
}

static void cancel()
{
	for (int i = 0; i < 10; i++) {
		void *cells = calloc(8, sizeof(long));
		pthread_t thread;

		spinning = false;
		pthread_create(&thread, nullptr, spin_until_cancelled, cells);
		while (!spinning)
			usleep(100);
		pthread_cancel(thread);
		pthread_join(thread, nullptr);
		free(cells);
	}
}

/* The thread holds the only pointer to a block when the process ends. */
static void exit_while_spinning()
{
	pthread_t thread;

	pthread_create(
		&thread, nullptr,
		[](void *) -> void * {
			spin(static_cast<long *>(calloc(8, sizeof(long))));
			return nullptr;
		},
		nullptr);
	pthread_detach(thread);
	while (!spinning)
		usleep(100);
}

/* The load lies within the five bytes after a call. It uses only what setcontext() restores. */
extern "C" long load_after_call(const void *address);
asm(".text; .p2align 4; nothing: ret\n"
    ".p2align 4; load_after_call: .cfi_startproc; push %rbx; call nothing\n"
    "nop; mov (%rdi), %rbx; add 8(%rdi), %rbx; mov %rbx, %rax; pop %rbx; ret; .cfi_endproc");
static long *page;

static void set_saved_context()
{
	page = static_cast<long *>(
		mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	handle(SIGSEGV, [](int, siginfo_t *, void *context) {
		static ucontext_t saved;

		getcontext(&saved);
		memcpy(registers(&saved), registers(context), sizeof(gregset_t));
		mprotect(page, 4096, PROT_READ | PROT_WRITE);
		page[1] = 42;
		setcontext(&saved);
	});
	printf("%ld\n", load_after_call(page));
}

static volatile int steps;

/* NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes it. */
static APART void step_through(volatile long *cell)
{
	asm volatile("lea -128(%%rsp), %%rsp; pushf; orl $0x100, (%%rsp); popf\n"
		     "incq (%0); incq (%0); incq (%0)\n"
		     "pushf; andl $~0x100, (%%rsp); popf; lea 128(%%rsp), %%rsp"
		     :
		     : "r"(cell)
		     : "memory");
}

static void single_step()
{
	long *cell = new long();

	handle(SIGTRAP, [](int, siginfo_t *, void *) { steps = steps + 1; });
	step_through(cell);
	printf("%ld %d\n", *cell, steps >= 5);
	delete cell;
}

template <int N> static APART long one_of_many(const long *cells)
{
	long sum = cells[N % 8];

	if constexpr (N % 4 != 0)
		sum += one_of_many<N - 1>(cells) * cells[1];
	return sum + cells[(sum + N) & 7];
}

template <int... N>
static long all_of(const long *cells, std::integer_sequence<int, N...> /*indexes*/)
{
	return (one_of_many<N>(cells) + ...);
}

static long *shared;
static pthread_barrier_t gate;
enum { THREADS = 12 };

static long run_all()
{
	return all_of(shared, std::make_integer_sequence<int, 240>());
}

static void *join_crowd(void * /*unused*/)
{
	pthread_barrier_wait(&gate);
	return reinterpret_cast<void *>(run_all());
}

/* Threads, their handlers and forked children all enter the same functions for the first time. */
static bool crowd_agrees()
{
	struct itimerval timer = { { 0, 300 }, { 0, 300 } };
	pthread_t threads[THREADS];
	bool agreed = true;
	int status;

	pthread_barrier_init(&gate, nullptr, THREADS + 1);
	for (pthread_t &thread : threads)
		pthread_create(&thread, nullptr, join_crowd, nullptr);
	signal(SIGALRM, [](int) { run_all(); });
	setitimer(ITIMER_REAL, &timer, nullptr);
	pthread_barrier_wait(&gate);
	for (int i = 0; i < 3; i++)
		if (fork() == 0)
			_exit(run_all() != 1200);
	for (pthread_t thread : threads) {
		void *result;

		pthread_join(thread, &result);
		agreed &= reinterpret_cast<long>(result) == run_all();
	}
	while (wait(&status) > 0)
		agreed &= status == 0;
	return agreed;
}

static void crowd()
{
	shared = new long[8]{ 1, 1, 1, 1, 1, 1, 1, 1 };
	for (int i = 0, status; i < 8; i++) {
		if (fork() == 0)
			_exit(!crowd_agrees());
		wait(&status);
		printf("%d\n", status);
	}
	delete[] shared;
}

static ucontext_t home, away;

static void tiny_stack()
{
	enum { PAGE = 4096, STACK = 2048 };
	char *pages = static_cast<char *>(mmap(nullptr, 2 * PAGE, PROT_READ | PROT_WRITE,
					       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	static long result;

	mprotect(pages, PAGE, PROT_NONE);
	shared = new long[8];
	getcontext(&away);
	away.uc_stack = { pages + PAGE, 0, STACK };
	away.uc_link = &home;
	makecontext(
		&away,
		[] {
			for (int i = 0; i < 8; i++)
				shared[i] = 1;
			result = run_all();
		},
		0);
	swapcontext(&home, &away);
	printf("%ld\n", result);
	delete[] shared;
}

int main(int argc, char **argv)
{
	static const hazard hazards[] = {
		{ "fault", fault },
		{ "throw", throw_from_handler },
		{ "cancel", cancel },
		{ "exit", exit_while_spinning },
		{ "setcontext", set_saved_context },
		{ "step", single_step },
		{ "crowd", crowd },
		{ "tiny-stack", tiny_stack },
	};

	return run_hazard(hazards, sizeof(hazards) / sizeof(*hazards), argc, argv);
}
