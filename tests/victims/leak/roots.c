/* usage: roots CASE keep|lose. Each case has its only pointer to a block in one kind of root; with
 * "lose" that pointer is overwritten, or its place dies. */
// NOLINTBEGIN(bugprone-signal-handler)
// NOLINTBEGIN(cert-sig30-c)
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include "cases.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE = 4096, STACK_SIZE = 128 * 1024, NOBODY = 65534, SKIPPED = 77 };

static bool keep;
static sem_t ready;

static NOINLINE void store(void *volatile *place)
{
	*place = malloc(123); /* @block */
	if (!keep)
		*place = NULL;
}

/* Leaves no copy in a scratch register or in the frames below. */
static NOINLINE void wipe(void)
{
	volatile char below[8 * PAGE];

	for (size_t i = 0; i < sizeof(below); i++)
		below[i] = 0;
	__asm__ volatile(".irp n, 0,1,2,3,4,5,6,7; pxor %%xmm\\n, %%xmm\\n; .endr"
			 :
			 : "a"(0L), "c"(0L), "d"(0L), "S"(0L), "D"(0L));
	__asm__ volatile(
		"xor %%r8d, %%r8d; xor %%r9d, %%r9d; xor %%r10d, %%r10d; xor %%r11d, %%r11d"
		:
		:
		: "r8", "r9", "r10", "r11");
}

static void hold(void *volatile *place)
{
	store(place);
	wipe();
}

static void *map(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (pages == MAP_FAILED)
		exit(SKIPPED);
	return pages;
}

static pthread_t start(void *(*routine)(void *), void *argument)
{
	pthread_t thread;

	require(pthread_create(&thread, NULL, routine, argument) == 0);
	return thread;
}

static void start_and_await(void *(*routine)(void *))
{
	start(routine, NULL);
	sem_wait(&ready);
}

/* A wait that the scan cut short would be a change of behaviour. */
static void *rest(void)
{
	sem_post(&ready);
	pause();
	abort();
}

static void *volatile global;
static __thread void *volatile local;

static void in_global(void)
{
	hold(&global);
}

static void in_tls(void)
{
	hold(&local);
}

static void in_key(void)
{
	pthread_key_t key;

	/* Later keys live in blocks of their own. */
	for (int i = 0; i < 40; i++)
		pthread_key_create(&key, NULL);
	hold(&global);
	pthread_setspecific(key, global);
	global = NULL;
}

static void in_frame(void)
{
	void *volatile slot;

	hold(&slot);
	exit(0);
}

static void in_frame_at_exit(void)
{
	void *volatile slot;

	hold(&slot);
	_exit(0);
}

static void in_frame_at_exit_group(void)
{
	void *volatile slot;

	hold(&slot);
	syscall(SYS_exit_group, 0);
}

static void in_callers_register(void)
{
	hold(&global);
	__asm__ volatile("xor %%ebx, %%ebx; xchg %%rbx, %0; xor %%edi, %%edi; and $-16, %%rsp;"
			 "call exit@PLT"
			 : "+m"(global)
			 :
			 : "rbx");
}

/* The bottom of a large frame lies beyond whatever exit() overwrites. */
static void in_dead_frame(void)
{
	void *volatile slots[8 * PAGE];
	bool live = keep;

	keep = true;
	store(&slots[0]);
	if (live)
		exit(0);
}

/* Large enough for the scan to ask which of its pages were copied. */
static void in_private_file(void)
{
	size_t size = (size_t)16384 * PAGE;
	int file = memfd_create("sparse", 0);

	require(ftruncate(file, (off_t)size) == 0);
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
	require(pages != MAP_FAILED);
	hold((void *volatile *)(pages + size / 2));
}

static void quit(int number)
{
	(void)number;
	exit(0);
}

static void in_interrupted_register(void)
{
	long pid = getpid();

	signal(SIGUSR1, quit);
	hold(&global);
	__asm__ volatile("xor %%edx, %%edx; xchg %%rdx, %0; syscall"
			 : "+m"(global)
			 : "a"((long)SYS_kill), "D"(pid), "S"((long)SIGUSR1)
			 : "rcx", "rdx", "r11");
	abort();
}

static pid_t sleeper;

