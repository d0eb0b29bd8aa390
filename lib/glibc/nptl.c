#include "lib/glibc/nptl.h"

#include "lib/arch/x86_64/peek.h"
#include "lib/arch/x86_64/tls.h"
#include "lib/elf/libc.h"
#include "lib/elf/symbols.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

struct member {
	uint32_t bits, count, offset;
};

/* What libc publishes for libthread_db. */
static const struct member *used_list, *user_list, *thread_link, *thread_tid;
static const uint32_t *descriptor_size;
static const uintptr_t *loader_state;
extern const uintptr_t main_stack_top __asm__("__libc_stack_end");

enum { MOST_THREADS = 4 << 20 }; /* the kernel's limit on ids */
enum { LINK_SIZE = 2 * sizeof(uintptr_t), SMALLEST_STACK = 16384 };

/* These are looked up by name, since a reference to a GLIBC_PRIVATE symbol would tie a package to
 * one release of glibc. Threads may do it at once: all of them store the same values. */
static bool is_published(void)
{
	static atomic_bool looked_up;

	if (!looked_up) {
		used_list = fp_glibc_address("_thread_db_rtld_global__dl_stack_used");
		user_list = fp_glibc_address("_thread_db_rtld_global__dl_stack_user");
		thread_link = fp_glibc_address("_thread_db_pthread_list");
		thread_tid = fp_glibc_address("_thread_db_pthread_tid");
		descriptor_size = fp_glibc_address("_thread_db_sizeof_pthread");
		loader_state = fp_glibc_address("__nptl_rtld_global");
		looked_up = true;
	}
	return used_list && user_list && thread_link && thread_tid && descriptor_size &&
	       loader_state;
}

static size_t static_tls_size(void)
{
	void (*get_info)(size_t * size, size_t * align) = NULL;
	struct fp_elf loader;
	size_t size = 0, align;

	if (fp_elf_at(_r_debug.r_brk, &loader))
		get_info = fp_elf_address(&loader, "_dl_get_tls_static_info");
	if (get_info)
		get_info(&size, &align);
	return size;
}

/* The three heads adjoin: glibc's stacks, the program's stacks, the cache. */
static uintptr_t cache_head(void)
{
	return *loader_state + user_list->offset + LINK_SIZE;
}

/* Its id stays valid until the process ends, and glibc 2.43 leaves it in the descriptor. But the
 * kernel forgets the list of robust mutexes, which glibc registers for each thread. */
static bool main_thread_has_ended(int pid)
{
	void *head;
	size_t size;

	return syscall(SYS_get_robust_list, pid, &head, &size) == 0 && !head;
}

static bool walk(uintptr_t head, fp_nptl_visitor *visit, void *context)
{
	uintptr_t link = head, tid;
	int pid = getpid();

	for (size_t left = MOST_THREADS; left && fp_peek(link, &link); left--) {
		uintptr_t thread = link - thread_link->offset;

		/* A list's head lies in no descriptor. */
		if (link == head || !fp_tls_is_descriptor(thread) ||
		    !fp_peek(thread + thread_tid->offset, &tid))
			break;
		if ((int)tid == pid && thread != pthread_self() && main_thread_has_ended(pid))
			tid = 0;
		visit(thread, (int)tid, context);
	}
	return link == head;
}

bool fp_nptl_each_thread(fp_nptl_visitor *visit, void *context)
{
	return is_published() && walk(*loader_state + used_list->offset, visit, context) &&
	       walk(*loader_state + user_list->offset, visit, context);
}

void fp_nptl_each_cached(fp_nptl_visitor *visit, void *context)
{
	if (is_published())
		walk(cache_head(), visit, context);
}

static struct fp_range descriptor_of(uintptr_t thread)
{
	return (struct fp_range){ thread, thread + (is_published() ? *descriptor_size : 0) };
}

struct fp_range fp_nptl_storage(uintptr_t thread)
{
	return fp_tls_storage(descriptor_of(thread), static_tls_size());
}

/* Its place in the descriptor is not published. It is the last pair of words, start and size,
 * that makes a block with the descriptor at its very top. */
struct fp_range fp_nptl_stack_block(uintptr_t thread)
{
	struct fp_range descriptor = descriptor_of(thread);
	uintptr_t start, size;

	for (uintptr_t at = descriptor.end - LINK_SIZE; at >= thread; at -= sizeof(start)) {
		if (!fp_peek(at, &start) || !fp_peek(at + sizeof(start), &size))
			break;
		if (start && size >= SMALLEST_STACK && size < thread &&
		    fp_tls_fits_block(descriptor, (struct fp_range){ start, start + size }))
			return (struct fp_range){ start, start + size };
	}
	return (struct fp_range){ 0, 0 };
}

uintptr_t fp_nptl_main_stack_top(void)
{
	return main_stack_top;
}
