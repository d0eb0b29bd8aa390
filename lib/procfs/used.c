#include "lib/procfs/used.h"

#include "lib/arch/x86_64/page.h"
#include "lib/base/text.h"
#include "lib/procfs/proc.h"

#include <string.h>
#include <sys/mman.h>

/* Reading this much, or a range of which one part in DENSE is used, is quicker than asking. */
#define SMALL (32 * FP_MIB)
enum { DENSE = 4 };

struct count {
	struct fp_range range;
	bool inside;
	size_t bytes;
};

static void count_line(const char *line, void *context)
{
	struct count *count = context;
	const char *at = line;
	uintptr_t start = fp_proc_hex(&at);

	if (*at == '-') {
		at++;
		count->inside = start < count->range.end && fp_proc_hex(&at) > count->range.start;
	} else if (count->inside &&
		   (fp_text_starts_with(line, "Rss:") || fp_text_starts_with(line, "Swap:"))) {
		at = line + strcspn(line, "0123456789");
		count->bytes += fp_proc_decimal(&at) * FP_KIB;
	}
}

/* smaps counts by mapping, so a flag makes the range a mapping of its own for a moment. */
static size_t used_bytes(struct fp_range range)
{
	void *start = (void *)fp_align_down(range.start, FP_PAGE);
	size_t size = range.end - (uintptr_t)start;
	struct count count = { .range = range };

	if (madvise(start, size, MADV_DONTFORK) != 0)
		return size;
	if (!fp_proc_each_line("/proc/self/smaps", count_line, &count))
		count.bytes = size;
	madvise(start, size, MADV_DOFORK);
	return count.bytes;
}

void fp_used_each(struct fp_range range, void (*visit)(struct fp_range part, void *context),
		  void *context)
{
	/* Halves the step until what it covers is empty or worth reading, and then doubles it. */
	for (size_t step = range.end - range.start; range.start < range.end;) {
		struct fp_range part = {
			range.start, FP_MIN(fp_align_up(range.start + step, FP_PAGE), range.end)
		};
		size_t size = part.end - part.start;
		size_t used = range.end - range.start > SMALL ? used_bytes(part) : size;

		if (used && size > SMALL && used < size / DENSE) {
			step = size / 2;
			continue;
		}
		if (used)
			visit(part, context);
		range.start = part.end;
		step = 2 * size;
	}
}