/* The frame of our read() lies over copies of the pointer, and has saved the register. */
static void *wait_in_read(void *ends)
{
	static char byte;
	int lose = !keep;

	keep = true;
	sleeper = gettid();
	read(*(int *)ends, &byte, 0);
	hold(&global);
	sem_post(&ready);
	__asm__ volatile("and $-16, %%rsp; xor %%ebx, %%ebx; xchg %%rbx, %0; mov $-256, %%rcx;"
			 "1: mov %%rbx, -8(%%rsp, %%rcx); add $8, %%rcx; jnz 1b;"
			 "test %1, %1; cmovnz %%rcx, %%rbx; mov $1, %%edx; call read@PLT"
			 : "+m"(global)
			 : "a"(lose), "D"(*(int *)ends), "S"(&byte)
			 : "rbx", "rcx", "rdx", "memory");
	abort();
}

static bool is_asleep(pid_t thread)
{
	char path[64], state = 0;

	snprintf(path, sizeof(path), "/proc/self/task/%d/stat", thread);
	FILE *file = fopen(path, "r");
	if (!file)
		exit(SKIPPED);
	require(fscanf(file, "%*d %*s %c", &state) == 1);
	fclose(file);
	return state == 'S';
}

static void start_sleeper(void *(*routine)(void *), void *argument)
{
	start(routine, argument);
	sem_wait(&ready);
	while (!is_asleep(sleeper))
		usleep(1000);
}

static void in_register_over_entry(void)
{
	static int ends[2];

	require(pipe(ends) == 0);
	start_sleeper(wait_in_read, ends);
}

static void *wait_directly(void *through_libc)
{
	void *volatile slot;

	sleeper = gettid();
	hold(&slot);
	sem_post(&ready);
	wipe();
	if (through_libc)
		syscall(SYS_nanosleep, &(struct timespec){ .tv_sec = 3600 }, NULL);
	else
		__asm__ volatile("mov %0, %%eax; syscall" : : "i"(SYS_pause) : "rax", "rcx", "r11");
	abort();
}

/* Keeps the process there while a thread whose wait was cut short aborts. */
static ssize_t linger(void *unused, const char *text, size_t size)
{
	(void)unused;
	(void)text;
	usleep(50000);
	return (ssize_t)size;
}

static void over_system_call(void *through_libc)
{
	start_sleeper(wait_directly, through_libc);
	fputc(0, fopencookie(NULL, "w", (cookie_io_functions_t){ .write = linger }));
}

static void over_syscall_instruction(void)
{
	over_system_call(NULL);
}

static void over_syscall_function(void)
{
	over_system_call("yes");
}

static void in_mapping(void)
{
	hold(map(PAGE));
}

static void in_break(void)
{
	hold(sbrk(PAGE));
}

static void in_sparse_mapping(void)
{
	size_t size = (size_t)64 << 30;

	hold((void **)((char *)map(size) + size / 2));
}

static void in_sparse_block(void)
{
	size_t size = (size_t)1 << 30;

	global = malloc(size);
	hold((void **)((char *)global + size / 2));
}

static void in_short_file(void)
{
	int fd = memfd_create("short", 0);

	require(ftruncate(fd, PAGE) == 0);
	hold(mmap(NULL, 256 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0));
}

