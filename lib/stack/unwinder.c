#include "lib/stack/unwinder.h"

#include "lib/elf/symbols.h"
#include "lib/os/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static _Thread_local bool ours;
static int saved_errno;

static void *quiet_malloc(size_t size)
{
	return ours ? fp_meta_alloc(size) : malloc(size);
}

static void *quiet_calloc(size_t count, size_t size)
{
	return ours ? fp_meta_alloc(count * size) : calloc(count, size);
}

/* libunwind tries again if it ever needs the pipe, which for us it does not. */
static int quiet_pipe2(int descriptors[2], int flags)
{
	if (!ours)
		return pipe2(descriptors, flags);
	errno = EMFILE;
	return -1;
}

/* The stack lock already keeps our signal handlers out of libunwind. */
static int quiet_sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
	return ours ? 0 : sigprocmask(how, set, old);
}

static int quiet_pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
	return ours ? 0 : pthread_sigmask(how, set, old);
}

static void redirect_imports(void)
{
	struct fp_elf library;

	if (!fp_elf_at((uintptr_t)unw_step, &library))
		return;
	fp_elf_redirect_import(&library, "malloc", (uintptr_t)quiet_malloc);
	fp_elf_redirect_import(&library, "calloc", (uintptr_t)quiet_calloc);
	/* Past any mock that the program defines. */
	fp_elf_redirect_import(&library, "mmap", (uintptr_t)mmap);
	fp_elf_redirect_import(&library, "syscall", (uintptr_t)syscall);
	fp_elf_redirect_import(&library, "pipe2", (uintptr_t)quiet_pipe2);
	fp_elf_redirect_import(&library, "sigprocmask", (uintptr_t)quiet_sigprocmask);
	fp_elf_redirect_import(&library, "pthread_sigmask", (uintptr_t)quiet_pthread_sigmask);
}

void fp_unwinder_enter(void)
{
	static bool redirected;

	saved_errno = errno;
	if (!redirected)
		redirect_imports();
	redirected = ours = true;
}

void fp_unwinder_leave(void)
{
	ours = false;
	errno = saved_errno;
}
