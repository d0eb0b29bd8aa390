/* The interior pointers that Valgrind's heuristics know, and Free Pascal's. */
#include "lib/arch/x86_64/peek.h"
#include "lib/arch/x86_64/registers.h"
#include "lib/cxx/cookie.h"
#include "lib/elf/elf.h"
#include "lib/leak/scan.h"

/* A replaced operator new[] gets its block from malloc, so a plain cookie counts in any family. */
static bool is_array(const struct fp_block *block, size_t offset)
{
	size_t padded = FP_MAX(FP_MIN_ALIGN, (size_t)1 << block->record->align_shift);

	return fp_cxx_is_past_cookie(block->data, block->size, offset,
				     block->record->family == FP_FAMILY_NEW_ARRAY ? padded
										  : FP_WORD);
}

/* SQLite and Free Pascal's cmem store the size first. Pascal's dynamic arrays and strings then
 * have headers of two and three words. */
static bool is_past_length(const struct fp_block *block, size_t offset, uintptr_t first)
{
	return (offset == FP_WORD || offset == 3 * FP_WORD || offset == 4 * FP_WORD) &&
	       first == block->size - FP_WORD;
}

/* The old ABI's std::string: length, capacity, reference count, characters. */
static bool is_past_string_header(const struct fp_block *block, size_t offset, uintptr_t length)
{
	uintptr_t capacity;

	return offset == 3 * FP_WORD && fp_peek(block->data + FP_WORD, &capacity) &&
	       length <= capacity && offset + capacity + 1 == block->size;
}

/* A base's virtual table says how far that base lies into the whole object. */
static bool is_second_base(const struct fp_block *block, size_t offset, uintptr_t first)
{
	uintptr_t table, offset_to_top;

	return first && !fp_span_at(first) && offset < block->size &&
	       fp_peek(block->data + offset, &table) && table % FP_WORD == 0 &&
	       fp_elf_extent(table).end && fp_peek(table - 2 * FP_WORD, &offset_to_top) &&
	       offset_to_top == -offset;
}

bool fp_interior_is_known(const struct fp_block *block, size_t offset)
{
	uintptr_t first;

	/* A pool's free list and bump pointer may be all that it keeps of its chunk. */
	if (block->record->pool)
		return true;
	return offset % FP_WORD == 0 && fp_peek(block->data, &first) &&
	       (is_array(block, offset) || is_past_length(block, offset, first) ||
		is_past_string_header(block, offset, first) ||
		is_second_base(block, offset, first));
}
