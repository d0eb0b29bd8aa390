/* reach.c - accesses that no guard page sees: in padding, far away, or by wide instructions. */
#include "tests/victims/detection/case.h"

#include <emmintrin.h>
#include <malloc.h>
#include <stdatomic.h>

CASE(every_length_read_past, "overflow", DEFAULT)
{
	for (int length = 1; length <= 32; length++) {
		char *field = calloc(length, 1);

		use(field[length - 1 + (bug && length == 21)]); /* @every_length_read_past */
		free(field);
	}
}

CASE(utf8_cut_short, "overflow", DEFAULT)
{
	const size_t size = 6;
	unsigned char *text = memcpy(malloc(size), "caf\xc3\xa9\xe2", size);

	for (size_t i = 0; i < size; i++)
		if (text[i] >= 0xc0 && (bug || i + 1 < size))
			use(text[++i] & 0x3f); /* @utf8_cut_short */
	free(text);
}

CASE(pixel_read_as_word, "overflow", DEFAULT)
{
	typedef uint32_t __attribute__((aligned(1))) unaligned_word;
	unsigned char *rgb = calloc(3 * 7 + !bug, 1);

	for (int i = 0; i < 7; i++)
		use(*(unaligned_word *)(rgb + 3 * i)); /* @pixel_read_as_word */
	free(rgb);
}

CASE(store_of_the_same_value, "overflow", DEFAULT)
{
	unsigned char *row = calloc(13, 1);

	row[12 + bug] |= opaque(0); /* @store_of_the_same_value */
	free(row);
}

CASE(member_of_next_element, "overflow", DEFAULT)
{
	struct vertex {
		float position[3], normal[3];
		int material;
	} *vertices = calloc(3, sizeof(*vertices));

	use(vertices[2 + bug].material); /* @member_of_next_element */
	free(vertices);
}

CASE(far_index, "overflow", DEFAULT)
{
	short *widths = calloc(128, sizeof(*widths));
	long code_point = opaque(0x20ac);

	use(widths[bug ? code_point : code_point % 128]); /* @far_index */
	free(widths);
}

CASE(padding_of_aligned_block, "overflow", DEFAULT)
{
	double *lanes = memset(memalign(128, 5 * sizeof(*lanes)), 0, 5 * sizeof(*lanes));

	use((long)lanes[bug ? 6 : 4]); /* @padding_of_aligned_block */
	free(lanes);
}

CASE(rest_of_aligned_page, "overflow", DEFAULT)
{
	char *sector = memset(memalign(4096, 520), 0, 520);

	use(sector[519 + bug]); /* @rest_of_aligned_page */
	free(sector);
}

CASE(before_aligned_block, "underflow", DEFAULT)
{
	int *taps = memset(aligned_alloc(64, 64), 0, 64);

	use(taps[-bug]); /* @before_aligned_block */
	free(taps);
}

CASE(late_read_before, "underflow", DEFAULT)
{
	for (int i = 1; i <= many(BUSY); i++) {
		char *line = strdup(bug && i == BUSY ? "" : "text\r");

		use(line[strlen(line) - 1] == '\r'); /* @late_read_before */
		free(line);
	}
}

// NOLINTNEXTLINE(clang-diagnostic-unknown-attributes)
__attribute__((optimize("O3"), noinline)) static void mix(int *restrict sum, const int *part,
							  long count)
{
	for (long i = 0; i < count; i++)
		sum[i] += part[i]; /* @vectorised_loop */
}

CASE(vectorised_loop, "overflow", DEFAULT)
{
	int *sum = calloc(64, sizeof(*sum));
	int *part = calloc(bug ? 60 : 64, sizeof(*part));

	mix(sum, part, opaque(64));
	free(part);
	free(sum);
}

CASE(vector_store_past_tail, "overflow", DEFAULT)
{
	float *gains = malloc((bug ? 10 : 12) * sizeof(*gains));

	for (long i = 0; i < opaque(10); i += 4)
		_mm_storeu_ps(gains + i, _mm_set1_ps(1)); /* @vector_store_past_tail */
	free(gains);
}

CASE(unaligned_vector_load, "overflow", DEFAULT)
{
	char *line = calloc(bug ? 30 : 35, 1);
	const void *tail = line + 19;

	use(_mm_movemask_epi8(_mm_loadu_si128(tail))); /* @unaligned_vector_load */
	free(line);
}

CASE(structure_assigned, "overflow", DEFAULT)
{
	struct state {
		long registers[100];
	} *saved = malloc(sizeof(*saved) - (bug ? sizeof(long) : 0));
	static struct state current;

	*saved = *(struct state *)hidden(&current); /* @structure_assigned */
	free(saved);
}

CASE(long_double_element, "overflow", DEFAULT)
{
	long double *terms = calloc(3, sizeof(*terms));

	use(terms[2 + bug] > 0); /* @long_double_element */
	free(terms);
}

CASE(atomic_count_after_free, "use-after-free", DEFAULT)
{
	atomic_int *references = calloc(1, sizeof(*references));

	free(references);
	if (bug)				 // NOLINTNEXTLINE(clang-analyzer-unix.Malloc)
		atomic_fetch_add(references, 1); /* @atomic_count_after_free */
}

CASE(freed_inside_loop, "use-after-free", DEFAULT)
{
	long *handlers = calloc(8, sizeof(*handlers));

	for (int i = 0; i < 8; i++) {
		use(handlers[i]); /* @freed_inside_loop */
		if (i == (bug ? 3 : 7))
			free(hidden(handlers));
	}
}

/* The bug is seen only if this is translated, and its result is right only if the flags survive the
 * jump. GCC writes such code when all cases of a switch begin with the same comparison. */
int read_if_less(const char *byte, long left, long right, long choice);
__asm__(".pushsection .text.read_if_less, \"ax\"\n"
	"read_if_less:\n"
	".cfi_startproc\n"
	"	lea 3f(%rip), %r8\n"
	"	movslq (%r8, %rcx, 4), %rcx\n"
	"	add %r8, %rcx\n"
	"	mov $-1, %eax\n"
	"	cmp %rdx, %rsi\n"
	"	jmp *%rcx\n"
	"1:	jge 2f\n"
	"	movzbl (%rdi), %eax\n"
	"2:	ret\n"
	".cfi_endproc\n"
	".section .rodata\n"
	"3:	.long 1b - 3b, 2b - 3b\n"
	".popsection");

CASE(flags_across_jump_table, "overflow", DEFAULT)
{
	static const long numbers[] = { INT64_MIN, -1, 0, 1, INT64_MAX };
	char *bytes = calloc(5, 1);

	for (int i = 0; i < 5; i++)
		for (int j = 0; j < 5; j++)
			if (read_if_less(bytes, numbers[i], numbers[j], 0) != (i < j ? 0 : -1))
				abort();
	use(read_if_less(bytes + 4 + bug, 0, 1, 0)); /* @flags_across_jump_table */
	free(bytes);
}
