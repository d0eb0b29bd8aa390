/* twins ROUNDS [timer]: runs each pair of tests/support/sequences.h from the same state, and names
 * those that leave different ones. */
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <ucontext.h>

enum { BLOCK = 2048, RED_ZONE = 128, STATUS_FLAGS = 0xcd5, DIRECTION_FLAG = 0x400 };

extern const struct sequence {
	void *code;
	long pointers[2], index, red_zone;
} sequences[];

struct state {
	uint64_t gprs[16], flags, masks[8];
	uint8_t red_zone[RED_ZONE], vectors[32][64];
} state;

uint64_t kept[5], turns[3], results[3], fixed = 0x1234567890;
int32_t indexes[16] = { 3, -9, 0, 21, 7, 7, -2, 12, 1, 30, -17, 4, 5, 9, -1, 2 };
void *entry;
int vector_level;
volatile bool running;

#define EACH_GPR(line)                                                                       \
	".set i, 0\n.irp r, rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15\n" \
	".if i != 4\n" line "\n.endif\n.set i, i + 1\n.endr\n"
#define EACH(count, line)                                                    \
	".altmacro\n.macro one n\n" line "\n.endm\n.set i, 0\n.rept " #count \
	"\none %i\n.set i, i + 1\n.endr\n.purgem one\n.noaltmacro\n"
#define VECTOR "state+328+64*\\n(%rip)"
#define MASK "state+136+8*\\n(%rip)"

void run(void);
/* clang-format off */
__asm__(".text\nrun:\n"
	".irp r, rbx,rbp,r12,r13,r14,r15\npush %\\r\n.endr\n"
	"lea 9f(%rip), %rax; push %rax; push state+128(%rip); popfq\n"
	EACH(16, "mov state+200+8*\\n(%rip), %rax; mov %rax, 8*\\n-128(%rsp)")
	"mov vector_level(%rip), %ecx; jrcxz 7f; loop 8f; jmp 1f; 7: jmp 0f; 8: jmp 2f\n"
	"0:" EACH(16, "movups " VECTOR ", %xmm\\n") "jmp 3f\n"
	"1:" EACH(16, "vmovups " VECTOR ", %ymm\\n") "jmp 3f\n"
	"2:" EACH(32, "vmovups " VECTOR ", %zmm\\n") EACH(8, "kmovq " MASK ", %k\\n")
	"3:" EACH_GPR("mov state+8*i(%rip), %\\r")
	"movb $1, running(%rip); jmp *entry(%rip); 9: movb $0, running(%rip)\n"
	EACH_GPR("mov %\\r, state+8*i(%rip)")
	"pushfq; pop state+128(%rip)\n"
	"cmpl $1, vector_level(%rip); je 1f; ja 2f\n"
	EACH(16, "movups %xmm\\n, " VECTOR) "jmp 3f\n"
	"1:" EACH(16, "vmovups %ymm\\n, " VECTOR) "jmp 3f\n"
	"2:" EACH(32, "vmovups %zmm\\n, " VECTOR) EACH(8, "kmovq %k\\n, " MASK)
	"3: .irp r, r15,r14,r13,r12,rbp,rbx\npop %\\r\n.endr\nret\n"
	".globl keep_red_zone\nkeep_red_zone: mov %rax, kept(%rip)\n"
	EACH(16, "mov 8*\\n-128(%rsp), %rax; mov %rax, state+200+8*\\n(%rip)")
	"mov kept(%rip), %rax; ret\n");
/* clang-format on */

static uint64_t next_random(void)
{
	static uint64_t seed = 1;

	seed ^= seed << 13;
	seed ^= seed >> 7;
	return seed ^= seed << 17;
}

static void scramble(void *bytes, size_t size)
{
	for (size_t i = 0; i < size / sizeof(uint64_t); i++)
		((uint64_t *)bytes)[i] = next_random() % 8 ? next_random() : 0;
}

struct outcome {
	struct state state;
	uint64_t results[3];
	uint8_t block[BLOCK];
};

static void observe(const struct sequence *sequence, const struct state *start,
		    const uint8_t *block, struct outcome *outcome)
{
	state = *start;
	entry = sequence->code;
	memset(results, 0, sizeof(results));
	run();
	state.flags &= STATUS_FLAGS;
	memset(state.red_zone, 0, RED_ZONE - (size_t)sequence->red_zone);
	outcome->state = state;
	memcpy(outcome->results, results, sizeof(results));
	memcpy(outcome->block, block, BLOCK);
}

/* With an instruction of its own, so that unset bytes count as any others. */
static size_t first_difference(const void *one, const void *other, size_t size)
{
	size_t left = size + 1;

	__asm__("repe cmpsb" : "+S"(one), "+D"(other), "+c"(left) : : "memory", "cc");
	return size - left;
}

static bool agree(const struct sequence *pair, int round)
{
	static struct outcome outcomes[3];
	static uint8_t contents[BLOCK];
	struct state start;
	uint8_t *block = aligned_alloc(16, BLOCK);

	if (round % 2)
		scramble(block, BLOCK);
	memcpy(contents, block, BLOCK);
	scramble(&start, sizeof(start));
	start.flags &= STATUS_FLAGS & ~DIRECTION_FLAG;
	start.gprs[pair->pointers[0]] = (uintptr_t)block + BLOCK / 2;
	start.gprs[pair->pointers[1]] = (uintptr_t)block + BLOCK / 2 + (round % 3 ? round % 64 : 0);
	start.gprs[pair->index] = next_random() % 32 - 16;

	observe(&pair[0], &start, block, &outcomes[0]);
	memcpy(block, contents, BLOCK);
	observe(&pair[1], &start, block, &outcomes[1]);
	free(block);

	size_t at = first_difference(&outcomes[0], &outcomes[1], sizeof(*outcomes));
	if (at < sizeof(*outcomes))
		printf("moved%td differs at byte %zu in round %d\n", (pair - sequences) / 2, at,
		       round);
	return at == sizeof(*outcomes);
}

extern const char __executable_start[], etext[];
static volatile long ticks, strays;
static long *scratch;

static void on_tick(int number, siginfo_t *info, void *context)
{
	const char *pc = (const char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];

	for (int i = 0; i < 8; i++)
		scratch[i] += number + info->si_code;
	ticks += running;
	strays += running && (pc < __executable_start || pc >= etext);
}

static void start_timer(void)
{
	struct timeval period = { .tv_usec = 60 };

	scratch = calloc(8, sizeof(*scratch));
	sigaction(
		SIGALRM,
		&(struct sigaction){ .sa_sigaction = on_tick, .sa_flags = SA_SIGINFO | SA_RESTART },
		NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ period, period }, NULL);
}

int main(int argc, char **argv)
{
	int rounds = (int)strtol(argv[1], NULL, 10);

	vector_level = __builtin_cpu_supports("avx512bw") ? 2 : !!__builtin_cpu_supports("avx");
	if (argc > 2)
		start_timer();
	for (const struct sequence *pair = sequences; pair->code; pair += 2)
		for (int round = 0; round < rounds && agree(pair, round); round++)
			continue;
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	if (strays || (argc > 2 && !ticks))
		printf("%ld of %ld signals showed an address that is not the program's\n", strays,
		       ticks);
	puts("done");
	return 0;
}
