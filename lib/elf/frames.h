/* frames.h - the functions of a loaded object, and their landing pads, from its unwind tables.
 *
 * The tables are not trusted: whatever would lie outside the readable ranges is absent.
 */
#ifndef FP_ELF_FRAMES_H
#define FP_ELF_FRAMES_H

#include "lib/base/ranges.h"

#define FP_FRAMES_RANGES 8

/* The sorted index of .eh_frame. The caller fills in readable. */
struct fp_frames {
	struct fp_range readable[FP_FRAMES_RANGES];
	uintptr_t header;
	const struct fp_frames_row {
		int32_t start, entry; /* from the header */
	} * rows;
	size_t count;
	/* What the CIE that was read last says of its entries. Nearly all share one of two. */
	struct fp_frames_common {
		uintptr_t address;
		unsigned code_encoding, table_encoding;
		bool augmented, signal;
	} common[2];
};

bool fp_frames_open(struct fp_frames *frames, const void *header);

/* The readable range that holds address, or an empty one. */
struct fp_range fp_frames_readable(const struct fp_frames *frames, uintptr_t address);

static inline uintptr_t fp_frames_start(const struct fp_frames *frames, size_t row)
{
	return frames->header + (uintptr_t)(intptr_t)frames->rows[row].start;
}

/* Where the row's entry lies in .eh_frame. */
static inline uintptr_t fp_frames_entry(const struct fp_frames *frames, size_t row)
{
	return frames->header + (uintptr_t)(intptr_t)frames->rows[row].entry;
}

/* The last row that starts at or before address, or frames->count. */
size_t fp_frames_find(const struct fp_frames *frames, uintptr_t address);

struct fp_frame_entry {
	struct fp_range code;
	uintptr_t exception_table; /* or 0 */
	bool signal;		   /* it is the trampoline that a signal handler returns to */
	bool mid_frame;		   /* it starts with more on the stack than a return address */
};

bool fp_frames_read(struct fp_frames *frames, size_t row, struct fp_frame_entry *entry);

/* Calls visit with each address at which an exception may enter the code, until it returns false.
 * Returns whether it never did, and the table was sound. */
bool fp_frames_each_pad(const struct fp_frames *frames, const struct fp_frame_entry *entry,
			bool (*visit)(uintptr_t pad, void *data), void *data);

#endif
