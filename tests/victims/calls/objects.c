/* Calls on objects that, with "bug", have been freed or poisoned. Each line of output but the last
 * then names a call that must have made one finding. */
// NOLINTBEGIN(cert-err34-c,clang-analyzer-unix.Malloc)
// NOLINTBEGIN(clang-analyzer-security.insecureAPI.strcpy)
#include "tests/victims/calls/cases.h"

#include <dirent.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>
#include <unistd.h>

__attribute__((weak)) void __asan_poison_memory_region(const volatile void *start, size_t size);

static volatile long result;
#define USES(name, ...) (result = (long)name(__VA_ARGS__), puts(#name))
#define DOES(name, ...) (name(__VA_ARGS__), puts(#name))

static void locks(void)
{
	struct {
		pthread_mutex_t mutex;
		pthread_cond_t condition;
		pthread_rwlock_t shared;
		pthread_spinlock_t spin;
		pthread_barrier_t barrier;
		sem_t semaphore;
		mtx_t standard;
	} *all = malloc(sizeof(*all));
	pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
	const struct timespec past = { 0 };

	if (bug)
		free(all);
	USES(pthread_mutex_init, &all->mutex, NULL);
	USES(pthread_mutex_lock, &all->mutex);
	USES(pthread_mutex_trylock, &all->mutex);
	USES(pthread_mutex_unlock, &all->mutex);
	USES(pthread_mutex_destroy, &all->mutex);
	USES(pthread_cond_init, &all->condition, NULL);
	USES(pthread_cond_signal, &all->condition);
	USES(pthread_cond_broadcast, &all->condition);
	pthread_mutex_lock(&own);
	USES(pthread_cond_timedwait, &all->condition, &own, &past);
	CHECK(pthread_mutex_trylock(&own) != 0);
	USES(pthread_rwlock_init, &all->shared, NULL);
	USES(pthread_rwlock_rdlock, &all->shared);
	USES(pthread_rwlock_unlock, &all->shared);
	USES(pthread_rwlock_wrlock, &all->shared);
	USES(pthread_spin_init, &all->spin, 0);
	USES(pthread_spin_lock, &all->spin);
	USES(pthread_barrier_init, &all->barrier, NULL, 1);
	USES(pthread_barrier_wait, &all->barrier);
	USES(sem_init, &all->semaphore, 0, 0);
	USES(sem_post, &all->semaphore);
	USES(sem_wait, &all->semaphore);
	USES(mtx_init, &all->standard, mtx_plain);
	USES(mtx_lock, &all->standard);
	if (!bug)
		free(all);
}

static void handles(void)
{
	FILE *stream = tmpfile();
	DIR *directory = opendir(".");
	char text[8], *line = NULL;

	if (bug) {
		fclose(stream);
		closedir(directory);
	}
	USES(fputs, "ab\n", stream);
	USES(fputc, 'c', stream);
	USES(fprintf, stream, "%d\n", 1);
	USES(fwrite, "def", 1, 3, stream);
	USES(fflush, stream);
	USES(ftell, stream);
	USES(fseek, stream, 0, SEEK_SET);
	USES(fgetc, stream);
	USES(fgets, text, sizeof(text), stream);
	USES(getline, &line, &(size_t){ 0 }, stream);
	USES(fread, text, 1, 1, stream);
	USES(feof, stream);
	USES(fileno, stream);
	DOES(rewind, stream);
	USES(fclose, stream);
	USES(readdir, directory);
	DOES(rewinddir, directory);
	USES(closedir, directory);
	free(line);
}

static int alike(const void *a, const void *b)
{
	return (a > b) - (a < b) == 2;
}

static int alike_with(const void *a, const void *b, void *context)
{
	return context ? 0 : alike(a, b);
}

static void arrays(void)
{
	int *array = calloc(4, sizeof(int));

	if (bug)
		free(array);
	DOES(qsort, array, 4, sizeof(int), alike);
	DOES(qsort_r, array, 4, sizeof(int), alike_with, NULL);
	USES(bsearch, "", array, 4, sizeof(int), alike);
	if (!bug)
		free(array);
}

static void use_poisoned(char *text)
{
	char out[16];
	int ends[2];

	strcpy(text, "1234567");
	CHECK(pipe(ends) == 0);
	if (bug)
		__asan_poison_memory_region(text, 8);
	USES(strlen, text);
	USES(strcmp, text, "1234568");
	USES(strchr, text, '7');
	USES(memcpy, out, text, 8);
	USES(snprintf, out, sizeof(out), "%s", text);
	USES(write, ends[1], text, 8);
	USES(read, ends[0], text, 8);
	USES(strcpy, text, "abc");
	USES(memset, text, 0, 8);
}

static void poisoned_block(void)
{
	char *block = calloc(1, 64);

	use_poisoned(block + 16);
	free(block);
}

static void poisoned_global(void)
{
	static _Alignas(8) char arena[64];

	use_poisoned(arena + 16);
}

MAIN(CASE(locks), CASE(handles), CASE(arrays), CASE(poisoned_block), CASE(poisoned_global))
// NOLINTEND(clang-analyzer-security.insecureAPI.strcpy)
// NOLINTEND(cert-err34-c,clang-analyzer-unix.Malloc)
