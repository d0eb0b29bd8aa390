#include "lib/elf/frames.h"

#include <string.h>

/* How a pointer is written: DW_EH_PE_*. */
enum {
	ABSOLUTE = 0x00,
	ULEB128 = 0x01,
	SDATA4 = 0x0b,
	SIGNED = 0x08,
	FORM = 0x0f,
	PC_RELATIVE = 0x10,
	DATA_RELATIVE = 0x30,
	RELATION = 0x70,
	OMITTED = 0xff
};
/* DW_CFA_*: what moves on to a later instruction, or does nothing. */
enum { CFA_NOP, CFA_ADVANCE_4 = 4, CFA_ADVANCE = 0x40, CFA_CLASS = 0xc0 };

/* After a failure every read gives 0. */
struct reader {
	uintptr_t at, end;
	bool failed;
};

struct fp_range fp_frames_readable(const struct fp_frames *frames, uintptr_t address)
{
	for (size_t i = 0; i < FP_FRAMES_RANGES; i++)
		if (fp_range_has(frames->readable[i], address))
			return frames->readable[i];
	return (struct fp_range){ address, address };
}

static struct reader reader_at(const struct fp_frames *frames, uintptr_t address)
{
	return (struct reader){ address, fp_frames_readable(frames, address).end, false };
}

FP_INLINE uint64_t read_fixed(struct reader *in, size_t size)
{
	uint64_t value = 0;

	in->failed |= size > in->end - in->at;
	if (in->failed)
		return 0;
	memcpy(&value, (const void *)in->at, size);
	in->at += size;
	return value;
}

static uint64_t extend(uint64_t value, unsigned bits)
{
	return bits < 64 && value >> (bits - 1) & 1 ? value | UINT64_MAX << bits : value;
}

static uint64_t read_leb128(struct reader *in, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned bits = 0; bits < 64;) {
		uint64_t byte = read_fixed(in, 1);

		value |= (byte & 0x7f) << bits;
		bits += 7;
		if (byte < 0x80)
			return is_signed ? extend(value, bits) : value;
	}
	in->failed = true;
	return 0;
}

static uint64_t read_any_number(struct reader *in, unsigned encoding)
{
	bool is_signed = encoding & SIGNED;

	switch (encoding & FORM & ~SIGNED) {
	case ULEB128:
		return read_leb128(in, is_signed);
	case 2:
		return extend(read_fixed(in, 2), is_signed ? 16 : 64);
	case 3:
		return extend(read_fixed(in, 4), is_signed ? 32 : 64);
	case 4:
	case ABSOLUTE:
		return read_fixed(in, 8);
	default:
		in->failed = true;
		return 0;
	}
}

FP_INLINE uint64_t read_number(struct reader *in, unsigned encoding)
{
	return (encoding & FORM) == SDATA4 ? (uint64_t)(int32_t)read_fixed(in, 4)
					   : read_any_number(in, encoding);
}

/* An indirect one is not followed. */
FP_INLINE uintptr_t read_pointer(struct reader *in, unsigned encoding)
{
	uintptr_t place = in->at;
	uintptr_t value = read_number(in, encoding);

	in->failed |= (encoding & RELATION) > PC_RELATIVE;
	return value && encoding & PC_RELATIVE ? place + value : value;
}

static void limit(struct reader *in, uint64_t length)
{
	in->failed |= length > in->end - in->at;
	in->end = in->failed ? in->at : in->at + length;
}

bool fp_frames_open(struct fp_frames *frames, const void *header)
{
	struct reader in = reader_at(frames, (uintptr_t)header);
	bool known = read_fixed(&in, 1) == 1;
	unsigned pointer_encoding = (unsigned)read_fixed(&in, 1);
	unsigned count_encoding = (unsigned)read_fixed(&in, 1);

	known &= read_fixed(&in, 1) == (DATA_RELATIVE | SDATA4);
	read_number(&in, pointer_encoding);
	frames->header = (uintptr_t)header;
	frames->count = read_number(&in, count_encoding);
	frames->rows = (const void *)in.at;
	if (!known || in.failed || in.at % _Alignof(struct fp_frames_row) ||
	    frames->count > (in.end - in.at) / sizeof(*frames->rows))
		frames->count = 0;
	return frames->count;
}

