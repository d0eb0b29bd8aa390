/* Correct programs with unusual habits. Each one's bug is a leak. */
// NOLINTBEGIN(bugprone-branch-clone)
// NOLINTBEGIN(bugprone-not-null-terminated-result)
// NOLINTBEGIN(clang-analyzer-deadcode.DeadStores)
// NOLINTBEGIN(clang-analyzer-security.insecureAPI.strcpy)
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include "tests/victims/calls/cases.h"

#include <aio.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <iconv.h>
#include <limits.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <locale.h>
#include <pthread.h>
#include <pwd.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE = 4096, SKIP = 77 };

static void lose(void)
{
	void *volatile block = malloc(24); /* @lose */

	if (!bug)
		free(block);
	block = NULL;
}

static void churn(int count)
{
	for (int i = 0; i < count; i++)
		free(realloc(malloc(1 + (size_t)i % 300), 1 + (size_t)i % 5000));
}

static pthread_t start(void *(*routine)(void *), size_t stack_size)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	if (stack_size)
		pthread_attr_setstacksize(&attributes, stack_size);
	CHECK(pthread_create(&thread, &attributes, routine, NULL) == 0);
	return thread;
}

static void *early_block;

static void allocate_first(void)
{
	early_block = strdup("early");
	CHECK(!dlsym(RTLD_DEFAULT, "no such name"));
}
__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = allocate_first;

static void before_main(void)
{
	CHECK(strcmp(early_block, "early") == 0);
	CHECK(strstr(dlerror(), "no such name"));
	free(early_block);
	lose();
}

static pthread_key_t keys[100];

/* Asks to be called again, which glibc does only a few times. */
static void renew(void *rounds)
{
	churn(20);
	pthread_setspecific(keys[99], (char *)rounds + 1);
}

static void *fill_keys(void *unused)
{
	for (int i = 0; i < 99; i++)
		pthread_setspecific(keys[i], malloc(10));
	pthread_setspecific(keys[99], keys);
	strerror(-1);
	return unused;
}

static void in_teardown(void)
{
	for (int i = 0; i < 100; i++)
		pthread_key_create(&keys[i], i < 99 ? free : renew);
	for (int i = 0; i < 20; i++)
		pthread_join(start(fill_keys, 0), NULL);
	lose();
}

static int visit_object(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	free(strdup(object->dlpi_name));
	return 0;
}

static void *iterate(void *unused)
{
	for (int i = 0; i < 100; i++)
		dl_iterate_phdr(visit_object, NULL);
	return unused;
}

static int find_tables(struct dl_phdr_info *object, size_t size, void *tables)
{
	(void)size;
	for (int i = 0; i < object->dlpi_phnum; i++) {
		if (object->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME) {
			char *header = (char *)object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
			*(void **)tables = header + 4 + *(int *)(header + 4);
		}
	}
	return 1;
}

/* libgcc sorts registered tables at the next unwind, in memory that it allocates under its lock. */
static void unwind_tables(void)
{
	void __register_frame(void *tables), __deregister_frame(void *tables);
	pthread_t thread = start(iterate, 0);
	void *tables, *frames[8];

	dl_iterate_phdr(find_tables, &tables);
	for (int i = 0; i < 20; i++) {
		__register_frame(tables);
		CHECK(backtrace(frames, 8) > 2);
		__deregister_frame(tables);
		dlclose(dlopen("libm.so.6", RTLD_NOW));
	}
	pthread_join(thread, NULL);
	lose();
}

static sem_t ready;

static void *wait_for_cancel(void *unused)
{
	void *block = malloc(10);

	pthread_cleanup_push(free, block);
	sem_post(&ready);
	for (;;) {
		churn(100);
		pthread_testcancel();
	}
	pthread_cleanup_pop(1);
	return unused;
}

static void cancelled(void)
{
	for (int i = 0; i < 10; i++) {
		pthread_t thread = start(wait_for_cancel, 0);
		void *result;

		sem_wait(&ready);
		pthread_cancel(thread);
		CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
	}
	lose();
}

static void *work_on_little(void *unused)
{
	volatile char half[PTHREAD_STACK_MIN / 4];

	half[0] = 0;
	churn(300);
	lose();
	return unused;
}

static void *exit_on_little(void *unused)
{
	work_on_little(unused);
	puts("done");
	exit(0);
}

static void small_thread(void)
{
	pthread_join(start(exit_on_little, PTHREAD_STACK_MIN), NULL);
}

static void coroutine(void)
{
	churn(300);
	lose();
}

