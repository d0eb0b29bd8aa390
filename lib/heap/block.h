/* block.h - what the heap knows of each block, and how to find it from an address.
 *
 * A block lies in a slot, and its record lies elsewhere, out of reach of stray writes:
 *
 *   slot                    data         data + size              slot + slot_size
 *   | (0xFD) | header, 0xFD | 0xCD ...   | 0xFD ...               |
 *
 * Lookups take no lock, accept any address and are signal-safe.
 */
#ifndef FP_HEAP_BLOCK_H
#define FP_HEAP_BLOCK_H

#include "lib/base/ranges.h"
#include "lib/pages/span.h"
#include "lib/stack/stack.h"

/* Who allocates, and so who must free. */
enum fp_family { FP_FAMILY_MALLOC, FP_FAMILY_NEW, FP_FAMILY_NEW_ARRAY };

#define FP_MIN_ALIGN ((size_t)16)
#define FP_FILL_NEW 0xCD
#define FP_FILL_FREED 0xDD
#define FP_FILL_FENCE 0xFD
#define FP_HEADER_SIZE ((size_t)32)

/* BUSY: a thread is allocating or freeing it, and its bytes are in flux.
 * FREED with request 0: a slot that is filled and ready, but has never been used. */
enum fp_state { FP_STATE_UNUSED, FP_STATE_LIVE, FP_STATE_BUSY, FP_STATE_FREED };

/* Loaded and stored as two whole words, so that the fast paths test several members at once. */
struct fp_block_record {
	union {
		uint64_t identity;
		struct {
			uint64_t size : 16; /* in a slab; a single block's is in its span */
			uint64_t moves : 5; /* by realloc; saturates */
			uint64_t request : 43;
		};
	};
	union {
		uint64_t status;
		struct {
			uint64_t state : 2;
			uint64_t family : 2;
			uint64_t align_shift : 6; /* 0 unless the caller asked for an alignment */
			uint64_t user_protected : 1; /* the program has changed its pages'
							protection */
			uint64_t pool : 1;	     /* holds objects of an annotated pool */
			uint64_t type : 3;	     /* enum fp_block_type */
			uint64_t reported : 1;	     /* a scan has reported it as lost */
			uint64_t mark : 4;	     /* the leak scan's; 0 whenever threads run */
			uint64_t alloc_stack : FP_STACK_ID_BITS;
			/* Live: the fp_thread_id() that allocated it. Freed: the free stack.
			 */
			uint64_t other : FP_STACK_ID_BITS;
		};
	};
};
static_assert(sizeof(struct fp_block_record) == 16, "a record is two words");

struct fp_block {
	uintptr_t data; /* what malloc returned */
	size_t size;	/* what was asked for */
	struct fp_block_record *record;
	struct fp_span *span;
};

FP_INLINE bool fp_block_is_live(const struct fp_block *block)
{
	return block->record->state == FP_STATE_LIVE;
}

/* False for a slot that has never held a block. */
FP_INLINE bool fp_block_was_allocated(const struct fp_block *block)
{
	return block->record->request;
}

FP_INLINE struct fp_range fp_block_data(const struct fp_block *block)
{
	return (struct fp_range){ block->data, block->data + block->size };
}

/* Sets the record's pool bit. Atomically, since another thread may be freeing the block. */
static inline void fp_block_note_pool(const struct fp_block *block)
{
	static const struct fp_block_record pool_bit = { .pool = 1 };

	if (!block->record->pool)
		__atomic_fetch_or(&block->record->status, pool_bit.status, __ATOMIC_RELAXED);
}

FP_INLINE struct fp_block fp_span_block(struct fp_span *span, size_t index)
{
	struct fp_block_record *record = &span->records[index];

	if (FP_UNLIKELY(span->kind != FP_SPAN_SLAB))
		return (struct fp_block){ span->data, span->size, record, span };

	uintptr_t data = span->first + index * span->slot_size + FP_HEADER_SIZE;
	return (struct fp_block){ fp_align_up(data, (size_t)1 << record->align_shift), record->size,
				  record, span };
}

/* The block, in any state, whose slot or guard pages hold address. */
FP_INLINE bool fp_block_at(uintptr_t address, struct fp_block *block)
{
	struct fp_span *span = fp_span_at(address);
	if (!span)
		return false;

	size_t index = fp_span_index(span, address);
	if (FP_UNLIKELY(index >= span->slots))
		return false;
	*block = fp_span_block(span, index);
	return true;
}

/* The live block whose data holds address. */
FP_INLINE bool fp_live_block_at(uintptr_t address, struct fp_block *block)
{
	return fp_block_at(address, block) && fp_block_is_live(block) &&
	       fp_range_has(fp_block_data(block), address);
}

#endif
