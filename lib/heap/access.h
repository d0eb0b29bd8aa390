/* access.h - judge the program's accesses: ranges passed to libc, and faults. */
#ifndef FP_HEAP_ACCESS_H
#define FP_HEAP_ACCESS_H

#include "lib/heap/layout.h"

#include <signal.h>

/* How many bytes from pointer on the program may touch: SIZE_MAX outside the heap, and 0 in a
 * header, a fence, a guard page or a freed block. */
FP_INLINE size_t fp_access_room(const void *pointer)
{
	uintptr_t address = (uintptr_t)pointer;
	struct fp_block block;

	if (!fp_block_at(address, &block))
		return fp_span_at(address) ? 0 : SIZE_MAX;

	size_t offset = address - block.data;
	return block.record->state == FP_STATE_LIVE && offset <= block.size ? block.size - offset
									    : 0;
}

/* For the hot paths: the same or less, and quicker, because it takes a small block's size from the
 * header, which is likelier to be in the cache than the record. A freed slot's header is all fill.
 * Since the program may have damaged the header, no finding may rest on this. */
FP_INLINE size_t fp_access_room_hint(const void *pointer)
{
	uintptr_t address = (uintptr_t)pointer;
	const struct fp_span *span = fp_span_at(address);
	size_t offset, size;

	if (!span)
		return SIZE_MAX;
	if (FP_LIKELY(span->kind == FP_SPAN_SLAB)) {
		uintptr_t slot = span->first + fp_span_index(span, address) * span->slot_size;

		offset = address - slot - FP_HEADER_SIZE;
		size = ((const struct fp_header *)slot)->size;
		if (FP_UNLIKELY(size > FP_SLAB_SIZE))
			return 0;
	} else {
		offset = address - span->data;
		size = span->size;
		if (FP_UNLIKELY(!size || span->records->state != FP_STATE_LIVE))
			return 0;
	}
	return FP_LIKELY(offset < size) ? size - offset : 0;
}

/* Reports that a call touches size bytes at pointer, more than fp_access_room(). Until
 * fp_access_done(), this thread may touch the block's closed pages without a second finding. */
void fp_access_report(const void *pointer, size_t size, enum fp_access access,
		      const struct fp_caller *caller);
void fp_access_done(const void *pointer, size_t size);

/* Is this thread between those two? */
bool fp_access_is_excused(void);

/* Fills in a finding's block, alloc and free from the block at pointer, if there is one. */
struct fp_finding;
void fp_describe_pointer(struct fp_finding *finding, const void *pointer);

/* Tells the heap that the program itself is changing the protection of these pages. */
void fp_user_protected_note(const void *pages, size_t size);

enum fp_fault {
	FP_FAULT_RESUME, /* ours, and dealt with: return from the handler */
	FP_FAULT_FATAL,	 /* ours and reported, but the process cannot go on */
	FP_FAULT_FOREIGN /* the program's own affair */
};

/* For a SIGSEGV or SIGBUS that the kernel raised. A pointer made of fill bytes is reported here,
 * and is then FP_FAULT_FOREIGN. */
enum fp_fault fp_fault_handle(const siginfo_t *info, ucontext_t *context);
/* Reports the foreign fault or other fatal signal that is about to end the process as a crash,
 * unless fp_fault_handle() has explained it, and checks the heap. */
void fp_fault_report_crash(const siginfo_t *info, const ucontext_t *context);

#endif
