/* allocators.h - lead the calls of jemalloc, tcmalloc and mimalloc to our heap.
 *
 * Each entry point of theirs gets a jump to ours, whether the allocator is a library or part of the
 * executable. Exporting their names would not do: it misses the second case, and programs probe for
 * those names to learn which allocator they have.
 *
 * Call the first two from the constructor, before any of the program's code has run.
 */
#ifndef FP_INTEROP_ALLOCATORS_H
#define FP_INTEROP_ALLOCATORS_H

#include "lib/stack/stack.h"

/* Does all that may fail. Returns why the process cannot be checked, or NULL. */
const char *fp_allocators_prepare(void);
/* Writes the jumps if the process is checked, and otherwise leaves the allocators as they were. */
void fp_allocators_finish(bool checked);

/* Did an allocator make a block with this stack for itself? */
bool fp_allocators_own(fp_stack_id alloc);

#endif
