#include "tests/support/sequences.h"

#include <stdbool.h>
#include <string.h>

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, GPRS = 16 };
enum { DEEPEST = 2, LONGEST_RUN = 14 };

/* In a line, these stand for something chosen at random:
 *   Q L W B  a register that holds data, by width      M  a memory operand; A, one aligned to 16
 *   X Y Z    a vector; K a mask                        I  a small number; C a condition
 *   P        a pointer to the block; J its index
 * An instruction that leaves flags undefined is followed by one that defines them. */
/* clang-format off */
static const char *const scalar_lines[] = {
	"mov M, Q", "mov M, L", "mov M, W", "mov M, B", "mov Q, M", "mov L, M", "mov W, M",
	"mov B, M", "movq $I, M", "movb $I, M", "movzbl M, L", "movswq M, Q", "movslq M, Q",
	"add M, Q", "adc M, L", "sbb Q, M", "adc B, M", "sub L, M", "xor M, W", "or Q, M",
	"and M, L", "cmp M, Q", "cmpl $I, M", "test B, M", "incl M", "decw M", "negq M", "notb M",
	"setC M", "setC B", "cmovC M, Q", "cmovC L, L", "xchg Q, M", "lock xadd L, M", "lea M, Q",
	"mov Q, Q", "mov $I, L", "mov $0xcdcdcdcd, L", "xor L, L", "add Q, Q", "adc L, L", "inc Q",
	"dec B", "cmp Q, Q", "test L, L", "stc", "cmc", "bswap Q", "shl $0, Q", "shl $32, L",
	"rcl $1, Q", "rorl $1, M", "rol $1, Q", "shlq %cl, M; sub Q, Q", "imul M, Q; add Q, Q",
	"bsf M, Q; cmp Q, Q", "btsl $I, M; cmp L, L", "shld $3, Q, M; cmp Q, Q", "nopw M",
	"prefetcht0 M", "add fixed(%rip), Q", "cmpb $I, fixed+3(%rip)", "mov %fs:0, Q",
	"movups M, X", "movups X, M", "movaps A, X", "movaps X, A", "paddd A, X", "movq M, X",
	"movd X, M", "movhps M, X", "pinsrw $1, M, X", "ucomisd M, X", "pmovmskb X, L", "movq Q, X",
	"fildl M; fistpq M", "fldt M; fstpt M", "movnti Q, M",
};
static const char *const avx2_lines[] = {
	"vmovdqu M, Y", "vmovdqu Y, M", "vpaddb M, Y, Y", "vpbroadcastw M, Y", "vptest M, Y",
	"vpmaskmovd M, Y, Y", "vpmaskmovq Y, Y, M", "vmaskmovps X, X, M", "vextracti128 $1, Y, M",
	"vzeroupper", "shlx Q, M, Q", "mulx M, Q, Q", "movbe M, L",
	"vmovdqu indexes(%rip), %ymm1; vpgatherdd %ymm2, I(P,%ymm1,4), %ymm3",
	"vpmovsxdq indexes(%rip), %ymm9; vpgatherqq %ymm4, (P,%ymm9,8), %ymm12",
};
static const char *const avx512_lines[] = {
	"vmovdqu64 M, Z", "vmovdqu64 Z, M", "vmovdqu8 M, Z{K}", "vmovdqu16 Z, M{K}", "kmovq M, K",
	"vpaddd M{1to16}, Z, Z{K}{z}", "vpcmpeqb M, Z, K", "vpcompressd Z, M{K}", "kmovw K, M",
	"vpexpandq M, Z{K}", "vpmovqb Z, M{K}", "kortestw K, K", "vmovdqu32 64(P), Z",
	"vmovdqu32 indexes(%rip), %zmm17; vpgatherdd (P,%zmm17,2), %zmm5{K}",
	"vmovdqu32 indexes(%rip), %zmm6; vpscatterdd Z, I(P,%zmm6,4){K}",
};
static const char *const string_lines[] = {
	"rep movsb", "rep stosl", "rep movsq", "repe cmpsb", "repne scasb", "lodsw", "movsl", "stosb",
	"std; rep movsw; cld", "std; rep stosb; cld", "mov $5, %ecx; rep stosq",
};
/* clang-format on */
static const char *const conditions[] = { "o", "no", "b", "ae", "e",  "ne", "be",
					  "a", "s",  "p", "l",	"ge", "le", "g" };

struct writer {
	GString *out;
	GRand *random;
	const char *name;
	bool described; /* by unwind tables */
	bool calls;
	int red_zone; /* the bytes of it that are used */
	int pointers[2], index;
	GString *cold;
	unsigned labels;
};

#define PUT(w, ...) g_string_append_printf((w)->out, __VA_ARGS__)
#define ANY(w, list) (list)[below(w, G_N_ELEMENTS(list))]

static int below(struct writer *w, int limit)
{
	return g_rand_int_range(w->random, 0, limit);
}