static void in_shared_mapping(void)
{
	hold(mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
}

static void in_read_only_mapping(void)
{
	void **page = map(PAGE);

	hold(page);
	mprotect(page, PAGE, PROT_READ);
}

static void in_unreadable_block(void)
{
	global = aligned_alloc(PAGE, 3 * PAGE);
	hold((void **)((char *)global + PAGE));
	mprotect((char *)global + PAGE, PAGE, PROT_NONE);
}

static void in_epoll(void)
{
	int ends[2];
	static struct epoll_event event = { .events = EPOLLIN };

	require(pipe(ends) == 0);
	hold(&global);
	event.data.ptr = global;
	epoll_ctl(epoll_create1(0), EPOLL_CTL_ADD, ends[0], &event);
	global = event.data.ptr = NULL;
}

static void in_timer(void)
{
	static struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1 };
	timer_t timer;

	if (access("/proc/self/timers", R_OK) != 0)
		exit(77);
	hold(&global);
	event.sigev_value.sival_ptr = global;
	require(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
	global = event.sigev_value.sival_ptr = NULL;
}

/* No signal comes, so the size does not matter. */
static void as_signal_stack(void)
{
	static stack_t stack = { .ss_size = 1 << 16 };

	hold(&global);
	stack.ss_sp = global;
	require(sigaltstack(&stack, NULL) == 0);
	global = stack.ss_sp = NULL;
}

static void *rest_with_frame(void *unused)
{
	void *volatile slot;
	sigset_t all;

	(void)unused;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	hold(&slot);
	return rest();
}

static void in_thread_frame(void)
{
	start_and_await(rest_with_frame);
}

static void *rest_with_tls(void *unused)
{
	(void)unused;
	hold(&local);
	return rest();
}

static void in_thread_tls(void)
{
	start_and_await(rest_with_tls);
}

static void *rest_above_dead_frame(void *unused)
{
	(void)unused;
	if (keep)
		return rest_with_frame(NULL);
	in_dead_frame();
	wipe();
	return rest();
}

static void in_thread_dead_frame(void)
{
	start_and_await(rest_above_dead_frame);
}

static void *spin_with_register(void *unused)
{
	(void)unused;
	__asm__ volatile("xor %%r12d, %%r12d; xchg %%r12, %0; 1: jmp 1b" : "+m"(global) : : "r12");
	return NULL;
}

static void *spin_with_vector(void *unused)
{
	(void)unused;
	__asm__ volatile("movq %0, %%xmm7; movq $0, %0; 1: jmp 1b" : "+m"(global) : : "xmm7");
	return NULL;
}

static void hand_over(void *(*routine)(void *))
{
	hold(&global);
	start(routine, NULL);
	while (global)
		sched_yield();
}

static void in_thread_register(void)
{
	hand_over(spin_with_register);
}

static void in_thread_vector(void)
{
	hand_over(spin_with_vector);
}

static void *give_back(void *argument)
{
	local = argument;
	return argument;
}

/* Until the thread is joined its result is live. Then glibc caches its stack, copies and all. */
static void in_thread_result(void)
{
	bool join = !keep;

	keep = true;
	hold(&global);

	pthread_t thread = start(give_back, global);
	global = NULL;
	if (join)
		pthread_join(thread, NULL);
	else
		usleep(20000);
}

static void *outlive_main(void *main_thread)
{
	void *volatile slot;

	pthread_join((pthread_t)main_thread, NULL);
	hold(&slot);
	exit(0);
}

static void after_main_thread(void)
{
	start(outlive_main, (void *)pthread_self());
	pthread_exit(NULL);
}

static ucontext_t outside, inside;

static void enter_coroutine(void (*routine)(void), void *stack)
{
	getcontext(&inside);
	inside.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_SIZE };
	makecontext(&inside, routine, 0);
	swapcontext(&outside, &inside);
}

static void suspend_with_frame(void)
{
	void *volatile slot;

	hold(&slot);
	swapcontext(&inside, &outside);
}

static void in_suspended_coroutine(void)
{
	enter_coroutine(suspend_with_frame, malloc(STACK_SIZE));
}

static void leave(void)
{
	exit(0);
}

static NOINLINE void leave_from(void *stack)
{
	void *volatile slot;

	hold(&slot);
	enter_coroutine(leave, stack);
}

static void below_coroutine(void)
{
	char stack[STACK_SIZE];

	leave_from(stack);
}

static void leave_on_signal(int number)
{
	(void)number;
	exit(0);
}

static NOINLINE void raise_with_frame(void)
{
	void *volatile slot;

	hold(&slot);
	raise(SIGUSR1);
	abort();
}

static void below_signal_stack(void)
{
	char stack[STACK_SIZE];

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGUSR1,
		  &(struct sigaction){ .sa_handler = leave_on_signal, .sa_flags = SA_ONSTACK },
		  NULL);
	raise_with_frame();
}

/* These need both a mapping and a thread to be found. */
static void in_mapping_among_threads(void)
{
	bool wanted = keep;

	keep = true;
	in_thread_register();
	keep = wanted;
	in_mapping();
}

static void without_descriptors(void)
{
	in_mapping_among_threads();
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 16, 16 });
	while (open("/dev/null", O_RDONLY) >= 0)
		continue;
}

