/* Programs that live close to a limit on memory. Each one's bug is a leak, made at the very end. */
// NOLINTBEGIN(cert-err34-c)
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include "tests/victims/calls/cases.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
enum { PAGE = 4096, NOBODY = 65534, SKIP = 77 };

static void **list;

static void lose(void)
{
	void *volatile block = malloc(24); /* @lose */

	if (!bug)
		free(block);
	block = NULL;
}

static int keep(size_t size)
{
	void **node = malloc(size);

	if (node) {
		*node = list;
		list = node;
	}
	return node != NULL;
}

static void keep_many(size_t count, size_t size)
{
	while (count--)
		CHECK(keep(size));
}

static void drop_all(void)
{
	while (list) {
		void **next = *list;
		free(list);
		list = next;
	}
}

static void *map(size_t size, int protection)
{
	void *start = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return start == MAP_FAILED ? NULL : start;
}

static void limit(int resource, size_t size)
{
	CHECK(setrlimit(resource, &(struct rlimit){ size, size }) == 0);
}

static void become_ordinary(void)
{
	if (geteuid() == 0 && setuid(NOBODY) != 0)
		exit(SKIP);
}

static void *idle(void *argument)
{
	return argument;
}

static void run_thread(size_t stack_size)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, stack_size);
	CHECK(pthread_create(&thread, &attributes, idle, NULL) == 0);
	pthread_join(thread, NULL);
}

static void recurse(size_t bytes)
{
	volatile char frame[PAGE] = { 0 };

	if (bytes > sizeof(frame))
		recurse(bytes - sizeof(frame));
}

/* Three quarters of the limit can be had in every way, and the whole of it in none. */
static void use_headroom(size_t size)
{
	size_t most = size / 4 * 3;

	CHECK(keep(most));
	drop_all();
	run_thread(most);

	void *pages = map(most, PROT_READ | PROT_WRITE);
	CHECK(pages);
	munmap(pages, most);
	CHECK(sbrk((intptr_t)most) != (void *)-1);
	sbrk(-(intptr_t)most);
	keep_many(most / 1000, 1000);
	drop_all();
	CHECK(!malloc(size * 2) && errno == ENOMEM);
	CHECK(!map(size * 2, PROT_READ | PROT_WRITE));
	lose();
}

static void headroom(void)
{
	struct rlimit space, data;

	getrlimit(RLIMIT_AS, &space);
	getrlimit(RLIMIT_DATA, &data);
	use_headroom(space.rlim_cur < data.rlim_cur ? space.rlim_cur : data.rlim_cur);
}

static void space_lowered(void)
{
	keep_many(4000, 100);
	drop_all();
	limit(RLIMIT_AS, 64 * MIB);
	use_headroom(64 * MIB);
}

static void data_lowered(void)
{
	struct rlimit wanted = { 64 * MIB, 64 * MIB };

	keep_many(4000, 100);
	drop_all();
	CHECK(prlimit(getpid(), RLIMIT_DATA, &wanted, NULL) == 0);
	use_headroom(64 * MIB);
}

static void lowered_over_guards(void)
{
	keep_many(4000, 100);
	limit(RLIMIT_AS, 24 * MIB);
	recurse(4 * MIB);
	CHECK(keep(12 * MIB));
	lose();
}

static void small_blocks(void)
{
	limit(RLIMIT_AS, 24 * MIB);
	keep_many(500000, 16);
	lose();
}

static void doubling(void)
{
	char *buffer = NULL;

	limit(RLIMIT_AS, 80 * MIB);
	for (size_t size = 1; size <= 64 * MIB; size *= 2)
		CHECK(buffer = realloc(buffer, size));
	CHECK(!realloc(buffer, 256 * MIB));
	free(buffer);
	lose();
}

static void exhausted(void)
{
	static void *volatile table[100000];

	for (size_t i = 0; i < sizeof(table) / sizeof(*table); i++)
		table[i] = malloc(8);
	lose();
	limit(RLIMIT_AS, 48 * MIB);
	for (size_t size = MIB; size >= sizeof(void *); size /= 4)
		while (keep(size))
			;
	while (map(PAGE, PROT_NONE))
		;
}

