#include "lib/stack/unwinder.h"

#include "lib/embed/embed.h"
#include "lib/os/memory.h"
#include "lib/os/meta.h"

#include <errno.h>
#include <sys/mman.h>

static void *allocate_array(size_t count, size_t size)
{
	return fp_meta_alloc(count * size);
}

/* It maps only anonymous memory, for its pools. */
static void *map_pool(void *address, size_t size)
{
	void *start = fp_memory_map(size);

	(void)address;
	return start ? start : MAP_FAILED;
}

static int refuse(void)
{
	errno = ENOSYS;
	return -1;
}

static int do_nothing(void)
{
	return 0;
}

bool fp_unwinder_prepare(void)
{
	static const struct fp_import imports[] = {
		{ "malloc", fp_meta_alloc },
		{ "calloc", allocate_array },
		{ "free", do_nothing },
		{ "mmap", map_pool },
		{ "munmap", do_nothing },
		/* These serve to test addresses in its own process, which we never ask for. */
		{ "pipe2", refuse },
		{ "mincore", refuse },
		/* The stack lock already keeps our signal handlers out of libunwind. */
		{ "sigprocmask", do_nothing },
		{ "pthread_sigmask", do_nothing },
		{ NULL, NULL },
	};

	return fp_embed_libunwind(imports);
}
