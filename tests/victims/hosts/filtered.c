/* usage: filtered HOW [bug] [again]. Installs a seccomp filter that kills, and then uses the heap.
 *
 * HOW is "strict", "least" (an allow-list), "read-only" (a rule about an argument), a list of call
 * numbers to forbid, or "seed=N" for a random half of all calls. With "again" it executes itself
 * under that filter.
 */
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CALLS = 470, SKIP = 77 };

static struct sock_filter code[2 * CALLS + 8];
static unsigned short length;
static void *kept;

static void add(unsigned short operation, unsigned value, unsigned char otherwise)
{
	code[length++] = (struct sock_filter)BPF_JUMP(operation, value, 0, otherwise);
}

static void rule(unsigned call, unsigned action)
{
	add(BPF_JMP | BPF_JEQ, call, 1);
	add(BPF_RET, action, 0);
}

static void write_rules(char *how)
{
	add(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr), 0);
	rule(SYS_write, SECCOMP_RET_ALLOW);
	rule(SYS_exit_group, SECCOMP_RET_ALLOW);
	rule(SYS_brk, SECCOMP_RET_ALLOW);
	if (strcmp(how, "least") == 0) {
		rule(SYS_rt_sigreturn, SECCOMP_RET_ALLOW);
		add(BPF_RET, SECCOMP_RET_KILL_PROCESS, 0);
	} else if (strcmp(how, "read-only") == 0) {
		add(BPF_JMP | BPF_JEQ, SYS_mprotect, 3);
		add(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, args[2]), 0);
		add(BPF_JMP | BPF_JSET, PROT_WRITE | PROT_EXEC, 1);
		add(BPF_RET, SECCOMP_RET_TRAP, 0);
	} else if (strncmp(how, "seed=", strlen("seed=")) == 0) {
		unsigned seed = (unsigned)strtoul(how + strlen("seed="), NULL, 10);

		for (unsigned call = 0; call < CALLS; call++)
			if (rand_r(&seed) % 2)
				rule(call, SECCOMP_RET_KILL_PROCESS);
	} else {
		for (; *how; how += *how == ',')
			rule((unsigned)strtoul(how, &how, 10), SECCOMP_RET_KILL_PROCESS);
	}
	add(BPF_RET, SECCOMP_RET_ALLOW, 0);
}

static long install(char *how)
{
	if (strcmp(how, "strict") == 0)
		return prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
	write_rules(how);
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);

	struct sock_fprog program = { length, code };
	if (length % 4 == 0)
		return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
	return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program);
}

static void use_heap(int bug)
{
	for (size_t i = 0; i < 3000; i++) {
		kept = realloc(kept, 1 + i * 37 % 5000);
		free(calloc(1, i % 100 ? i : 100000));
	}
	for (int i = 0; i < 10; i++) {
		void *volatile block = malloc(24); /* @lose */

		if (!bug)
			free(block);
		block = NULL;
	}
}

int main(int argc, char **argv)
{
	int bug = argc > 2 && strcmp(argv[2], "bug") == 0;

	if (*argv[1] && install(argv[1]) != 0)
		return SKIP;
	if (strcmp(argv[argc - 1], "again") == 0)
		execl(argv[0], argv[0], "", bug ? "bug" : NULL, NULL);
	use_heap(bug);
	write(STDOUT_FILENO, "done\n", strlen("done\n"));
	if (strcmp(argv[1], "strict") == 0)
		syscall(SYS_exit, 0);
	return 0;
}
// NOLINTEND(clang-analyzer-unix.Malloc)