static void put_register(struct writer *w, int number, char width)
{
	static const char *const names[] = { "ax", "cx", "dx", "bx", "sp", "bp", "si", "di" };
	static const char *const bytes[] = { "al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil" };
	size_t kind = (size_t)(strchr("QLWB", width) - "QLWB");

	if (number > RDI)
		PUT(w, "%%r%d%s", number, (const char *[]){ "", "d", "w", "b" }[kind]);
	else
		PUT(w, "%%%s%s", (const char *[]){ "r", "e", "", "" }[kind],
		    width == 'B' ? bytes[number] : names[number]);
}

static int free_register(struct writer *w)
{
	for (;;) {
		int number = below(w, GPRS);

		if (number != RSP && number != w->pointers[0] && number != w->pointers[1] &&
		    number != w->index)
			return number;
	}
}

static void put_line(struct writer *w, const char *line);

static void put_memory(struct writer *w)
{
	int form = below(w, 10);

	if (form == 0 && w->red_zone) {
		PUT(w, "%d(%%rsp)", -64 - below(w, w->red_zone - 63));
		return;
	}
	PUT(w, "%d(", form < 4 ? 8 * below(w, 8) : below(w, 400) - 200);
	if (form == 5) {
		put_line(w, "J,P");
	} else {
		put_line(w, form > 6 ? "P,J" : "P");
		if (form > 6)
			PUT(w, ",%d", 1 << below(w, 4));
	}
	PUT(w, ")");
}

static void put_line(struct writer *w, const char *line)
{
	for (; *line; line++) {
		if (strchr("QLWB", *line)) {
			put_register(w, free_register(w), *line);
		} else if (strchr("XYZ", *line)) {
			PUT(w, "%%%cmm%d", g_ascii_tolower(*line),
			    below(w, *line == 'Z' ? 32 : 16));
		} else if (*line == 'M') {
			put_memory(w);
		} else if (*line == 'A') {
			PUT(w, "%d(", 16 * below(w, 12) - 96);
			put_register(w, w->pointers[0], 'Q');
			PUT(w, ")");
		} else if (*line == 'P' || *line == 'J') {
			put_register(w, *line == 'P' ? ANY(w, w->pointers) : w->index, 'Q');
		} else if (*line == 'K') {
			PUT(w, "%%k%d", 1 + below(w, 7));
		} else if (*line == 'I') {
			PUT(w, "%d", below(w, 32));
		} else if (*line == 'C') {
			PUT(w, "%s", ANY(w, conditions));
		} else {
			g_string_append_c(w->out, *line);
		}
	}
}