static void without_memory(void)
{
	static void **volatile hoard;

	in_mapping_among_threads();
	setrlimit(RLIMIT_AS, &(struct rlimit){ 0, 0 });
	for (void **block; (block = malloc(1000));) {
		*block = hoard;
		hoard = block;
	}
}

static void without_proc(void)
{
	in_mapping_among_threads();
	if (chroot(".") != 0)
		exit(SKIPPED);
}

static void as_another_user(void)
{
	in_mapping_among_threads();
	if (setuid(NOBODY) != 0)
		exit(SKIPPED);
}

/* The parent's block is lost in the child too, but is not the child's affair. */
static void in_forked_child(void)
{
	void *volatile parents = malloc(1);

	if (fork() == 0) {
		parents = NULL;
		hold(&global);
		exit(0);
	}
	wait(NULL);
	free(parents);
}

static void hold_in_team(void *first)
{
	if (__atomic_exchange_n((bool *)first, false, __ATOMIC_RELAXED))
		hold(&local);
}

/* What `#pragma omp parallel` compiles to. The team's threads stay, waiting for more. */
static void in_openmp_team(void)
{
	void *library = dlopen("libgomp.so.1", RTLD_NOW);
	bool first = true;

	if (!library)
		exit(SKIPPED);

	void (*parallel)(void (*)(void *), void *, unsigned, unsigned) =
		dlsym(library, "GOMP_parallel");
	parallel(hold_in_team, &first, 4, 0);
}

static void *churn(void *unused)
{
	(void)unused;
	for (void *volatile list = NULL;;) {
		void **node = malloc(40);

		*node = realloc(list, 80);
		list = *node;
		free(node);
	}
}

static void *spawn(void *unused)
{
	(void)unused;
	for (;;)
		pthread_join(start(give_back, NULL), NULL);
}

static void among_busy_threads(void)
{
	for (int i = 0; i < 4; i++)
		start(i ? churn : spawn, NULL);
	usleep(10000);
	hold(&global);
}

static void *refuse_to_stop(void *unused)
{
	(void)unused;
	syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(uint64_t){ UINT64_MAX }, NULL, sizeof(uint64_t));
	global = malloc(1);
	sem_post(&ready);
	return spin_with_register(NULL);
}

static void beside_unstoppable_thread(void)
{
	start_and_await(refuse_to_stop);
	while (global)
		sched_yield();
	hold(&global);
}

static const struct victim_case cases[] = {
	CASE(in_global),
	CASE(in_tls),
	CASE(in_key),
	CASE(in_frame),
	CASE(in_frame_at_exit),
	CASE(in_frame_at_exit_group),
	CASE(in_callers_register),
	CASE(in_interrupted_register),
	CASE(in_dead_frame),
	CASE(in_mapping),
	CASE(in_break),
	CASE(in_sparse_mapping),
	CASE(in_sparse_block),
	CASE(in_short_file),
	CASE(in_private_file),
	CASE(in_shared_mapping),
	CASE(in_read_only_mapping),
	CASE(in_unreadable_block),
	CASE(in_epoll),
	CASE(in_timer),
	CASE(as_signal_stack),
	CASE(in_thread_frame),
	CASE(in_thread_tls),
	CASE(in_thread_dead_frame),
	CASE(in_thread_register),
	CASE(in_thread_vector),
	CASE(in_register_over_entry),
	CASE(over_syscall_instruction),
	CASE(over_syscall_function),
	CASE(in_thread_result),
	CASE(after_main_thread),
	CASE(in_suspended_coroutine),
	CASE(below_coroutine),
	CASE(below_signal_stack),
	CASE(without_descriptors),
	CASE(without_memory),
	CASE(without_proc),
	CASE(as_another_user),
	CASE(in_forked_child),
	CASE(in_openmp_team),
	CASE(among_busy_threads),
	CASE(beside_unstoppable_thread),
};

int main(int argc, char **argv)
{
	(void)argc;
	keep = strcmp(argv[2], "keep") == 0;
	sem_init(&ready, 0, 0);
	RUN_CASE(cases, argv[1]);
	return 0;
}
// NOLINTEND(clang-analyzer-unix.Malloc)
// NOLINTEND(cert-sig30-c)
// NOLINTEND(bugprone-signal-handler)
