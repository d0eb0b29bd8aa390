/* heap.h - what concerns all parts of the heap at once.
 *
 * The heap places blocks as it is told (alloc.h) and takes them back (free.h). It judges nothing
 * and reports nothing: the detectors read its records, and learn of changes through events.h.
 */
#ifndef FP_HEAP_H
#define FP_HEAP_H

#include "lib/base/base.h"

/* True once this process has been left unchecked, to the allocator that we displace. */
extern FP_HIDDEN bool fp_heap_disabled;

/* Bracket fork and the stopping of threads: they take every lock of the heap. */
void fp_heap_lock(void);
void fp_heap_unlock(void);
/* In a forked child, once everything is unlocked: earlier blocks are now the parent's affair. */
void fp_heap_forked(void);

/* Gives up quarantines and spare mappings, so that the program can have wanted more bytes within
 * its limits. False if that cannot help. */
bool fp_heap_release_memory(size_t wanted);

/* Do the invariants of the arenas, the slabs and the guard budget hold? Takes every lock, and time
 * in proportion to the heap. */
bool fp_heap_is_valid(void);

#endif
