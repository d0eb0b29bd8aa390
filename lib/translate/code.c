#include "lib/translate/code.h"

#include "lib/arch/x86_64/shadow_layout.h"
#include "lib/os/lock.h"
#include "lib/os/memory.h"

#include <sys/mman.h>

enum { MODULES = 4096, PLACES_TRIED = 24, STRETCH = 256 };
/* For each byte of code that there is to be room for: two to three times what is typical. */
enum { HOT_BYTES = 8, COLD_BYTES = 6, DATA_BYTES = 36, PIECES_PER_KIB = 256 };
/* All libraries and their areas share the addresses within a jump's reach, and a large module runs
 * only a part of its code. */
#define LEAST_ROOM (64 * FP_KIB)
#define MOST_ROOM_FOR_LIBRARY (6 * FP_MIB)
#define MOST_ROOM_FOR_PROGRAM (16 * FP_MIB)

struct fp_translator fp_translator;

/* The ranges are here, so that a reader never touches an area that is being unmapped. */
static struct listing {
	struct fp_range image, area;
	struct fp_code *code;
} listings[MODULES];
static size_t listing_count;

static bool is_in_reach(uintptr_t start, size_t size, struct fp_range text)
{
	return FP_MAX(start + size, text.end) - FP_MIN(start, text.start) < FP_JUMP_REACH / 8 * 7;
}

static void *map_at(uintptr_t address, size_t size, struct fp_range text)
{
	void *start = fp_memory_map_sparse(address, size, PROT_READ | PROT_WRITE);

	if (start && !is_in_reach((uintptr_t)start, size, text)) {
		fp_memory_unmap(start, size);
		return NULL;
	}
	return start;
}

/* An executable's heap grows upwards from its end, so its area goes below it. One that has a fixed
 * address has no room there, and gets the place that is furthest above. */
static void *map_near(size_t size, struct fp_range text, struct fp_range image, bool is_library)
{
	void *start = is_library ? map_at(0, size, text) : NULL;
	uintptr_t top = image.start < FP_SHADOW_START ? FP_SHADOW_START / 8 * 7
						      : fp_align_down(image.start, FP_HUGE_PAGE);
	size_t step = FP_JUMP_REACH / 32 + 1;

	for (size_t i = 0; !start && i < PLACES_TRIED && top - i * step > size; i++)
		start = map_at(top - i * step - size, size, text);
	for (size_t i = 1; !start && i < PLACES_TRIED; i++)
		start = map_at(fp_align_up(image.end, step) + i * step, size, text);
	return start;
}

static struct fp_region cut(uint8_t **next, size_t size)
{
	*next += size;
	return (struct fp_region){ *next - size, *next };
}

/* The last row from this one on that starts at or before address. */
static size_t advance(const struct fp_frames *frames, size_t row, uintptr_t address)
{
	while (row + 1 < frames->count && fp_frames_start(frames, row + 1) <= address)
		row++;
	return row;
}

/* Each call that is translated looks its target up, and a binary search would mispredict. */
static void index_rows(struct fp_code *code)
{
	size_t count = (code->text.end - code->text.start) / STRETCH;

	code->rows = fp_code_allocate(code, count * sizeof(*code->rows));
	for (size_t i = 0, row = 0; i < count; i++) {
		row = advance(&code->frames, row, code->text.start + i * STRETCH);
		code->rows[i] = (uint32_t)row;
	}
}

static struct fp_code *new_with_room(const struct fp_frames *frames, struct fp_range text,
				     size_t room, struct fp_range image)
{
	size_t text_size = text.end - text.start;
	size_t pieces = 2 * frames->count + room / FP_KIB * PIECES_PER_KIB + FP_PAGE;
	size_t data_size =
		fp_align_up(room * DATA_BYTES + frames->count * sizeof(struct fp_function) +
				    text_size / STRETCH * sizeof(uint32_t) + text_size / FP_PAGE,
			    FP_PAGE);
	size_t list_size = fp_align_up(pieces * sizeof(uint32_t), FP_PAGE);
	size_t table_size = fp_align_up(text_size * sizeof(int32_t), FP_PAGE);
	size_t stubs_size = frames->count * FP_STUB_SIZE;
	size_t hot_size = fp_align_up(room * HOT_BYTES + stubs_size, FP_PAGE);
	size_t cold_size = fp_align_up(room * COLD_BYTES, FP_PAGE);
	size_t size = data_size + 2 * list_size + table_size + hot_size + cold_size;
	struct fp_code *code = map_near(size, text, image, listing_count != 0);
	uint8_t *next = (uint8_t *)code;

	if (!code)
		return NULL;
	*code = (struct fp_code){ .callout = fp_callout_entry,
				  .text = text,
				  .area = { (uintptr_t)code, (uintptr_t)code + size },
				  .image = image,
				  .frames = *frames };
	code->data = cut(&next, data_size);
	code->hot_pieces = (struct fp_pieces){ (uint32_t *)cut(&next, list_size).at, 0, pieces };
	code->cold_pieces = (struct fp_pieces){ (uint32_t *)cut(&next, list_size).at, 0, pieces };
	code->table =
		(struct fp_jump_table){ text.start, text_size,
					(uintptr_t)cut(&next, table_size).at / sizeof(int32_t),
					(uintptr_t)&code->table };
	code->hot = cut(&next, hot_size);
	code->cold = cut(&next, cold_size);
	fp_code_allocate(code, sizeof(*code));
	code->functions = fp_code_allocate(code, frames->count * sizeof(*code->functions));
	index_rows(code);
	code->open_pages = fp_code_allocate(code, text_size / FP_PAGE);
	code->stubs = code->hot.at;
	code->hot.at += stubs_size;
	return code;
}

