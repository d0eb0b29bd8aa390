/* kernel.c - entry points that only pass their arguments to the kernel, checked by its table.
 *
 * All take integers and pointers, so one prototype serves, whatever their number of arguments.
 */
#include "shim/checked.h"

#include "lib/detect/call/kernel.h"
#include "lib/elf/libc.h"
#include "lib/signal/mask.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>

typedef long system_function(long, long, long, long, long, long);

struct target {
	system_function *_Atomic function;
	bool foreign; /* it is a library's own, whose arguments may mean anything */
};

static FP_COLD void look_up(struct target *target, const char *name)
{
	void *next = fp_shim_next(name);

	target->foreign = next && next != fp_glibc_address(name);
	target->function = (system_function *)next;
}

static long call_target(const long *arguments, void *context)
{
	const struct target *target = context;

	return target->function(arguments[0], arguments[1], arguments[2], arguments[3],
				arguments[4], arguments[5]);
}

static long call_checked(struct target *target, long number, long *arguments,
			 const struct fp_caller *caller)
{
	__attribute__((cleanup(fp_call_end))) struct fp_call call = { .caller = *caller };
	const struct fp_argument *uses = fp_call_signature_of(number)->arguments;
	sigset_t mask;

	if (!target->function)
		look_up(target, caller->entry);
	if (!target->function) {
		errno = ENOSYS;
		return -1;
	}
	/* Handlers run under the mask that a call waits with. */
	for (size_t i = 0; i < FP_SYSTEM_ARGUMENTS; i++) {
		if (uses[i].use == FP_ARGUMENT_MASK && !target->foreign)
			arguments[i] = (long)fp_mask_without_faults(
				fp_call_reads(&call, (void *)arguments[i], uses[i].size), &mask);
	}
	return target->foreign ? call_target(arguments, target)
			       : fp_call_kernel(&call, number, arguments, call_target, target);
}

