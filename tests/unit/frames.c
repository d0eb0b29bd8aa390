/* frames.c - sound unwind tables are read rightly, and damaged ones within their bounds. */
#include "tests/support/harness.h"

#include "lib/arch/x86_64/page.h"
#include "lib/elf/frames.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>
#include <sys/mman.h>

enum { CODE = 68, CODE_SIZE = 16, TRIALS = 200000 };

/* clang-format off */
static const uint8_t tables[] __attribute__((aligned(4))) = {
	/* 0: the index, with one row */
	1, 0x1b, 0x03, 0x3b, 16, 0, 0, 0, 1, 0, 0, 0, CODE, 0, 0, 0, 44, 0, 0, 0,
	/* 20: a CIE */
	20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'L', 'R', 0, 1, 0x78, 16, 2, 0x1b, 0x1b, 0, 0, 0, 0, 0,
	/* 44: an FDE */
	20, 0, 0, 0, 28, 0, 0, 0, CODE - 52, 0, 0, 0, CODE_SIZE, 0, 0, 0, 4, 84 - 61, 0, 0, 0, 0, 0, 0,
	/* 84: the exception table, with two call sites of which one has a pad */
	[84] = 0xff, 0xff, 0x01, 8, 0, 5, 0, 0, 5, 5, 12, 0,
};
/* clang-format on */

static bool note_pad(uintptr_t pad, void *sum)
{
	*(uintptr_t *)sum += pad;
	return true;
}

static void sound_tables_give_the_function_and_its_pad(void **state G_GNUC_UNUSED)
{
	struct fp_frames frames = { .readable = { fp_range_at(tables, sizeof(tables)) } };
	struct fp_frame_entry entry;
	uintptr_t pads = 0;

	assert_true(fp_frames_open(&frames, tables));
	assert_true(fp_frames_read(&frames, 0, &entry));
	assert_ptr_equal(entry.code.start, tables + CODE);
	assert_ptr_equal(entry.code.end, tables + CODE + CODE_SIZE);
	assert_true(fp_frames_each_pad(&frames, &entry, note_pad, &pads));
	assert_ptr_equal(pads, tables + CODE + 12);
}

/* Each lies against one of two pages that cannot be read. */
static void damaged_tables_are_read_within_bounds(void **state G_GNUC_UNUSED)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	uint8_t *pages = mmap(NULL, 3 * FP_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_int_equal(mprotect(pages + FP_PAGE, FP_PAGE, PROT_READ | PROT_WRITE), 0);
	for (int trial = 0; trial < TRIALS; trial++) {
		int size =
			(int)sizeof(tables) - (trial % 4 ? 0 : 4 * g_rand_int_range(random, 0, 20));
		uint8_t *data = pages + (trial % 3 ? 2 * FP_PAGE - (size_t)size : FP_PAGE);

		memcpy(data, tables, (size_t)size);
		for (int left = g_rand_int_range(random, 1, 4); left--;)
			data[g_rand_int_range(random, 0, size)] = (uint8_t)g_rand_int(random);
		assert_int_equal(LLVMFuzzerTestOneInput(data, (size_t)size), 0);
	}
	munmap(pages, 3 * FP_PAGE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sound_tables_give_the_function_and_its_pad),
		cmocka_unit_test(damaged_tables_are_read_within_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
