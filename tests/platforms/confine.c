/* Usage: confine PROGRAM [ARG]... Runs it under a seccomp filter like Docker's default one for a
 * container without extra capabilities. */
#include <errno.h>
#include <linux/sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <unistd.h>

static char denied[] =
	"acct add_key bpf chroot clock_settime delete_module fanotify_init finit_module fsconfig "
	"fsmount fsopen fspick get_mempolicy init_module io_uring_enter io_uring_register "
	"io_uring_setup ioperm iopl kcmp kexec_file_load kexec_load keyctl mbind migrate_pages "
	"mount mount_setattr move_mount move_pages open_by_handle_at open_tree perf_event_open "
	"pidfd_getfd pivot_root process_madvise quotactl reboot request_key set_mempolicy "
	"setdomainname sethostname setns settimeofday swapoff swapon sysfs syslog umount2 unshare "
	"uselib userfaultfd ustat vhangup";

static void check(int result, const char *what)
{
	if (result != 0) {
		fprintf(stderr, "confine: %s: %s\n", what, strerror(-result));
		exit(1);
	}
}

static void deny_flag(scmp_filter_ctx filter, int call, scmp_datum_t mask, scmp_datum_t flag)
{
	check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), call, 1,
			       SCMP_A0(SCMP_CMP_MASKED_EQ, mask, flag)),
	      "a flag");
}

int main(int argc, char **argv)
{
	static const scmp_datum_t namespaces[] = { CLONE_NEWCGROUP, CLONE_NEWIPC, CLONE_NEWNET,
						   CLONE_NEWNS,	    CLONE_NEWPID, CLONE_NEWUSER,
						   CLONE_NEWUTS };
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	if (argc < 2 || !filter)
		return 1;
	check(seccomp_arch_add(filter, SCMP_ARCH_X86), "x86");
	for (char *name = strtok(denied, " "); name; name = strtok(NULL, " "))
		check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM),
				       seccomp_syscall_resolve_name(name), 0),
		      name);
	check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0), "clone3");
	for (size_t i = 0; i < sizeof(namespaces) / sizeof(*namespaces); i++)
		deny_flag(filter, SCMP_SYS(clone), namespaces[i], namespaces[i]);
	/* All bits set is a query, which is allowed. */
	deny_flag(filter, SCMP_SYS(personality), ADDR_NO_RANDOMIZE | 1U << 31, ADDR_NO_RANDOMIZE);
	check(seccomp_load(filter), "loading the filter");
	execvp(argv[1], argv + 1);
	check(-errno, argv[1]);
}