static void small_coroutine(void)
{
	enum { SIZE = 2 * PAGE };
	static ucontext_t caller, callee;
	char *stack = mmap(NULL, PAGE + SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	mprotect(stack + PAGE, SIZE, PROT_READ | PROT_WRITE);
	getcontext(&callee);
	callee.uc_stack = (stack_t){ .ss_sp = stack + PAGE, .ss_size = SIZE };
	callee.uc_link = &caller;
	makecontext(&callee, coroutine, 0);
	swapcontext(&caller, &callee);
	munmap(stack, PAGE + SIZE);
}

static void descend(int depth)
{
	void *block = malloc(8);

	if (depth % 3)
		descend(depth - 1);
	else if (depth)
		descend(depth - 1);
	free(block);
}

static void deep_and_bytewise(void)
{
	char *text = NULL;

	descend(50000);
	for (size_t size = 1; size < 500000; size++)
		(text = realloc(text, size))[size - 1] = 'x';
	CHECK(text[0] == 'x');
	free(text);
	lose();
}

static void openmp(void)
{
	static __thread char *kept;
	int total = 0;

#pragma omp parallel for reduction(+ : total) num_threads(4)
	for (int i = 0; i < 100; i++) {
		kept = realloc(kept, 10);
		total += i;
	}
	CHECK(total == 4950);
	lose();
}

static void notified(union sigval unused)
{
	(void)unused;
	churn(10);
	sem_post(&ready);
}

/* glibc's own threads block every signal, and no pthread_create of ours has seen them. */
static void runtime_state(void)
{
	static char byte;
	static struct aiocb request = { .aio_buf = &byte, .aio_nbytes = 1 };
	struct sigevent event = { .sigev_notify = SIGEV_THREAD, .sigev_notify_function = notified };
	timer_t timer;

	setlocale(LC_ALL, "C.UTF-8");
	iconv_close(iconv_open("ISO-8859-2", "UTF-8"));
	getpwuid(0);
	localtime(&(time_t){ 0 });
	setenv("HABIT", "1", 1);
	setenv("HABIT", "2", 1);
	CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
	timer_settime(timer, 0, &(struct itimerspec){ .it_value.tv_nsec = 1 }, NULL);
	sem_wait(&ready);
	timer_delete(timer);
	request.aio_fildes = open("/dev/zero", O_RDONLY);
	request.aio_sigevent = event;
	CHECK(aio_read(&request) == 0);
	sem_wait(&ready);
	lose();
}

static char *watched;
static volatile int faults;

static void unprotect(int number, siginfo_t *info, void *context)
{
	(void)context;
	(void)number;
	faults++;
	mprotect((void *)((size_t)info->si_addr / PAGE * PAGE), PAGE, PROT_READ | PROT_WRITE);
}

/* A collector that finds dirty pages by protecting its heap, which came from malloc. */
static void write_barrier(void)
{
	sigaction(SIGSEGV, &(struct sigaction){ .sa_sigaction = unprotect, .sa_flags = SA_SIGINFO },
		  NULL);
	for (int i = 0; i < 40; i++) {
		char *block = malloc(4 * PAGE);

		watched = block + PAGE - (size_t)block % PAGE;
		mprotect(watched, 2 * PAGE, i % 2 ? PROT_READ : PROT_NONE);
		memset(watched, 1, 2 * PAGE);
		free(block);
	}
	watched = NULL;
	CHECK(faults == 80);
	lose();
}

static void executable_block(void)
{
	for (int i = 0; i < 20; i++) {
		unsigned char *code = malloc(8);
		char *page = (char *)((size_t)code / PAGE * PAGE);

		memcpy(code, "\xb8\x2a\0\0\0\xc3", 6);
		if (mprotect(page, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
			exit(SKIP);
		CHECK(((int (*)(void))code)() == 42);
		free(code);
	}
	churn(300);
	lose();
}

static void advised_blocks(void)
{
	static const int advice[] = { MADV_DONTNEED, MADV_DONTFORK, MADV_DONTDUMP,
				      MADV_WIPEONFORK };
	static char *kept[4];
	int status;

	for (int i = 0; i < 4; i++) {
		kept[i] = aligned_alloc(PAGE, 4 * PAGE);
		memset(kept[i], 1, 4 * PAGE);
		CHECK(madvise(kept[i], 4 * PAGE, advice[i]) == 0);
	}
	if (fork() == 0) {
		churn(100);
		exit(0);
	}
	CHECK(wait(&status) > 0 && status == 0);
	for (int i = 0; i < 4; i++)
		free(kept[i]);
	lose();
}

static void tick(int number)
{
	char copy[32];

	(void)number;
	strcpy(copy, watched);
	faults++;
}

static void profiled(void)
{
	watched = strdup("sample");
	signal(SIGALRM, tick);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
	while (faults < 100)
		churn(100);
	lose();
}

static void *idle(void *unused)
{
	void *volatile block = malloc(10);

	(void)unused;
	sem_post(&ready);
	for (;;)
		pause();
	return block;
}

static void forbid(int call)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 1),
		BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
	};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, filter }) != 0)
		exit(SKIP);
}

static void sandboxed(void)
{
	churn(10);
	prctl(PR_SET_DUMPABLE, 0);
	forbid(SYS_ptrace);
	forbid(SYS_process_vm_readv);
	forbid(SYS_openat);
	forbid(SYS_madvise);
	start(idle, 0);
	sem_wait(&ready);
	churn(3000);
	lose();
}

MAIN(CASE(before_main), CASE(in_teardown), CASE(unwind_tables), CASE(cancelled), CASE(small_thread),
     CASE(small_coroutine), CASE(deep_and_bytewise), CASE(openmp), CASE(runtime_state),
     CASE(write_barrier), CASE(executable_block), CASE(advised_blocks), CASE(profiled),
     CASE(sandboxed))
// NOLINTEND(clang-analyzer-unix.Malloc)
// NOLINTEND(clang-analyzer-security.insecureAPI.strcpy)
// NOLINTEND(clang-analyzer-deadcode.DeadStores)
// NOLINTEND(bugprone-not-null-terminated-result)
// NOLINTEND(bugprone-branch-clone)
