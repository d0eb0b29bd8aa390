/* signatures.c - what each system call does with its arguments.
 *
 * futex is left out: waking a word that another thread has just freed is how locks are destroyed.
 * So are calls that keep an address for later, which a stand-in would not outlive.
 */
#include "lib/detect/call/kernel.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/timex.h>
#include <sys/utsname.h>
#include <time.h>

/* clang-format off */
#define TAKES(...) { { __VA_ARGS__ } }
#define VALUE { 0, FP_ARGUMENT_VALUE, 0 }
#define STRING { 0, FP_ARGUMENT_STRING, 0 }
#define UNKNOWN { 0, FP_ARGUMENT_UNKNOWN, 0 }
#define MESSAGE { sizeof(long), FP_ARGUMENT_UNKNOWN, 0 }
#define BITS { 0, FP_ARGUMENT_BITS, 1 }
#define MASK { sizeof(uint64_t), FP_ARGUMENT_MASK, 0 }
#define READS_N(count, type) { sizeof(type), FP_ARGUMENT_READ, count }
#define WRITES_N(count, type) { sizeof(type), FP_ARGUMENT_WRITTEN, count }
#define OFFERS(count, type) { sizeof(type), FP_ARGUMENT_OFFERED, count }
#define READS(type) READS_N(0, type)
#define WRITES(type) WRITES_N(0, type)
/* clang-format on */