#define SYSTEM_CALL(name, number)                                                           \
	FP_EXPORT system_function fp_entry_##name __asm__(#name);                           \
	long fp_entry_##name(long first, long second, long third, long fourth, long fifth,  \
			     long sixth)                                                    \
	{                                                                                   \
		static struct target target;                                                \
		return call_checked(&target, number,                                        \
				    (long[]){ first, second, third, fourth, fifth, sixth }, \
				    FP_CALLER_NAMED(#name));                                \
	}

SYSTEM_CALL(ioctl, SYS_ioctl)
SYSTEM_CALL(fcntl, SYS_fcntl)
SYSTEM_CALL(fcntl64, SYS_fcntl)
SYSTEM_CALL(getdents64, SYS_getdents64)
SYSTEM_CALL(statfs, SYS_statfs)
SYSTEM_CALL(statfs64, SYS_statfs)
SYSTEM_CALL(fstatfs, SYS_fstatfs)
SYSTEM_CALL(fstatfs64, SYS_fstatfs)
SYSTEM_CALL(mknod, SYS_mknod)
SYSTEM_CALL(mknodat, SYS_mknodat)
SYSTEM_CALL(mkfifoat, SYS_mknodat)
SYSTEM_CALL(memfd_create, SYS_memfd_create)
SYSTEM_CALL(inotify_add_watch, SYS_inotify_add_watch)
SYSTEM_CALL(fanotify_mark, SYS_fanotify_mark)
SYSTEM_CALL(name_to_handle_at, SYS_name_to_handle_at)
SYSTEM_CALL(open_by_handle_at, SYS_open_by_handle_at)
SYSTEM_CALL(sendfile, SYS_sendfile)
SYSTEM_CALL(sendfile64, SYS_sendfile)
SYSTEM_CALL(splice, SYS_splice)
SYSTEM_CALL(copy_file_range, SYS_copy_file_range)
SYSTEM_CALL(mount, SYS_mount)
SYSTEM_CALL(umount, SYS_umount2)
SYSTEM_CALL(umount2, SYS_umount2)
SYSTEM_CALL(swapon, SYS_swapon)
SYSTEM_CALL(swapoff, SYS_swapon)
SYSTEM_CALL(setxattr, SYS_setxattr)
SYSTEM_CALL(lsetxattr, SYS_lsetxattr)
SYSTEM_CALL(fsetxattr, SYS_fsetxattr)
SYSTEM_CALL(getxattr, SYS_getxattr)
SYSTEM_CALL(lgetxattr, SYS_lgetxattr)
SYSTEM_CALL(fgetxattr, SYS_fgetxattr)
SYSTEM_CALL(listxattr, SYS_listxattr)
SYSTEM_CALL(llistxattr, SYS_llistxattr)
SYSTEM_CALL(flistxattr, SYS_flistxattr)
SYSTEM_CALL(removexattr, SYS_removexattr)
SYSTEM_CALL(lremovexattr, SYS_lremovexattr)
SYSTEM_CALL(fremovexattr, SYS_fremovexattr)
SYSTEM_CALL(vmsplice, SYS_vmsplice)
SYSTEM_CALL(process_vm_readv, SYS_process_vm_readv)
SYSTEM_CALL(process_vm_writev, SYS_process_vm_writev)
SYSTEM_CALL(sendmmsg, SYS_sendmmsg)
SYSTEM_CALL(recvmmsg, SYS_recvmmsg)
SYSTEM_CALL(ppoll, SYS_ppoll)
SYSTEM_CALL(__ppoll_chk, SYS_ppoll)
SYSTEM_CALL(select, SYS_select)
SYSTEM_CALL(pselect, SYS_pselect6)
SYSTEM_CALL(epoll_pwait, SYS_epoll_pwait)
SYSTEM_CALL(epoll_pwait2, SYS_epoll_pwait2)
SYSTEM_CALL(sigsuspend, SYS_rt_sigsuspend)
SYSTEM_CALL(sigtimedwait, SYS_rt_sigtimedwait)
SYSTEM_CALL(sigpending, SYS_rt_sigpending)
SYSTEM_CALL(signalfd, SYS_signalfd4)
SYSTEM_CALL(clock_nanosleep, SYS_clock_nanosleep)
SYSTEM_CALL(clock_settime, SYS_clock_settime)
SYSTEM_CALL(adjtimex, SYS_adjtimex)
SYSTEM_CALL(getitimer, SYS_getitimer)
SYSTEM_CALL(setitimer, SYS_setitimer)
SYSTEM_CALL(timer_gettime, SYS_timer_gettime)
SYSTEM_CALL(timer_settime, SYS_timer_settime)
SYSTEM_CALL(timerfd_gettime, SYS_timerfd_gettime)
SYSTEM_CALL(timerfd_settime, SYS_timerfd_settime)
SYSTEM_CALL(uname, SYS_uname)
SYSTEM_CALL(sysinfo, SYS_sysinfo)
SYSTEM_CALL(sethostname, SYS_sethostname)
SYSTEM_CALL(setdomainname, SYS_sethostname)
SYSTEM_CALL(klogctl, SYS_syslog)
SYSTEM_CALL(getentropy, FP_CALL_GETENTROPY)
SYSTEM_CALL(getgroups, SYS_getgroups)
SYSTEM_CALL(__getgroups_chk, SYS_getgroups)
SYSTEM_CALL(setgroups, SYS_setgroups)
SYSTEM_CALL(getresuid, SYS_getresuid)
SYSTEM_CALL(getresgid, SYS_getresgid)
SYSTEM_CALL(capget, SYS_capget)
SYSTEM_CALL(capset, SYS_capset)
SYSTEM_CALL(sched_getaffinity, SYS_sched_getaffinity)
SYSTEM_CALL(sched_setaffinity, SYS_sched_setaffinity)
SYSTEM_CALL(sched_getparam, SYS_sched_getparam)
SYSTEM_CALL(sched_setparam, SYS_sched_setparam)
SYSTEM_CALL(sched_setscheduler, SYS_sched_setscheduler)
SYSTEM_CALL(sched_rr_get_interval, SYS_sched_rr_get_interval)
SYSTEM_CALL(mincore, SYS_mincore)
SYSTEM_CALL(msgsnd, SYS_msgsnd)
SYSTEM_CALL(msgrcv, SYS_msgrcv)
SYSTEM_CALL(msgctl, SYS_msgctl)
SYSTEM_CALL(semop, SYS_semop)
SYSTEM_CALL(semtimedop, SYS_semtimedop)
SYSTEM_CALL(semctl, SYS_semctl)
SYSTEM_CALL(shmctl, SYS_shmctl)
SYSTEM_CALL(mq_send, SYS_mq_timedsend)
SYSTEM_CALL(mq_timedsend, SYS_mq_timedsend)
SYSTEM_CALL(mq_receive, SYS_mq_timedreceive)
SYSTEM_CALL(mq_timedreceive, SYS_mq_timedreceive)
