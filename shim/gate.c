/* gate.c - keep the library's own system calls within the program's seccomp filters.
 *
 * The linker sends the library's calls of each routine here (see wrap.awk). A call that a filter
 * forbids is not made, and fails. Any libc routine that makes a system call for us needs a row.
 */
#include "shim/process.h"

#include "lib/os/seccomp.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <time.h>

/* Every argument of these routines is an integer or a pointer, so one type serves them all. */
#define PARAMETERS (long a, long b, long c, long d, long e, long f)
typedef long routine PARAMETERS;

static long fail(int error)
{
	errno = error;
	return -1;
}

/* otherwise is the result of a refused call, and may use `error`. The rest is the system call. */
#define GATE_OR(otherwise, name, ...)                                          \
	extern FP_HIDDEN routine *fp_libc_##name;                              \
	routine __wrap_##name;                                                 \
	long __wrap_##name PARAMETERS                                          \
	{                                                                      \
		int error = ERROR_OF(__VA_ARGS__);                             \
		return error ? (otherwise) : fp_libc_##name(a, b, c, d, e, f); \
	}
#define ERROR_OF(...)                                                                      \
	(fp_seccomp_is_active()                                                            \
		 ? fp_seccomp_error((const long[1 + FP_SYSCALL_ARGUMENTS]){ __VA_ARGS__ }) \
		 : 0)
#define GATE_AS(name, ...) GATE_OR(fail(error), name, __VA_ARGS__)
#define GATE(name) GATE_AS(name, SYS_##name, a, b, c, d, e, f)

/* glibc makes a thread's clock from its id, without asking the kernel. */
static long thread_id(void)
{
	enum { CLOCK_KIND_BITS = 3 };
	clockid_t clock = 0;

	pthread_getcpuclockid(pthread_self(), &clock);
	return ~(clock >> CLOCK_KIND_BITS);
}

extern FP_HIDDEN long (*fp_libc_syscall)(long number, ...);
static long process_id;

void fp_shim_note_process(void)
{
	process_id = FP_SECCOMP_ALLOWS(SYS_getpid) ? fp_libc_syscall(SYS_getpid) : thread_id();
}

GATE_OR(process_id, getpid, SYS_getpid)
GATE_OR(thread_id(), gettid, SYS_gettid)
/* The vDSO serves the coarse clock with neither a system call nor the time-stamp counter, which
 * strict mode forbids too. */
GATE_OR(fp_libc_clock_gettime(CLOCK_MONOTONIC_COARSE, b, c, d, e, f), clock_gettime,
	SYS_clock_gettime, a, b)
GATE_OR(error, pthread_sigmask, SYS_rt_sigprocmask, a, b, c, sizeof(uint64_t))
GATE_OR(error, posix_fallocate, SYS_fallocate, a, 0, b, c)
GATE_OR((fail(error), 0), realpath, SYS_readlink)

GATE_AS(clone, SYS_clone, c, b)
GATE_AS(faccessat, SYS_faccessat2, a, b, c, d)
GATE_AS(fstatat, SYS_newfstatat, a, b, c, d)
GATE_AS(getrlimit, SYS_prlimit64, 0, a, 0, b)
GATE_AS(raise, SYS_tgkill, process_id, thread_id(), a)
GATE_AS(setrlimit, SYS_prlimit64, 0, a, b, 0)
GATE_AS(sigaction, SYS_rt_sigaction, a, b, c, sizeof(uint64_t))
GATE_AS(stat, SYS_newfstatat, AT_FDCWD, a, b)
GATE_AS(statvfs, SYS_statfs, a, b)
/* Which call glibc makes for this depends on its release. */
GATE_AS(fstat, ERROR_OF(SYS_fstat, a, b) ? SYS_fstat : SYS_newfstatat, a, b, b, AT_EMPTY_PATH)

GATE(access)
GATE(chdir)
GATE(dup2)
GATE(fchmod)
GATE(flock)
GATE(getdents64)
GATE(getegid)
GATE(geteuid)
GATE(getgid)
GATE(getppid)
GATE(getsockopt)
GATE(getuid)
GATE(getxattr)
GATE(kill)
GATE(lchown)
GATE(madvise)
GATE(mincore)
GATE(mkdir)
GATE(mmap)
GATE(mprotect)
GATE(mremap)
GATE(munlock)
GATE(munmap)
GATE(pipe2)
GATE(prctl)
GATE(readlink)
GATE(setsockopt)
GATE(sigaltstack)
GATE(socket)
GATE(sysinfo)
GATE(umask)

long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f);

long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	/* Only the program's own wish to end gets here, and there is no way back from that. */
	int error = number == SYS_exit_group ? 0 : ERROR_OF(number, a, b, c, d, e, f);

	return error ? fail(error) : fp_libc_syscall(number, a, b, c, d, e, f);
}
