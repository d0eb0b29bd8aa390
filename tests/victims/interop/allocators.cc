// Uses the allocator that -DJEMALLOC, -DTCMALLOC or -DMIMALLOC names. The argument picks a bug.
#include <cassert>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string>
#include <thread>

#if defined JEMALLOC
#include <jemalloc/jemalloc.h>

static void *allocate(size_t size)
{
	return mallocx(size, 0); // @jemalloc
}

static void use_extended_calls()
{
	char *block = static_cast<char *>(mallocx(100, MALLOCX_ZERO | MALLOCX_ALIGN(256)));

	assert(block[99] == 0 && reinterpret_cast<uintptr_t>(block) % 256 == 0);
	memset(block, 1, sallocx(block, 0));
	memset(block, 1, xallocx(block, 110, 0, 0));
	block = static_cast<char *>(rallocx(block, 5000, MALLOCX_ZERO | MALLOCX_ALIGN(512)));
	assert(block[99] == 1 && block[4999] == 0 && reinterpret_cast<uintptr_t>(block) % 512 == 0);
	sdallocx(block, 5000, MALLOCX_ALIGN(512));
	dallocx(memset(malloc(21), 0, nallocx(21, 0)), 0);

	const char *version = nullptr;
	size_t size = sizeof(version);
	assert(mallctl("version", static_cast<void *>(&version), &size, nullptr, 0) == 0 &&
	       version);
}
#elif defined TCMALLOC
#include <gperftools/malloc_extension.h>
#include <gperftools/nallocx.h>
#include <gperftools/tcmalloc.h>

static void *allocate(size_t size)
{
	return tc_malloc(size); // @tcmalloc
}

static void use_extended_calls()
{
	void *block = malloc(21);

	memset(block, 1, tc_malloc_size(block));
	memset(block, 1, nallocx(21, 0));
	memset(block, 1, MallocExtension::instance()->GetAllocatedSize(block));
	tc_free_sized(tc_realloc(block, 50), 50);
	tc_deletearray(tc_newarray(8));
	MallocExtension::instance()->ReleaseFreeMemory();
}
#elif defined MIMALLOC
#include <mimalloc.h>

static void *allocate(size_t size)
{
	return mi_malloc(size); // @mimalloc
}

static void use_extended_calls()
{
	char *block = static_cast<char *>(mi_zalloc_aligned(100, 256));

	assert(block[99] == 0 && reinterpret_cast<uintptr_t>(block) % 256 == 0);
	memset(block, 1, mi_usable_size(block));
	block = static_cast<char *>(mi_recalloc(block, 50, 100));
	assert(block[99] == 1 && block[4999] == 0 && mi_is_in_heap_region(block));
	free(block);
	mi_free(strdup("text"));
	free(mi_strndup("text", 2));
	mi_free(mi_new_n(2, 8));

	mi_heap_t *heap = mi_heap_new();
	assert(mi_heap_malloc(heap, 40));
	mi_free(mi_heap_strdup(heap, "text"));
	mi_heap_collect(heap, true);
	mi_heap_destroy(heap);
}
#else
static void *allocate(size_t size)
{
	return malloc(size);
}

static void use_extended_calls()
{
}
#endif

static void use_operators()
{
	std::thread([] { delete[] new std::string[3]{ std::string(100, 'x') }; }).join();
#ifndef MIMALLOC // its own operators abort
	try {
		::operator delete(::operator new(PTRDIFF_MAX));
		abort();
	} catch (const std::bad_alloc &) {
		return;
	}
#endif
}

static __attribute__((noinline)) void use_block(const std::string &bug)
{
	void *block = allocate(24);

	memset(block, 0, 24 + (bug == "overflow"));
	if (bug != "leak")
		free(block);
	if (bug == "double-free")
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the planted bug */
		free(block);
}

int main(int argc, char **argv)
{
	use_block(argc > 1 ? argv[1] : "");
	use_extended_calls();
	use_operators();
}
