#include "lib/procfs/touched.h"

#include "lib/arch/x86_64/page.h"
#include "lib/os/file.h"
#include "lib/os/scratch.h"
#include "lib/procfs/proc.h"
#include "lib/procfs/used.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#define ANSWERS_SIZE (32 * FP_KIB)
#define PAGEMAP_PRESENT ((uint64_t)1 << 63)
#define PAGEMAP_SWAPPED ((uint64_t)1 << 62)
#define PAGEMAP_FILE ((uint64_t)1 << 61)
#define PAGEMAP_GUARD ((uint64_t)1 << 58)

/* It misses pages in swap, a seccomp filter may forbid it, and gVisor's calls every page resident.
 */
static bool can_trust_mincore(void)
{
	static char untouched[2 * FP_PAGE];
	unsigned char resident;
	struct sysinfo system;

	return sysinfo(&system) == 0 && system.freeswap == system.totalswap &&
	       mincore((void *)fp_align_up((uintptr_t)untouched, FP_PAGE), FP_PAGE, &resident) ==
		       0 &&
	       !(resident & 1);
}

void fp_touched_open(struct fp_touched *pages)
{
	*pages = (struct fp_touched){ .without_mincore = !can_trust_mincore() };
}

static int pagemap_of(struct fp_touched *pages)
{
	if (!pages->opened)
		pages->pagemap = fp_file_open(FP_PROC "pagemap", O_RDONLY);
	pages->opened = true;
	return pages->pagemap;
}

void fp_touched_close(struct fp_touched *pages)
{
	if (pages->opened)
		fp_file_close(pages->pagemap);
	fp_scratch_free(pages->answers, ANSWERS_SIZE);
}

/* The ask functions leave one byte for each page in answers, odd if it may have been written, and
 * return how many they answered for. */
static size_t ask_pagemap(struct fp_touched *pages, uintptr_t start, size_t count,
			  bool private_file)
{
	uint64_t *entries = pages->answers;
	unsigned char *touched = pages->answers;
	uint64_t unwritten = PAGEMAP_GUARD | (private_file ? PAGEMAP_FILE : 0);

	count = fp_file_read(pagemap_of(pages), entries,
			     FP_MIN(count * sizeof(*entries), ANSWERS_SIZE),
			     start / FP_PAGE * sizeof(*entries)) /
		sizeof(*entries);
	for (size_t i = 0; i < count; i++)
		touched[i] = (entries[i] & (PAGEMAP_PRESENT | PAGEMAP_SWAPPED)) &&
			     !(entries[i] & unwritten);
	return count;
}

static size_t ask_mincore(struct fp_touched *pages, uintptr_t start, size_t count)
{
	count = FP_MIN(count, ANSWERS_SIZE);
	if (pages->without_mincore || mincore((void *)start, count * FP_PAGE, pages->answers) != 0)
		memset(pages->answers, 1, count);
	return count;
}

/* mincore() needs no descriptor and is many times faster, but it counts a file's cached pages and
 * misses those in swap. */
static size_t ask(struct fp_touched *pages, uintptr_t start, size_t count, bool private_file)
{
	size_t answered = 0;

	if (pages->without_mincore || (private_file && count * FP_PAGE >= FP_TOUCHED_WORTH_ASKING))
		answered = ask_pagemap(pages, start, count, private_file);
	return answered ? answered : ask_mincore(pages, start, count);
}

/* The first page from i on whose answer differs from that of page i. */
static size_t run_end(const unsigned char *touched, size_t i, size_t count)
{
	unsigned char first = touched[i];

	/* A sparse mapping has millions of equal answers in a row. */
	if (i == 0 && memcmp(touched, touched + 1, count - 1) == 0)
		return count;
	while (i < count && touched[i] == first)
		i++;
	return i;
}

void fp_touched_each(struct fp_touched *pages, struct fp_range range, bool private_file,
		     void (*visit)(struct fp_range run, void *context), void *context)
{
	if (pages->without_mincore && pagemap_of(pages) < 0) {
		fp_used_each(range, visit, context);
		return;
	}
	if (!pages->answers)
		pages->answers = fp_scratch_alloc(ANSWERS_SIZE);
	if (!pages->answers) {
		visit(range, context);
		return;
	}

	const unsigned char *touched = pages->answers;
	for (uintptr_t at = fp_align_down(range.start, FP_PAGE); at < range.end;) {
		size_t left = (fp_align_up(range.end, FP_PAGE) - at) / FP_PAGE;
		size_t count = ask(pages, at, left, private_file);

		for (size_t i = 0, end; i < count; i = end) {
			end = run_end(touched, i, count);
			if (touched[i] & 1)
				visit((struct fp_range){ FP_MAX(at + i * FP_PAGE, range.start),
							 FP_MIN(at + end * FP_PAGE, range.end) },
				      context);
		}
		at += count * FP_PAGE;
	}
}
