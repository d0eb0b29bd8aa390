/* code.c - programs that change their code, have unusual code, or take away what translation needs.
 */
#include "tests/victims/translate/hazard.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096, JUMP = 5, READ_EXECUTE = PROT_READ | PROT_EXEC };
static int *cell;

static APART int real(const int *value)
{
	return value[0] * 3 + value[1];
}

static APART int mock(const int *value)
{
	return -value[0];
}

static APART int call_real(void)
{
	return real(cell) + cell[1];
}

static void make_jump(uint8_t bytes[static JUMP])
{
	int32_t distance = (int32_t)((char *)mock - (char *)real - JUMP);

	bytes[0] = 0xe9;
	memcpy(bytes + 1, &distance, sizeof(distance));
}

static int protect_by_number(void *pages, size_t size, int protection)
{
	return (int)syscall(SYS_mprotect, pages, size, protection);
}

static void swap_code(uint8_t bytes[static JUMP], int (*protect)(void *, size_t, int))
{
	void *pages = (void *)((uintptr_t)real & -PAGE);
	size_t size = (size_t)((char *)real + JUMP - (char *)pages);
	uint8_t old[JUMP];

	protect(pages, size, READ_EXECUTE | PROT_WRITE);
	memcpy(old, real, JUMP);
	memcpy(real, bytes, JUMP);
	memcpy(bytes, old, JUMP);
	protect(pages, size, READ_EXECUTE);
}

/* The first time is before its translation. */
static void mock_with(int (*protect)(void *, size_t, int))
{
	uint8_t bytes[JUMP];
	long sum = 0;

	make_jump(bytes);
	for (int i = 0; i < 400; i++) {
		swap_code(bytes, protect);
		sum = sum % 1000003 * 7 + call_real();
	}
	printf("%ld\n", sum);
}

static void mocking(void)
{
	mock_with(mprotect);
}

static void mocking_by_number(void)
{
	mock_with(protect_by_number);
}

static void mocking_for_good(void)
{
	uint8_t bytes[JUMP];

	printf("%d\n", call_real());
	make_jump(bytes);
	swap_code(bytes, mprotect);
	printf("%d\n", call_real());
}

static void mocking_through_file(void)
{
	uint8_t bytes[JUMP];

	printf("%d\n", call_real());
	make_jump(bytes);
	if (pwrite(open("/proc/self/mem", O_RDWR), bytes, JUMP, (off_t)real) != JUMP)
		exit(SKIPPED);
	printf("%d\n", call_real());
}

static void harden(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[512];

	while (fgets(line, sizeof(line), maps)) {
		char *rest;
		uintptr_t start = strtoul(line, &rest, 16);
		uintptr_t end = strtoul(rest + 1, &rest, 16);

		if (rest[3] == 'x' && !strchr(rest, '[') &&
		    mprotect((void *)start, end - start, READ_EXECUTE) != 0)
			perror(line);
	}
	fclose(maps);
	printf("%d\n", call_real());
}

static void forbid_writable_code(void)
{
	enum { SET_MDWE = 65 };

	if (prctl(SET_MDWE, 1, 0, 0, 0) != 0)
		exit(SKIPPED);
	harden();
}

static void forbid_and_execute(void)
{
	forbid_writable_code();
	execl("/proc/self/exe", "code", "zydis", NULL);
}

static void filter_later(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 1, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigprocmask, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 5, rules }) != 0)
		exit(SKIPPED);
	printf("%d\n", call_real());
}