static const struct fp_call_signature signatures[FP_CALL_COUNT] = {
	/* Files. */
	[SYS_read] = TAKES(VALUE, OFFERS(3, char)),
	[SYS_pread64] = TAKES(VALUE, OFFERS(3, char)),
	[SYS_write] = TAKES(VALUE, READS_N(3, char)),
	[SYS_pwrite64] = TAKES(VALUE, READS_N(3, char)),
	[SYS_open] = TAKES(STRING),
	[SYS_openat] = TAKES(VALUE, STRING),
	[SYS_openat2] = TAKES(VALUE, STRING, READS_N(4, char)),
	[SYS_access] = TAKES(STRING),
	[SYS_unlink] = TAKES(STRING),
	[SYS_unlinkat] = TAKES(VALUE, STRING),
	[SYS_mkdir] = TAKES(STRING),
	[SYS_rename] = TAKES(STRING, STRING),
	[SYS_renameat2] = TAKES(VALUE, STRING, VALUE, STRING),
	[SYS_readlink] = TAKES(STRING, OFFERS(3, char)),
	[SYS_readlinkat] = TAKES(VALUE, STRING, OFFERS(4, char)),
	[SYS_getcwd] = TAKES(OFFERS(2, char)),
	[SYS_stat] = TAKES(STRING, WRITES(struct stat)),
	[SYS_lstat] = TAKES(STRING, WRITES(struct stat)),
	[SYS_fstat] = TAKES(VALUE, WRITES(struct stat)),
	[SYS_newfstatat] = TAKES(VALUE, STRING, WRITES(struct stat)),
	[SYS_statx] = TAKES(VALUE, STRING, VALUE, VALUE, WRITES(struct statx)),
	[SYS_pipe] = TAKES(WRITES(int[2])),
	[SYS_pipe2] = TAKES(WRITES(int[2])),
	[SYS_ioctl] = TAKES(VALUE, VALUE, UNKNOWN),
	[SYS_fcntl] = TAKES(VALUE, VALUE, UNKNOWN),
	[SYS_getdents] = TAKES(VALUE, OFFERS(3, char)),
	[SYS_getdents64] = TAKES(VALUE, OFFERS(3, char)),
	[SYS_statfs] = TAKES(STRING, WRITES(struct statfs)),
	[SYS_fstatfs] = TAKES(VALUE, WRITES(struct statfs)),
	[SYS_mknod] = TAKES(STRING),
	[SYS_mknodat] = TAKES(VALUE, STRING),
	[SYS_memfd_create] = TAKES(STRING),
	[SYS_inotify_add_watch] = TAKES(VALUE, STRING),
	[SYS_fanotify_mark] = TAKES(VALUE, VALUE, VALUE, VALUE, STRING),
	[SYS_name_to_handle_at] = TAKES(VALUE, STRING, UNKNOWN, WRITES(int)),
	[SYS_open_by_handle_at] = TAKES(VALUE, UNKNOWN),
	[SYS_sendfile] = TAKES(VALUE, VALUE, WRITES(off_t)),
	[SYS_splice] = TAKES(VALUE, WRITES(off_t), VALUE, WRITES(off_t)),
	[SYS_copy_file_range] = TAKES(VALUE, WRITES(off_t), VALUE, WRITES(off_t)),
	[SYS_mount] = TAKES(STRING, STRING, STRING, VALUE, UNKNOWN),
	[SYS_umount2] = TAKES(STRING),
	[SYS_pivot_root] = TAKES(STRING, STRING),
	[SYS_swapon] = TAKES(STRING),
	[SYS_setxattr] = TAKES(STRING, STRING, READS_N(4, char)),
	[SYS_lsetxattr] = TAKES(STRING, STRING, READS_N(4, char)),
	[SYS_fsetxattr] = TAKES(VALUE, STRING, READS_N(4, char)),
	[SYS_getxattr] = TAKES(STRING, STRING, OFFERS(4, char)),
	[SYS_lgetxattr] = TAKES(STRING, STRING, OFFERS(4, char)),
	[SYS_fgetxattr] = TAKES(VALUE, STRING, OFFERS(4, char)),
	[SYS_listxattr] = TAKES(STRING, OFFERS(3, char)),
	[SYS_llistxattr] = TAKES(STRING, OFFERS(3, char)),
	[SYS_flistxattr] = TAKES(VALUE, OFFERS(3, char)),
	[SYS_removexattr] = TAKES(STRING, STRING),
	[SYS_lremovexattr] = TAKES(STRING, STRING),
	[SYS_fremovexattr] = TAKES(VALUE, STRING),

	/* Vectors, whose elements' own buffers are not followed here. */
	[SYS_readv] = TAKES(VALUE, READS_N(3, struct iovec)),
	[SYS_preadv] = TAKES(VALUE, READS_N(3, struct iovec)),
	[SYS_preadv2] = TAKES(VALUE, READS_N(3, struct iovec)),
	[SYS_writev] = TAKES(VALUE, READS_N(3, struct iovec)),
	[SYS_vmsplice] = TAKES(VALUE, READS_N(3, struct iovec)),
	[SYS_process_vm_readv] =
		TAKES(VALUE, READS_N(3, struct iovec), VALUE, READS_N(5, struct iovec)),
	[SYS_process_vm_writev] =
		TAKES(VALUE, READS_N(3, struct iovec), VALUE, READS_N(5, struct iovec)),
	[SYS_recvfrom] = TAKES(VALUE, UNKNOWN),
	[SYS_recvmsg] = TAKES(VALUE, WRITES(struct msghdr)),
	[SYS_sendmmsg] = TAKES(VALUE, WRITES_N(3, struct mmsghdr)),
	[SYS_recvmmsg] =
		TAKES(VALUE, WRITES_N(3, struct mmsghdr), VALUE, VALUE, WRITES(struct timespec)),

	/* Waits. */
	[SYS_poll] = TAKES(WRITES_N(2, struct pollfd)),
	[SYS_ppoll] = TAKES(WRITES_N(2, struct pollfd), VALUE, READS(struct timespec), MASK),
	[SYS_select] = TAKES(VALUE, BITS, BITS, BITS, WRITES(struct timeval)),
	[SYS_pselect6] = TAKES(VALUE, BITS, BITS, BITS, READS(struct timespec), MASK),
	[SYS_epoll_wait] = TAKES(VALUE, OFFERS(3, struct epoll_event)),
	[SYS_epoll_pwait] = TAKES(VALUE, OFFERS(3, struct epoll_event), VALUE, VALUE, MASK),
	[SYS_epoll_pwait2] =
		TAKES(VALUE, OFFERS(3, struct epoll_event), VALUE, READS(struct timespec), MASK),
	[SYS_rt_sigsuspend] = TAKES(MASK),
	[SYS_rt_sigtimedwait] = TAKES(READS(uint64_t), WRITES(siginfo_t), READS(struct timespec)),
	[SYS_rt_sigpending] = TAKES(WRITES(uint64_t)),
	[SYS_signalfd4] = TAKES(VALUE, READS(uint64_t)),
	[SYS_nanosleep] = TAKES(READS(struct timespec), UNKNOWN),
	[SYS_clock_nanosleep] = TAKES(VALUE, VALUE, READS(struct timespec), UNKNOWN),
	[SYS_wait4] = TAKES(VALUE, WRITES(int), VALUE, WRITES(struct rusage)),

	/* Time. */
	[SYS_clock_gettime] = TAKES(VALUE, WRITES(struct timespec)),
	[SYS_clock_settime] = TAKES(VALUE, READS(struct timespec)),
	[SYS_adjtimex] = TAKES(WRITES(struct timex)),
	[SYS_getitimer] = TAKES(VALUE, WRITES(struct itimerval)),
	[SYS_setitimer] = TAKES(VALUE, READS(struct itimerval), WRITES(struct itimerval)),
	[SYS_timer_gettime] = TAKES(VALUE, WRITES(struct itimerspec)),
	[SYS_timer_settime] =
		TAKES(VALUE, VALUE, READS(struct itimerspec), WRITES(struct itimerspec)),
	[SYS_timerfd_gettime] = TAKES(VALUE, WRITES(struct itimerspec)),
	[SYS_timerfd_settime] =
		TAKES(VALUE, VALUE, READS(struct itimerspec), WRITES(struct itimerspec)),

	/* The process and the system. */
	[SYS_uname] = TAKES(WRITES(struct utsname)),
	[SYS_sysinfo] = TAKES(WRITES(struct sysinfo)),
	[SYS_times] = TAKES(WRITES(struct tms)),
	[SYS_getrusage] = TAKES(VALUE, WRITES(struct rusage)),
	[SYS_sethostname] = TAKES(READS_N(2, char)),
	[SYS_syslog] = TAKES(VALUE, UNKNOWN),
	[SYS_getrandom] = TAKES(OFFERS(2, char)),
	[FP_CALL_GETENTROPY] = TAKES(WRITES_N(2, char)),
	[SYS_getgroups] = TAKES(VALUE, OFFERS(1, gid_t)),
	[SYS_setgroups] = TAKES(VALUE, READS_N(1, gid_t)),
	[SYS_getresuid] = TAKES(WRITES(uid_t), WRITES(uid_t), WRITES(uid_t)),
	[SYS_getresgid] = TAKES(WRITES(gid_t), WRITES(gid_t), WRITES(gid_t)),
	[SYS_capget] = TAKES(UNKNOWN, UNKNOWN),
	[SYS_capset] = TAKES(UNKNOWN, UNKNOWN),
	[SYS_sched_getaffinity] = TAKES(VALUE, VALUE, WRITES_N(2, char)),
	[SYS_sched_setaffinity] = TAKES(VALUE, VALUE, READS_N(2, char)),
	[SYS_sched_getparam] = TAKES(VALUE, WRITES(struct sched_param)),
	[SYS_sched_setparam] = TAKES(VALUE, READS(struct sched_param)),
	[SYS_sched_setscheduler] = TAKES(VALUE, VALUE, READS(struct sched_param)),
	[SYS_sched_rr_get_interval] = TAKES(VALUE, WRITES(struct timespec)),
	[SYS_sched_getattr] = TAKES(VALUE, UNKNOWN),
	[SYS_sched_setattr] = TAKES(VALUE, UNKNOWN),
	[SYS_mincore] = TAKES(VALUE, VALUE, UNKNOWN),
	[SYS_perf_event_open] = TAKES(UNKNOWN),
	[SYS_bpf] = TAKES(VALUE, UNKNOWN),
	[SYS_io_uring_setup] = TAKES(VALUE, UNKNOWN),
	[SYS_io_uring_register] = TAKES(VALUE, VALUE, UNKNOWN),
	[SYS_io_getevents] = TAKES(VALUE, VALUE, VALUE, UNKNOWN, READS(struct timespec)),
	[SYS_add_key] = TAKES(STRING, STRING, READS_N(4, char)),
	[SYS_keyctl] = TAKES(VALUE, UNKNOWN, UNKNOWN, UNKNOWN),

	/* Queues, semaphores and shared memory. */
	[SYS_msgsnd] = TAKES(VALUE, MESSAGE),
	[SYS_msgrcv] = TAKES(VALUE, MESSAGE),
	[SYS_msgctl] = TAKES(VALUE, VALUE, UNKNOWN),
	[SYS_semop] = TAKES(VALUE, READS_N(3, struct sembuf)),
	[SYS_semtimedop] = TAKES(VALUE, READS_N(3, struct sembuf), VALUE, READS(struct timespec)),
	[SYS_semctl] = TAKES(VALUE, VALUE, VALUE, UNKNOWN),
	[SYS_shmctl] = TAKES(VALUE, VALUE, UNKNOWN),
	[SYS_mq_timedsend] = TAKES(VALUE, READS_N(3, char)),
	[SYS_mq_timedreceive] = TAKES(VALUE, OFFERS(3, char), VALUE, WRITES(unsigned)),
};

const struct fp_call_signature *fp_call_signature_of(long number)
{
	for (size_t i = 0; number >= 0 && number < FP_CALL_COUNT && i < FP_SYSTEM_ARGUMENTS; i++) {
		if (signatures[number].arguments[i].use)
			return &signatures[number];
	}
	return NULL;
}