struct fp_code *fp_code_new(const struct fp_frames *frames, struct fp_range text, size_t code_size,
			    struct fp_range image)
{
	size_t room = FP_MIN(LEAST_ROOM + code_size,
			     listing_count ? MOST_ROOM_FOR_LIBRARY : MOST_ROOM_FOR_PROGRAM);
	struct fp_code *code = NULL;

	for (; !code && room >= LEAST_ROOM / 4; room /= 2)
		code = new_with_room(frames, text, room, image);
	return code;
}

bool fp_code_list(struct fp_code *code)
{
	size_t place = 0;

	while (place < listing_count && listings[place].code)
		place++;
	if (place == MODULES)
		return false;
	listings[place].image = code->image;
	listings[place].area = code->area;
	__atomic_store_n(&listings[place].code, code, __ATOMIC_RELEASE);
	__atomic_store_n(&listing_count, FP_MAX(listing_count, place + 1), __ATOMIC_RELEASE);
	return true;
}

void fp_code_free(struct fp_code *code)
{
	for (size_t i = 0; i < listing_count; i++)
		if (listings[i].code == code)
			__atomic_store_n(&listings[i].code, NULL, __ATOMIC_RELEASE);
	fp_memory_unmap(code, code->area.end - code->area.start);
}

struct fp_code *fp_code_at(uintptr_t address)
{
	for (size_t i = 0; i < listing_count; i++) {
		struct fp_code *code = __atomic_load_n(&listings[i].code, __ATOMIC_ACQUIRE);

		if (code && (fp_range_has(listings[i].image, address) ||
			     fp_range_has(listings[i].area, address)))
			return code;
	}
	return NULL;
}

static bool overlap(struct fp_range a, struct fp_range b)
{
	return a.start < b.end && b.start < a.end;
}

struct fp_code *fp_code_next(struct fp_range range, size_t *cursor)
{
	while (*cursor < listing_count) {
		const struct listing *listing = &listings[(*cursor)++];
		struct fp_code *code = listing->code;

		if (code && (overlap(range, listing->image) || overlap(range, listing->area)))
			return code;
	}
	return NULL;
}

void fp_code_publish(struct fp_code *code)
{
	/* Otherwise the next change will bring this one along. */
	if (fp_lock_any_held())
		return;
	if (!code->coverage.module)
		code->coverage.module = fp_module_at(code->text.start);
	fp_record_coverage(&code->coverage);
}

void *fp_code_allocate(struct fp_code *code, size_t size)
{
	return cut(&code->data.at, fp_align_up(size, sizeof(uintptr_t))).at;
}

struct fp_function *fp_function_at(const struct fp_code *code, uintptr_t address)
{
	if (!fp_range_has(code->text, address))
		return NULL;

	size_t row =
		advance(&code->frames, code->rows[(address - code->text.start) / STRETCH], address);
	struct fp_function *function = &code->functions[row];
	size_t offset = address - fp_frames_start(&code->frames, row);
	if (function->state == FP_FUNCTION_IGNORED)
		return NULL;
	if (offset < function->size)
		return function;

	const struct fp_copy *copy = fp_code_data(code, function->copy);
	return copy && offset < copy->size ? function : NULL;
}

size_t fp_function_padding(const struct fp_code *code, const struct fp_function *function,
			   uintptr_t end)
{
	size_t next = (size_t)(function - code->functions) + 1;
	uintptr_t limit = fp_frames_readable(&code->frames, end - 1).end;

	if (next < code->frames.count)
		limit = FP_MIN(limit, fp_frames_start(&code->frames, next));
	return fp_patch_padding((const uint8_t *)end, limit - end);
}

struct fp_assembler fp_code_assembler(struct fp_code *code, const struct fp_region *region,
				      struct fp_origin *origins)
{
	return (struct fp_assembler){
		.start = region->at, .at = region->at, .origins = origins, .callout = &code->callout
	};
}

void fp_code_add_piece(struct fp_code *code, const struct fp_assembler *assembler,
		       uintptr_t function, struct fp_piece *piece)
{
	bool hot = assembler->start == code->hot.at;
	struct fp_pieces *pieces = hot ? &code->hot_pieces : &code->cold_pieces;
	size_t size = assembler->origin_count * sizeof(struct fp_origin);

	*piece = (struct fp_piece){ assembler->start, assembler->at, function,
				    memcpy(fp_code_allocate(code, size), assembler->origins, size),
				    assembler->origin_count };
	(hot ? &code->hot : &code->cold)->at = assembler->at;
	pieces->items[pieces->count] = fp_code_offset(code, piece);
	__atomic_store_n(&pieces->count, pieces->count + 1, __ATOMIC_RELEASE);
}

uintptr_t fp_copy_address(const struct fp_copy *copy, size_t offset, bool past_checks)
{
	const struct fp_origin *origin = copy->piece.origins;
	const struct fp_origin *end = origin + copy->piece.origin_count;

	for (size_t size = copy->piece.origin_count; size;) {
		bool below = origin[size / 2].offset < offset;

		origin += below ? size / 2 + 1 : 0;
		size = below ? size - size / 2 - 1 : size / 2;
	}
	while (past_checks && origin != end && origin->checking)
		origin++;
	return origin != end && origin->offset == offset ? (uintptr_t)copy->piece.start + origin->at
							 : 0;
}