static void map_at(uintptr_t address, int flags)
{
	size_t size = 64 * PAGE;
	volatile char *pages = mmap((void *)address, size, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
	long sum = 0;

	for (size_t i = 0; i < size; i++)
		pages[i] = (char)0xff;
	for (size_t i = 0; i < size; i++)
		sum += pages[i] + (i % PAGE ? 0 : read_at(0));
	printf("%p %ld\n", (void *)pages, sum);
}

static void map_in_shadow(void)
{
	map_at(0x100000000, 0);
	map_at(0xc000000000, MAP_FIXED_NOREPLACE);
	map_at(0xc000020000, MAP_FIXED);
	map_at(0x100000000000, MAP_FIXED);
	map_at(0x600000000000, MAP_FIXED_NOREPLACE);
}

/* The second would be the shadow of the first. */
static void map_over_shadow(void)
{
	map_at(0x600000000000, MAP_FIXED_NOREPLACE);
	map_at(0x18007fe00000, MAP_FIXED_NOREPLACE);
	map_at(0x600000000000, MAP_FIXED);
}

/* Spins in a restartable sequence, which only the kernel can end, by preempting it. */
static APART void await_restart(void *area)
{
	__asm__ volatile goto(".pushsection __rseq_cs, \"aw\"; .balign 32\n"
			      "3: .quad 0, 1f, 2f - 1f, 4f; .popsection\n"
			      ".pushsection __rseq_failure, \"ax\"; .long 0x53053053\n"
			      "4: jmp %l[restarted]; .popsection\n"
			      "lea 3b(%%rip), %%rax; mov %%rax, 8(%0)\n"
			      "1: cmpq $0, 8(%0); jne 1b\n2:"
			      :
			      : "r"(area)
			      : "rax", "memory"
			      : restarted);
	return;
restarted:
	cell[0] = 0;
}

static void restartable(void)
{
	const unsigned *size = dlsym(RTLD_DEFAULT, "__rseq_size");
	const ptrdiff_t *offset = dlsym(RTLD_DEFAULT, "__rseq_offset");

	if (!size || !*size)
		exit(SKIPPED);
	signal(SIGALRM, (void (*)(int))getpid);
	ualarm(1000, 1000);
	for (int tries = 0; tries < 20 && cell[0]; tries++)
		await_restart((char *)__builtin_thread_pointer() + *offset);
	ualarm(0, 0);
	printf("%d\n", cell[0]);
}

static void own_zydis(void)
{
	ZydisDecodedInstruction instruction;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ZydisDecoderDecodeInstruction(&decoder, NULL, "\x48\x8b\x07", 3, &instruction);
	puts(ZydisMnemonicGetString(instruction.mnemonic));
}

/* It displaces libc's in every case, and the translator must not come here. */
APART void *memcpy(void *to, const void *from, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((volatile char *)to)[i] = ((const char *)from)[i];
	return to;
}

static int use_plugin(void *plugin)
{
	int result = ((int (*)(const int *))dlsym(plugin, "work"))(cell);

	dlclose(plugin);
	return result;
}

static void plugins(void)
{
	printf("%d\n", use_plugin(dlopen("plugin.so", RTLD_LAZY)));
	printf("%d\n", use_plugin(dlopen("relocated.so", RTLD_NOW)));
}

static void namespace(void)
{
	printf("%d\n", use_plugin(dlmopen(LM_ID_NEWLM, "plugin.so", RTLD_NOW)));
	plugins();
}

static long pages_in_use(int column)
{
	FILE *file = fopen("/proc/self/statm", "r");
	char line[128];
	char *rest = fgets(line, sizeof(line), file);
	long pages = 0;

	fclose(file);
	for (int i = 0; i <= column; i++)
		pages = strtol(rest, &rest, 10);
	return pages;
}

static void reload(void)
{
	long mapped = 0, resident = 0, sum = 0;

	for (int i = 0; i < 400; i++) {
		sum += use_plugin(dlopen(i % 2 ? "plugin.so" : "relocated.so", RTLD_NOW));
		if (i == 200) {
			mapped = pages_in_use(0);
			resident = pages_in_use(1);
		}
	}
	printf("%ld %d %d\n", sum, pages_in_use(0) - mapped < 20000,
	       pages_in_use(1) - resident < 1500);
}

int main(int argc, char **argv)
{
	static const struct hazard hazards[] = {
		{ "mock", mocking },
		{ "mock-by-number", mocking_by_number },
		{ "mock-for-good", mocking_for_good },
		{ "mock-through-file", mocking_through_file },
		{ "harden", harden },
		{ "mdwe", forbid_writable_code },
		{ "mdwe-inherited", forbid_and_execute },
		{ "seccomp", filter_later },
		{ "map-in-shadow", map_in_shadow },
		{ "map-over-shadow", map_over_shadow },
		{ "rseq", restartable },
		{ "zydis", own_zydis },
		{ "plugins", plugins },
		{ "dlmopen", namespace },
		{ "reload", reload },
	};

	cell = calloc(2, sizeof(*cell));
	cell[0] = 4;
	cell[1] = 6;
	return run_hazard(hazards, sizeof(hazards) / sizeof(*hazards), argc, argv);
}
