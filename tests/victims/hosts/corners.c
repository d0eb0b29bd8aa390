/* Correct programs in rarely visited corners of libc and the kernel. */
// NOLINTBEGIN(clang-analyzer-unix.Malloc,cert-err34-c,cert-env33-c)
#include "tests/victims/calls/cases.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
enum { PAGE = 4096, SKIP = 77 };

void *old_memcpy(void *to, const void *from, size_t size);
__typeof__(posix_spawn) old_posix_spawn, old_posix_spawnp;
__asm__(".symver old_memcpy, memcpy@GLIBC_2.2.5\n"
	".symver old_posix_spawn, posix_spawn@GLIBC_2.2.5\n"
	".symver old_posix_spawnp, posix_spawnp@GLIBC_2.2.5");

static void old_overlap(void)
{
	char *text = strdup("abcdefgh");

	(bug ? memcpy : old_memcpy)(text + 1, text, 4); /* @overlap */
	CHECK(bug || strcmp(text, "aabcdfgh") == 0);
	free(text);
}

static void old_spawn(void)
{
	char *argv[] = { "./script", NULL };
	int fd = open(argv[0], O_WRONLY | O_CREAT, 0700), status;
	pid_t pid;

	dprintf(fd, "exit 7\n");
	close(fd);
	CHECK(posix_spawn(&pid, argv[0], NULL, NULL, argv, environ) == ENOEXEC);
	CHECK(old_posix_spawn(&pid, argv[0], NULL, NULL, argv, environ) == 0);
	CHECK(wait(&status) == pid && WEXITSTATUS(status) == 7);
	CHECK(old_posix_spawnp(&pid, argv[0], NULL, NULL, argv, environ) == 0);
	CHECK(wait(&status) == pid && WEXITSTATUS(status) == 7);
}

static void exact_widths(void)
{
	/* In variables, since compilers before C23 reject these formats. */
	const char *one = "%w16d", *three = "%w16d %wf8d %w64x";
	int16_t probe;

	if (sscanf("1", one, &probe) != 1)
		exit(SKIP);

	int16_t *narrow = malloc(sizeof(*narrow));
	int_fast8_t *fast = malloc(sizeof(*fast));
	int64_t *wide = malloc(bug ? sizeof(int32_t) : sizeof(*wide));
	CHECK(sscanf("1 2 3", three, narrow, fast, wide) == 3); /* @widths */
	free(narrow);
	free(fast);
	free(wide);
}

static void bad_base(void)
{
	char *digits = memset(malloc(4), '1', 4);

	CHECK(strtol(digits + 4, NULL, 1) == 0 && strtoul(digits, NULL, -1) == 0);
	CHECK(strtoll(digits, NULL, bug ? 36 : 37) >= 0); /* @base */
	free(digits);
}

static void early_match(void)
{
	char *text = memset(malloc(600), 'x', 600);
	char needle[400] = "";

	text[590] = 'y';
	CHECK(strcasestr(text + 580, "XY") == text + 589);
	memcpy(needle, text + 300, 291);
	CHECK(strstr(text, needle) == text + 300);
	CHECK(bug != !!strcasestr(text, bug ? "z" : "Y")); /* @match */
	free(text);
}

static void *print_statistics(void *returned)
{
	pthread_cancel(pthread_self());
	malloc_stats();
	*(int *)returned = 1;
	return NULL;
}

static void cancelled_statistics(void)
{
	pthread_t thread;
	int returned = 0;

	pthread_create(&thread, NULL, print_statistics, &returned);
	pthread_join(thread, NULL);
	CHECK(returned);
}

static void store_blocks(void **table)
{
	for (int i = 0; i < 10; i++)
		table[i] = malloc(24); /* @evicted */
	if (bug)
		memset(table, 0, PAGE);
}

