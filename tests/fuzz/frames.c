/* The input is an object's unwind and exception tables, with their index first. Its end is the end
 * of what may be read. */
#include "lib/elf/frames.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static bool count_pad(uintptr_t pad, void *left)
{
	(void)pad;
	/* Each takes four bytes at least. */
	if ((*(size_t *)left)-- == 0)
		abort();
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fp_range whole = fp_range_at(data, size);
	struct fp_frames frames = { .readable = { whole } };

	if (!fp_frames_open(&frames, data))
		return 0;
	for (size_t row = 0; row < frames.count; row++) {
		struct fp_frame_entry entry;
		size_t left = size;

		if (fp_frames_find(&frames, fp_frames_start(&frames, row)) > frames.count)
			abort();
		if (!fp_frames_read(&frames, row, &entry))
			continue;
		if (entry.code.start < whole.start || entry.code.end > whole.end ||
		    entry.code.start >= entry.code.end)
			abort();
		fp_frames_each_pad(&frames, &entry, count_pad, &left);
	}
	return 0;
}
