/* syscall.c - the entry point of syscall(). What is done through it gets the same care as what is
 * done through the function of that name. */
#include "shim/checked.h"
#include "shim/process.h"

#include "lib/arch/x86_64/syscall.h"
#include "lib/detect/call/kernel.h"

#include <linux/sched.h>
#include <sys/syscall.h>

FP_NOTED_SYSCALL(fp_noted_syscall, fp_libc_syscall);

static long make_call(const long *arguments, void *number)
{
	return fp_noted_syscall(*(const long *)number, arguments[0], arguments[1], arguments[2],
				arguments[3], arguments[4], arguments[5]);
}

/* The following are jumped to, with the arguments of syscall(). */

static long checked(int call_number, long first, long second, long third, long fourth, long fifth,
		    long sixth)
{
	__attribute__((cleanup(fp_call_end))) struct fp_call call = { .caller = *FP_CALLER_NAMED(
									      "syscall") };
	long number = call_number;

	return fp_call_kernel(&call, number, (long[]){ first, second, third, fourth, fifth, sixth },
			      make_call, &number);
}

static long forks(long number, long first, long second, long third, long fourth, long fifth)
{
	fp_shim_before_fork();

	long pid = fp_noted_syscall(number, first, second, third, fourth, fifth);
	fp_shim_after_fork(pid == 0);
	return pid;
}

static long executes(long number, const char *path, char *const *argv, char *const *envp)
{
	(void)number;
	return fp_shim_execve(FP_CALLER_NAMED("syscall"), path, argv, envp);
}

static long exits(long number, int status)
{
	(void)number;
	fp_shim_exit(status);
}

static long protects(int number, void *pages, size_t size, int protection, int key)
{
	return fp_shim_protect(pages, size, protection, number == SYS_mprotect ? NULL : &key);
}

static void *maps(long number, void *address, size_t size, int protection, int flags, int fd,
		  long offset)
{
	(void)number;
	return fp_shim_map(address, size, protection, flags, fd, offset);
}

/* Does the child go on from the call, on a copy of our memory? */
static bool is_like_fork(uint64_t flags, uint64_t stack)
{
	return !stack && !(flags & (CLONE_VM | CLONE_SETTLS | CLONE_VFORK));
}

static void *handler_of(long number, long first, long second, long third)
{
	void *unchanged = fp_noted_syscall;
	const struct clone_args *request = (const struct clone_args *)first;

	switch (number) {
	case SYS_futex:
		return unchanged;
	case SYS_write: /* of one byte, it is how libunwind asks whether an address can be read */
		return third == 1 ? unchanged : (void *)checked;
	case SYS_prctl:
	case SYS_seccomp:
		return fp_shim_may_filter;
	case SYS_mprotect:
	case SYS_pkey_mprotect:
		return protects;
	case SYS_mmap:
		return first ? (void *)maps : unchanged;
	case SYS_exit_group:
		return exits;
	case SYS_execve:
		return executes;
	case SYS_fork:
		return forks;
	case SYS_clone:
		return is_like_fork((uint64_t)first, (uint64_t)second) ? (void *)forks : unchanged;
	case SYS_clone3:
		return request && fp_call_can_read(request, CLONE_ARGS_SIZE_VER0) &&
				       is_like_fork(request->flags, request->stack)
			       ? (void *)forks
			       : unchanged;
	default:
		return fp_call_signature_of(number) ? (void *)checked : unchanged;
	}
}

__attribute__((used)) static struct fp_onward route(va_list arguments)
{
	int number = va_arg(arguments, int);
	long first = va_arg(arguments, long);
	long second = va_arg(arguments, long);

	return (struct fp_onward){ .function = handler_of(number, first, second,
							  va_arg(arguments, long)) };
}
FP_FORWARD_VARIADIC(syscall, route);