size_t fp_frames_find(const struct fp_frames *frames, uintptr_t address)
{
	size_t low = 0;

	if (!frames->count || address < fp_frames_start(frames, 0))
		return frames->count;
	for (size_t size = frames->count; size > 1; size -= size / 2)
		low += fp_frames_start(frames, low + size / 2) <= address ? size / 2 : 0;
	return low;
}

static bool read_common(struct reader in, struct fp_frames_common *common)
{
	*common = (struct fp_frames_common){ in.at, ABSOLUTE, OMITTED, false, false };
	limit(&in, read_fixed(&in, 4));

	bool is_common = read_fixed(&in, 4) == 0;
	uint64_t version = read_fixed(&in, 1);
	struct reader letters = in;
	while (read_fixed(&in, 1))
		continue;
	read_leb128(&in, false);
	read_leb128(&in, true);
	if (version == 1)
		read_fixed(&in, 1);
	else
		read_leb128(&in, false);

	for (uint64_t letter; !in.failed && (letter = read_fixed(&letters, 1));) {
		common->augmented |= letter == 'z';
		if (letter == 'z')
			read_leb128(&in, false);
		else if (letter == 'R')
			common->code_encoding = (unsigned)read_fixed(&in, 1);
		else if (letter == 'L')
			common->table_encoding = (unsigned)read_fixed(&in, 1);
		else if (letter == 'P')
			read_number(&in, (unsigned)read_fixed(&in, 1));
		else if (letter == 'S')
			common->signal = true;
		else
			return false;
	}
	return is_common && !in.failed;
}

static bool find_common(struct fp_frames *frames, uintptr_t address,
			struct fp_frames_common *common)
{
	if (!address)
		return false;
	for (size_t i = 0; i < FP_COUNT(frames->common); i++) {
		if (frames->common[i].address == address) {
			*common = frames->common[i];
			return true;
		}
	}
	if (!read_common(reader_at(frames, address), common))
		return false;
	frames->common[1] = frames->common[0];
	frames->common[0] = *common;
	return true;
}

bool fp_frames_read(struct fp_frames *frames, size_t row, struct fp_frame_entry *entry)
{
	struct reader in = reader_at(frames, fp_frames_entry(frames, row));
	struct fp_frames_common common;

	limit(&in, read_fixed(&in, 4));

	uintptr_t place = in.at;
	if (!find_common(frames, place - read_fixed(&in, 4), &common))
		return false;
	*entry = (struct fp_frame_entry){ .signal = common.signal };
	entry->code.start = read_pointer(&in, common.code_encoding);
	entry->code.end = entry->code.start + read_number(&in, common.code_encoding);
	if (common.augmented) {
		uint64_t length = read_leb128(&in, false);
		struct reader data = in;

		limit(&data, length);
		if (common.table_encoding != OMITTED)
			entry->exception_table = read_pointer(&data, common.table_encoding);
		in.at = data.end;
		in.failed |= data.failed;
	}

	uint64_t first = in.at < in.end ? read_fixed(&in, 1) : CFA_NOP;
	entry->mid_frame = first > CFA_ADVANCE_4 && (first & CFA_CLASS) != CFA_ADVANCE;
	return !in.failed && entry->code.start == fp_frames_start(frames, row) &&
	       entry->code.start < entry->code.end &&
	       entry->code.end <= fp_frames_readable(frames, entry->code.start).end &&
	       (row + 1 == frames->count || entry->code.end <= fp_frames_start(frames, row + 1));
}

bool fp_frames_each_pad(const struct fp_frames *frames, const struct fp_frame_entry *entry,
			bool (*visit)(uintptr_t pad, void *data), void *data)
{
	if (!entry->exception_table)
		return true;

	struct reader in = reader_at(frames, entry->exception_table);
	unsigned encoding = (unsigned)read_fixed(&in, 1);
	uintptr_t base = encoding == OMITTED ? entry->code.start : read_pointer(&in, encoding);
	if (read_fixed(&in, 1) != OMITTED)
		read_leb128(&in, false);
	encoding = (unsigned)read_fixed(&in, 1);
	limit(&in, read_leb128(&in, false));
	while (!in.failed && in.at < in.end) {
		read_number(&in, encoding);
		read_number(&in, encoding);

		uint64_t pad = read_number(&in, encoding);
		read_leb128(&in, false);
		if (pad && !in.failed && !visit(base + pad, data))
			return false;
	}
	return !in.failed;
}
