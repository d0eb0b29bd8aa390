/* loader.c - keep RTLD_DEEPBIND plugins and foreign-function calls on our heap.
 *
 * Such a plugin looks in its own libraries first, and finds libc's malloc. Dropping the flag would
 * change what its other names mean. dlsym() on a handle finds libc's too, which is how Python's
 * ctypes and its kin reach free(). So libc's symbol table is made to name our allocator instead.
 *
 * dlopen() takes its caller's RUNPATH, $ORIGIN and namespace from the return address, hence
 * FP_FORWARD.
 */
#include "lib/arch/x86_64/forward.h"
#include "lib/cxx/deepbind.h"
#include "lib/cxx/operators.h"
#include "lib/elf/libc.h"
#include "lib/elf/symbols.h"
#include "lib/interop/interop.h"
#include "lib/process/namespace.h"
#include "shim/shim.h"

#include <errno.h>
#include <pthread.h>

/* Everything that takes or returns a block, or describes the heap. <fencepost.h> reaches us through
 * malloc_info(). */
static const char *const allocator[] = {
	"malloc",
	"calloc",
	"realloc",
	"reallocarray",
	"free",
	"free_sized",
	"free_aligned_sized",
	"aligned_alloc",
	"memalign",
	"posix_memalign",
	"valloc",
	"pvalloc",
	"malloc_usable_size",
	"mallinfo",
	"mallinfo2",
	"malloc_stats",
	"malloc_info",
	"__libc_malloc",
	"__libc_calloc",
	"__libc_realloc",
	"__libc_free",
	"__libc_memalign",
	"__libc_valloc",
	"__libc_pvalloc",
};

static void redirect_allocator(void)
{
	struct fp_elf libc;
	struct fp_elf self;

	if (!fp_elf_at((uintptr_t)fp_glibc_address("malloc"), &libc) ||
	    !fp_elf_at((uintptr_t)allocator, &self))
		return;

	int saved = errno;
	for (size_t i = 0; i < FP_COUNT(allocator); i++) {
		const Elf64_Sym *theirs = fp_elf_export(&libc, allocator[i]);
		const Elf64_Sym *ours = fp_elf_export(&self, allocator[i]);

		if (theirs && ours)
			fp_elf_redirect_export(&libc, theirs, self.bias + ours->st_value);
	}
	errno = saved;
}

static void prepare_for(const char *file, int flags)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, redirect_allocator);
	if (flags & RTLD_DEEPBIND)
		fp_cxx_note_deepbind(file);
}

__attribute__((used)) static __typeof__(dlopen) *before_dlopen(const char *file, int flags)
{
	fp_interop_before_load(file);
	prepare_for(file, flags);
	return FP_REAL(dlopen);
}
FP_FORWARD(dlopen, before_dlopen);

__attribute__((used)) static __typeof__(dlmopen) *before_dlmopen(Lmid_t space, const char *file,
								 int flags)
{
	prepare_for(file, flags);
	if (space == LM_ID_NEWLM)
		fp_namespace_opening(file);
	return FP_REAL(dlmopen);
}
FP_FORWARD(dlmopen, before_dlmopen);

/* What an earlier load achieved can be told only while its objects are there. */
__attribute__((used)) static __typeof__(dlclose) *before_dlclose(void)
{
	fp_cxx_bound_deeply();
	fp_namespace_settle();
	return FP_REAL(dlclose);
}
FP_FORWARD(dlclose, before_dlclose);