static void evicted_page(void)
{
	int fd = open("table", O_RDWR | O_CREAT, 0600);

	CHECK(ftruncate(fd, MIB) == 0);
	char *file = mmap(NULL, 2 * MIB, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	store_blocks((void **)(file + MIB / 2));
	msync(file, MIB, MS_SYNC);
	madvise(file, MIB, MADV_DONTNEED);
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
}

/* Measures by painting the stack below its own frame. */
static void *allocate_in_little_stack(void *unused)
{
	enum { PAINTED = 8192, PAINT = 0x5a, MOST = 2048 };
	volatile char *top = __builtin_frame_address(0), *at;

	for (at = top - PAINTED; at < top - 256; at++)
		*at = PAINT;
	for (size_t size = 1; size < MIB; size += size / 16 + 1)
		free(realloc(malloc(size), 2 * size));
	for (at = top - PAINTED; *at == PAINT;)
		at++;
	CHECK(top - at <= MOST);
	return unused;
}

static void small_stack(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, allocate_in_little_stack, NULL);
	pthread_join(thread, NULL);
}

static pthread_barrier_t all_busy;

static void *be_busy(void *unused)
{
	for (size_t i = 0; i < 1500; i++)
		free(malloc(1 + i * 13 % 4000));
	pthread_barrier_wait(&all_busy);
	return unused;
}

static void busy_threads(void)
{
	enum { THREADS = 1000 };
	static pthread_t threads[THREADS];
	struct rusage usage;

	pthread_barrier_init(&all_busy, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, be_busy, NULL) != 0)
			_exit(SKIP);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	getrusage(RUSAGE_SELF, &usage);
	CHECK(usage.ru_maxrss * (size_t)1024 < 300 * MIB);
}

/* The limit gives about as many blocks as it has room for. */
static void fill_limit(size_t limit, size_t align)
{
	void *list = NULL, *block;
	size_t count = 0;

	for (; count <= 2 * limit / align && posix_memalign(&block, align, 100) == 0; count++) {
		*(void **)block = list;
		list = block;
	}
	for (; list; list = block) {
		block = *(void **)list;
		free(list);
	}
	CHECK(count > limit / align / 2 && count < limit / align * 3 / 2);
}

static void aligned_limit(void)
{
	const struct rlimit limit = { 32 * MIB, 32 * MIB };

	CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
	fill_limit(32 * MIB, PAGE);
	/* The room that was granted for those blocks' overhead stays until a limit is next set or
	 * met. */
	CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
	fill_limit(32 * MIB, 512);
}

static void inherited_limit(void)
{
	struct rlimit limit;

	CHECK(getrlimit(RLIMIT_AS, &limit) == 0);
	CHECK(limit.rlim_cur == 32 * MIB && limit.rlim_max == 48 * MIB);
	CHECK(!malloc(64 * MIB));
	fill_limit(32 * MIB, PAGE);
}

static void passed_limit(void)
{
	CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){ 32 * MIB, 48 * MIB }) == 0);
	CHECK(system("test $(ulimit -v) = 32768") == 0);
	execl("/proc/self/exe", "corners", "inherited_limit", NULL);
}

static atomic_bool piping = 1;

static void *keep_forking(void *unused)
{
	while (piping) {
		pid_t child = fork();

		if (child == 0)
			_exit(0);
		waitpid(child, NULL, 0);
	}
	return unused;
}

static void *keep_piping(void *unused)
{
	for (int i = 0; i < 25; i++) {
		FILE *stream = popen(":", "r");

		CHECK(stream && pclose(stream) == 0);
	}
	return unused;
}

/* popen() allocates under its lock once it has more than eight streams to close in the child. */
static void popen_beside_fork(void)
{
	enum { PIPERS = 14 };
	pthread_t forker, pipers[PIPERS];

	pthread_create(&forker, NULL, keep_forking, NULL);
	for (int i = 0; i < PIPERS; i++)
		pthread_create(&pipers[i], NULL, keep_piping, NULL);
	for (int i = 0; i < PIPERS; i++)
		pthread_join(pipers[i], NULL);
	piping = 0;
	pthread_join(forker, NULL);
}

MAIN(CASE(old_overlap), CASE(old_spawn), CASE(exact_widths), CASE(bad_base), CASE(early_match),
     CASE(cancelled_statistics), CASE(evicted_page), CASE(small_stack), CASE(busy_threads),
     CASE(aligned_limit), CASE(inherited_limit), CASE(passed_limit), CASE(popen_beside_fork))
// NOLINTEND(clang-analyzer-unix.Malloc,cert-err34-c,cert-env33-c)
