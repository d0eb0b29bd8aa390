/* seccomp.c - entry points that install a seccomp filter. */
#include "shim/process.h"
#include "shim/shim.h"

#include "lib/embed/embed.h"
#include "lib/glibc/startup.h"
#include "lib/os/seccomp.h"
#include "lib/procfs/maps.h"
#include "lib/stack/stack.h"

#include <errno.h>
#include <link.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/prctl.h>

extern FP_HIDDEN long (*fp_libc_syscall)(long number, ...);

/* Before any system call of ours. */
__attribute__((constructor(102))) static void start(void)
{
	fp_seccomp_inherit(fp_startup_variable(FP_SECCOMP_VARIABLE));
	if (fp_seccomp_is_active())
		fp_shim_note_process();
}

static int learn_module(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	fp_module_at((uintptr_t)object->dlpi_phdr);
	return 0;
}

/* What takes system calls is done while they are still allowed. */
static struct fp_filter *prepare(bool strict, long program)
{
	if (!strict && !program)
		return NULL;

	int saved = errno;
	if (!fp_seccomp_is_active())
		fp_shim_note_process();
	dl_iterate_phdr(learn_module, NULL);
	fp_stack_lock(); /* which sets up the unwinder */
	fp_stack_unlock();
	fp_embed_zydis(); /* for explaining a fault */
	fp_maps_remember();
	struct fp_filter *filter =
		strict ? fp_seccomp_add_strict() : fp_seccomp_add((const void *)program);
	errno = saved;
	return filter;
}

long fp_shim_may_filter(long number, long a, long b, long c, long d, long e)
{
	struct fp_filter *filter = NULL;

	if (number == SYS_seccomp && (unsigned)a <= SECCOMP_SET_MODE_FILTER)
		filter = prepare((unsigned)a == SECCOMP_SET_MODE_STRICT, c);
	else if (number == SYS_prctl && (int)a == PR_SET_SECCOMP)
		filter = prepare((int)b == SECCOMP_MODE_STRICT, c);

	long result = fp_libc_syscall(number, a, b, c, d, e);
	if (result < 0)
		fp_seccomp_withdraw(filter);
	return result;
}

FP_EXPORT int prctl(int option, ...)
{
	long rest[4];
	va_list arguments;

	va_start(arguments, option);
	for (size_t i = 0; i < FP_COUNT(rest); i++)
		rest[i] = va_arg(arguments, long);
	va_end(arguments);
	if (option != PR_SET_SECCOMP)
		return FP_REAL(prctl)(option, rest[0], rest[1], rest[2], rest[3]);
	return (int)fp_shim_may_filter(SYS_prctl, option, rest[0], rest[1], rest[2], rest[3]);
}