static void put_instruction(struct writer *w)
{
	int kind = below(w, 8);

	if (kind == 0 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
		put_line(w, ANY(w, avx512_lines));
	else if (kind == 1 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
		put_line(w, ANY(w, avx2_lines));
	else
		put_line(w, ANY(w, scalar_lines));
	PUT(w, "\n");
}

/* Its registers may be the sequence's pointers, so they are put back. */
static void put_string_instruction(struct writer *w)
{
	put_line(w, "mov %rsi, kept(%rip); mov %rdi, kept+8(%rip); mov %rcx, kept+16(%rip)\n"
		    "mov %rax, kept+24(%rip); mov P, kept+32(%rip); lea I(P), %rdi\n"
		    "mov kept+32(%rip), %rsi; mov $I, %ecx\n");
	PUT(w, "%s\n", ANY(w, string_lines));
	PUT(w,
	    "mov %%rcx, results(%%rip); mov %%rdi, results+8(%%rip); mov %%rax, results+16(%%rip)\n"
	    "mov kept(%%rip), %%rsi; mov kept+8(%%rip), %%rdi; mov kept+16(%%rip), %%rcx\n"
	    "mov kept+24(%%rip), %%rax\n");
}

static void put_run(struct writer *w, int depth);

static void put_switch(struct writer *w, const char *label, int depth)
{
	int gpr = free_register(w);

	g_autoptr(GString) name = g_string_new(NULL);
	GString *out = w->out;
	w->out = name;
	put_register(w, gpr, 'Q');
	w->out = out;

	const char *r = name->str;
	PUT(w, "and $1, %s; mov %s, kept(%%rip); lea %s_table(%%rip), %s\n", r, r, label, r);
	PUT(w, "shlq $3, kept(%%rip); add kept(%%rip), %s\n", r);
	if (below(w, 2))
		PUT(w, "jmp *(%s)\n", r);
	else
		PUT(w, "mov (%s), %s; jmp *%s\n", r, r, r);
	PUT(w, ".pushsection .data.rel.ro; %s_table: .quad %s_0, %s_1; .popsection\n", label, label,
	    label);
	for (int i = 0; i < 2; i++) {
		/* The twins have different tables. */
		PUT(w, "%s_%d: sub %s, %s\n", label, i, r, r);
		put_run(w, depth);
	}
}

static void put_counted_loop(struct writer *w, const char *label, int depth)
{
	PUT(w, "movq $%d, turns+%d(%%rip)\n%s:\n", 1 + below(w, 4), 8 * depth, label);
	put_run(w, depth);
	if (w->pointers[0] == RCX || w->pointers[1] == RCX || w->index == RCX || below(w, 2))
		PUT(w, "decq turns+%d(%%rip); jnz %s\n", 8 * depth, label);
	else
		PUT(w,
		    "mov turns+%d(%%rip), %%rcx; loop 1f; jmp 2f\n"
		    "1: mov %%rcx, turns+%d(%%rip); jrcxz 2f; jmp %s\n2:\n",
		    8 * depth, 8 * depth, label);
}

static void put_cold_part(struct writer *w, const char *label)
{
	GString *hot = w->out;

	put_line(w, "jC");
	PUT(w, " %s_cold\n%s:\n", label, label);
	w->out = w->cold;
	PUT(w, "%s_cold:\n", label);
	put_run(w, DEEPEST);
	PUT(w, "jmp %s\n", label);
	w->out = hot;
}

static void put_structure(struct writer *w, int depth)
{
	g_autofree char *label = g_strdup_printf(".L%s_%u", w->name, w->labels++);
	int step = 16 * below(w, 4);

	switch (below(w, 7)) {
	case 0:
		put_switch(w, label, depth);
		break;
	case 1:
		put_counted_loop(w, label, depth);
		break;
	case 2:
		put_cold_part(w, label);
		break;
	case 3:
		put_string_instruction(w);
		break;
	case 4:
		PUT(w, "add $%d, ", step);
		put_register(w, w->pointers[1], 'Q');
		PUT(w, "\n");
		put_run(w, depth);
		PUT(w, "sub $%d, ", step);
		put_register(w, w->pointers[1], 'Q');
		PUT(w, "\n");
		break;
	default:
		put_line(w, "jC");
		PUT(w, " %s\n", label);
		put_run(w, depth);
		PUT(w, "%s:\n", label);
	}
}

static void put_run(struct writer *w, int depth)
{
	for (int left = 1 + below(w, LONGEST_RUN); left--;) {
		if (depth < DEEPEST && below(w, 5) == 0)
			put_structure(w, depth + 1);
		else if (w->calls && below(w, 8) == 0)
			PUT(w, "call %s_callee\n", w->name);
		else
			put_instruction(w);
	}
}

static void put_function(struct writer *w, const char *suffix, const char *body)
{
	PUT(w, ".p2align %d\n%s%s:\n%s%s%s", below(w, 2) * 4, w->name, suffix,
	    w->described ? ".cfi_startproc\n" : "", body, w->described ? ".cfi_endproc\n" : "");
}

static void put_sequence(GString *out, guint32 seed, const char *name, bool described)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	g_autoptr(GString) cold = g_string_new(NULL);
	struct writer writer = {
		out, random, name, described, .pointers = { RSP, RSP }, .index = RSP, .cold = cold
	};
	struct writer *w = &writer;

	w->pointers[0] = free_register(w);
	w->pointers[1] = free_register(w);
	w->index = free_register(w);

	/* It takes and gives values in every register and flag, as assembly may. */
	g_autoptr(GString) callee = w->out = g_string_new(NULL);
	for (int left = below(w, 4); left--;)
		put_instruction(w);
	PUT(w, "ret\n");
	w->out = out;
	put_function(w, "_callee", callee->str);

	w->calls = below(w, 2);
	w->red_zone = w->calls ? 0 : 64 + 8 * below(w, 9);
	g_autoptr(GString) body = w->out = g_string_new(NULL);
	if (w->red_zone)
		PUT(w, "notq %d(%%rsp)\n", -w->red_zone);
	put_run(w, 0);
	PUT(w, w->calls ? "ret\n" : "jmp keep_red_zone\n");
	w->out = out;
	put_function(w, "", body->str);
	if (cold->len)
		put_function(w, "_cold", cold->str);
	PUT(w, ".pushsection .data.rel.ro, 1; .quad %s, %d, %d, %d, %d; .popsection\n", name,
	    w->pointers[0], w->pointers[1], w->index, w->red_zone);
}

char *write_sequences(guint32 seed, unsigned count)
{
	GString *out = g_string_new(".section .note.GNU-stack\n"
				    ".section .data.rel.ro, \"aw\"; .subsection 1; .balign 8\n"
				    ".globl sequences; sequences:\n.subsection 0\n.text\n");

	for (unsigned i = 0; i < 2 * count; i++) {
		g_autofree char *name = g_strdup_printf("%s%u", i % 2 ? "native" : "moved", i / 2);

		put_sequence(out, seed * count + i / 2, name, i % 2 == 0);
	}
	g_string_append(out, ".section .data.rel.ro; .subsection 1; .quad 0\n");
	return g_string_free(out, false);
}
