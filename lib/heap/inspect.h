/* inspect.h - questions about the whole heap, and controls over the requests to come. */
#ifndef FP_HEAP_INSPECT_H
#define FP_HEAP_INSPECT_H

#include "lib/finding/usage.h"
#include "lib/heap/block.h"

/* Verifies every header, fence and freed fill while other threads run on. Each damaged block is
 * reported, with caller (which may be NULL) as the place of discovery, and mended. Returns their
 * number. */
size_t fp_fence_check_all(const struct fp_caller *caller);

/* Has fp_malloc_disable() been called? */
bool fp_malloc_is_disabled(void);

void fp_heap_usage(struct fp_usage *usage);
/* Three of its figures, found without reading the records. */
struct fp_heap_sizes {
	uint64_t live_bytes, peak_bytes, heap_bytes;
};
struct fp_heap_sizes fp_heap_sizes(void);

/* Says in words what address is: "8 bytes inside a 24-byte block", "on the stack". */
void fp_describe_address(uintptr_t address, char *text, size_t size);

/* A request number above that of every block so far, in any thread, and not above that of any
 * later one. O(1). */
uint64_t fp_request_mark(void);
/* Uses up a request number, for something that is no block of ours. */
uint64_t fp_request_take_number(void);
/* Blocks with a lower request number came through fork. */
uint64_t fp_request_first_own(void);

/* Not 0. No two living threads share one. */
uint32_t fp_thread_id(void);

/* The type of the blocks that this thread allocates from now on. Returns the previous one. */
enum fp_block_type fp_thread_set_block_type(enum fp_block_type type);
/* Changes a live block's type, in its record and its header. */
void fp_block_set_type(const struct fp_block *block, enum fp_block_type type);

/* Lets this thread's next count allocations succeed and fails the one after. UINT64_MAX cancels. */
void fp_failure_after(uint64_t count);
/* As --break-at; 0 for none. Returns the previous request. */
uint64_t fp_watch_break_at(uint64_t request);
/* Runs fp_fence_check_all() at every interval-th allocation or free; 0 for never. */
void fp_watch_check_every(unsigned interval);

/* Asks vet, with no lock held, before each allocation from now on; false makes it fail. replaces
 * is what realloc was given. */
typedef bool fp_request_vetter(void *replaces, size_t size, uint64_t request, fp_stack_id stack);
void fp_failure_vet_requests(fp_request_vetter *vet);

/* Calls observer for each live block that is about to be freed, contents intact and no lock held.
 * kept is how many of its bytes realloc carries over. There is room for a few observers, and none
 * is ever removed. */
typedef void fp_free_observer(const struct fp_block *block, size_t kept, fp_stack_id stack);
void fp_heap_observe_frees(fp_free_observer *observer);

#endif