static void shown(void)
{
	struct rlimit seen;

	become_ordinary();
	keep_many(4000, 100);
	CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){ 20 * MIB, 30 * MIB }) == 0);
	CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){ 20 * MIB, 31 * MIB }) && errno == EPERM);
	CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){ 21 * MIB, 20 * MIB }) && errno == EINVAL);
	CHECK(getrlimit(RLIMIT_AS, &seen) == 0);
	CHECK(seen.rlim_cur == 20 * MIB && seen.rlim_max == 30 * MIB);
	lose();
}

/* It does not allocate: a guarded block is unlocked as it is freed. */
static size_t locked_bytes(void)
{
	int status = open("/proc/self/status", O_RDONLY);
	char text[PAGE] = "";
	size_t kib = 0;

	CHECK(read(status, text, sizeof(text) - 1) > 0 && close(status) == 0);
	CHECK(sscanf(strstr(text, "VmLck:"), "VmLck: %zu", &kib) == 1);
	return kib * 1024;
}

static void locked(void)
{
	keep_many(1000, 100);
	if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0)
		exit(SKIP);
	CHECK(locked_bytes() > MIB);
	drop_all();
	keep_many(10000, 100);
	drop_all();
	CHECK(keep(MIB));

	size_t before = locked_bytes();
	CHECK(map(MIB, PROT_READ | PROT_WRITE));
	CHECK(locked_bytes() >= before + MIB);
	run_thread(MIB / 4);
	recurse(MIB / 4);
	CHECK(munlockall() == 0 && locked_bytes() == 0);
	lose();
}

static void usual_lock_limit(void)
{
	if (setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 8 * MIB, 8 * MIB }) != 0)
		exit(SKIP);
	become_ordinary();
}

static void locked_as_user(void)
{
	usual_lock_limit();
	CHECK(mlockall(MCL_CURRENT) == 0);
	locked();
	CHECK(keep(16 * MIB));
	CHECK(mlockall(MCL_CURRENT) != 0 && errno == ENOMEM);
}

static void secrets(void)
{
	usual_lock_limit();
	for (int i = 0; i < 3000; i++) {
		CHECK(keep(32));
		CHECK(mlock(list, 32) == 0);
	}
	drop_all();
	for (int i = 0; i < 200; i++) {
		CHECK(keep(MIB));
		CHECK(mlock(list, MIB) == 0);
		drop_all();
	}
	CHECK(keep(16 * MIB));
	CHECK(mlock(list, 16 * MIB) != 0);
	lose();
}

static void mappings(void)
{
	enum { MOST = 1 << 17, SPARE = 400 };
	static void *pages[MOST];
	size_t count = 0;

	/* Neighbours with different protections do not merge. */
	while ((pages[count] = map(PAGE, count % 2 ? PROT_READ : PROT_NONE)))
		if (++count == MOST)
			exit(SKIP);
	for (int i = 0; i < SPARE; i++)
		munmap(pages[--count], PAGE);
	keep_many(5000, 100);
	keep_many(20, MIB);
	for (int i = 0; i < SPARE / 4; i++)
		CHECK(map(PAGE, i % 2 ? PROT_READ : PROT_NONE));
	run_thread(MIB);
	drop_all();
	lose();
}

static void millions(void)
{
	keep_many(1000000, 16);
	lose();
}

/* Whether it is refused depends on the kernel's policy, but nothing may touch it all. */
static void more_than_exists(void)
{
	size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * PAGE;
	char *block = strdup("kept");

	for (size_t size = memory * 4; size < memory * 256; size *= 8) {
		free(calloc(size, 1));
		free(aligned_alloc(MIB, size / MIB * MIB));
	}
	CHECK(!realloc(block, (size_t)1 << 47) && strcmp(block, "kept") == 0);
	free(block);
	lose();
}

MAIN(CASE(headroom), CASE(space_lowered), CASE(data_lowered), CASE(lowered_over_guards),
     CASE(small_blocks), CASE(doubling), CASE(exhausted), CASE(shown), CASE(locked),
     CASE(locked_as_user), CASE(secrets), CASE(mappings), CASE(millions), CASE(more_than_exists),
     CASE(lose))
// NOLINTEND(clang-analyzer-unix.Malloc)
// NOLINTEND(cert-err34-c)
