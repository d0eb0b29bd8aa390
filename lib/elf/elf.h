/* elf.h - read an ELF object, loaded or in a file: its segments and its dynamic section.
 *
 * Nothing here allocates or takes the loader's lock. A file is not trusted: whatever would lie
 * outside it is absent. symbols.h has more for loaded objects, and file.h for files.
 */
#ifndef FP_ELF_ELF_H
#define FP_ELF_ELF_H

#include "lib/base/ranges.h"

#include <link.h>

struct fp_elf {
	const struct link_map *map; /* NULL for a file */
	uintptr_t bias;		    /* what ld.so added to the addresses in its headers */
	uintptr_t start;	    /* of its first mapping, where the ELF header lies */
	size_t file_size;	    /* of a file */
	const void *frame_index;    /* PT_GNU_EH_FRAME of a loaded object, or NULL */
};

/* The loaded object whose code or data holds address. */
bool fp_elf_at(uintptr_t address, struct fp_elf *object);
/* All of that object's addresses, or an empty range. */
struct fp_range fp_elf_extent(uintptr_t address);
/* Is an object that was found earlier still there? Safe while other threads unload objects. */
bool fp_elf_is_loaded(const struct fp_elf *object);

/* A const struct fp_elf * for an entry in ld.so's list. It has all but the segments, and works
 * before libc can be called. */
#define FP_ELF_OF(link_map) \
	(&(const struct fp_elf){ .map = (link_map), .bias = (link_map)->l_addr })

/* The next segment of a PT_* type after previous, which is NULL at first. NULL at the end. */
const Elf64_Phdr *fp_elf_segment(const struct fp_elf *object, uint32_t type,
				 const Elf64_Phdr *previous);
/* The segment's first p_filesz bytes, or NULL. */
const void *fp_elf_contents(const struct fp_elf *object, const Elf64_Phdr *segment);

/* The next dynamic entry with a DT_* tag, likewise. */
const Elf64_Dyn *fp_elf_dynamic(const struct fp_elf *object, Elf64_Sxword tag,
				const Elf64_Dyn *previous);
/* The value of the first, or 0. */
uint64_t fp_elf_value(const struct fp_elf *object, Elf64_Sxword tag);
/* What the first points to, or NULL. In a file, size bytes of it must be there. */
const void *fp_elf_table(const struct fp_elf *object, Elf64_Sxword tag, size_t size);

/* The contents of a loaded object's note of that owner and type, or NULL. */
const void *fp_elf_note(const struct fp_elf *object, const char *owner, uint32_t type,
			size_t *size);

#endif
