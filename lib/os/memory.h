/* memory.h - fencepost's own mappings.
 *
 * Everything that the library maps comes from here, so that the leak scan can leave it out of the
 * roots. All calls preserve errno and are thread-safe; none is signal-safe if fp_lock_any_held().
 */
#ifndef FP_OS_MEMORY_H
#define FP_OS_MEMORY_H

#include "lib/base/ranges.h"

#include <sys/mman.h>

/* Linux 5.14 has it; the headers of glibc 2.34 do not. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

/* Zeroed, writable, untouched pages, or NULL. */
void *fp_memory_map(size_t size);
/* The same with a PROT_* protection and a power-of-two alignment. */
void *fp_memory_map_aligned(size_t size, size_t align, int protection);
/* Writable pages that will all be used: huge ones, if there is room for one. */
void *fp_memory_map_dense(size_t size, size_t align);
/* Resizes a whole mapping, which may move; NULL old maps anew. On failure NULL, and old stays. */
void *fp_memory_resize(void *old, size_t old_size, size_t new_size);
/* Unmaps any whole pages of ours. */
void fp_memory_unmap(void *start, size_t size);

/* Gives the kernel the whole pages within range, which then read as zero. False if it refuses. */
bool fp_memory_discard(struct fp_range range);

/* Address space of which little will be touched, at exactly this address unless that is 0. NULL if
 * it is taken or forbidden. */
void *fp_memory_map_sparse(uintptr_t address, size_t size, int protection);
/* The same, writable. */
bool fp_memory_reserve(uintptr_t address, size_t size);
/* How much of that there is, in all or mapped as writable. Takes no lock. */
size_t fp_memory_sparse_size(bool only_writable);
/* The first such range that ends above address, or an empty one. */
struct fp_range fp_memory_next_sparse(uintptr_t address);

/* Sets address space aside, from which the calls above are served if mmap() comes to be forbidden.
 */
void fp_memory_stock_up(void);

/* Copies up to capacity of our ranges, in order of address, and returns how many there are. */
size_t fp_memory_list(struct fp_range *ranges, size_t capacity);

/* For fp_meta_lock(). */
void fp_memory_lock(void);
void fp_memory_unlock(void);

#endif
