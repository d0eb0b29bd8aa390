/* find.c - which loaded object holds an address. */
#include "lib/arch/x86_64/page.h"
#include "lib/arch/x86_64/peek.h"
#include "lib/elf/elf.h"
#include "lib/elf/libc.h"

#include <string.h>
#include <sys/auxv.h>

/* struct dl_find_object, which glibc 2.34 does not declare. */
struct found {
	uint64_t flags;
	uintptr_t start, end;
	const struct link_map *map;
	const void *frame_index;
	uint64_t reserved[7];
};

typedef int find_function(uintptr_t address, struct found *found);

/* Another thread may unload an object while it is being read, hence all the peeking. */
static bool peek_words(void *to, uintptr_t from, size_t size)
{
	for (size_t i = 0; i < size / sizeof(uintptr_t); i++) {
		uintptr_t word;

		if (!fp_peek(from + i * sizeof(word), &word))
			return false;
		__builtin_memcpy((char *)to + i * sizeof(word), &word, sizeof(word));
	}
	return true;
}

static uintptr_t program_start(void)
{
	return fp_align_down(getauxval(AT_PHDR), FP_PAGE);
}

/* Finds the last object that starts at or below address. False if the list changed meanwhile. */
static bool find_nearest(uintptr_t address, struct found *found, uintptr_t *bias)
{
	const struct link_map *previous = NULL;
	struct link_map copy;

	*found = (struct found){ 0 };
	for (const struct link_map *map = _r_debug.r_map; map; previous = map, map = copy.l_next) {
		if (!peek_words(&copy, (uintptr_t)map, sizeof(copy)) || copy.l_prev != previous)
			return false;

		uintptr_t start = previous ? copy.l_addr : program_start();
		if (start <= address && start > found->start) {
			*found = (struct found){ .start = start, .map = map };
			*bias = copy.l_addr;
		}
	}
	return true;
}

/* _dl_find_object() for glibc 2.34. dl_iterate_phdr() would do, but for its lock: a thread may
 * hold that while it waits for one of ours, and a forked child may find it taken for ever. */
static int search_list(uintptr_t address, struct found *found)
{
	enum { TRIES = 1000 };
	uintptr_t bias = 0;
	Elf64_Ehdr header;
	Elf64_Phdr segment;

	for (unsigned tries = 1; !find_nearest(address, found, &bias); tries++) {
		if (tries == TRIES)
			return -1;
	}
	if (!found->map || !peek_words(&header, found->start, sizeof(header)) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
		return -1;
	for (size_t i = 0; i < header.e_phnum; i++) {
		if (!peek_words(&segment, found->start + header.e_phoff + i * sizeof(segment),
				sizeof(segment)))
			return -1;
		if (segment.p_type == PT_LOAD)
			found->end = bias + segment.p_vaddr + segment.p_memsz;
		if (segment.p_type == PT_GNU_EH_FRAME)
			found->frame_index = (const void *)(bias + segment.p_vaddr);
	}
	return address < found->end ? 0 : -1;
}

/* The function is looked up by name, or the library would not load under glibc 2.34. */
static bool find(uintptr_t address, struct found *found)
{
	static find_function *_Atomic function;

	if (FP_UNLIKELY(!function)) {
		find_function *glibc = fp_glibc_address("_dl_find_object");

		function = glibc ? glibc : search_list;
	}
	return function(address, found) == 0;
}

bool fp_elf_at(uintptr_t address, struct fp_elf *object)
{
	struct found found;

	if (!find(address, &found))
		return false;
	*object = (struct fp_elf){ .map = found.map,
				   .bias = found.map->l_addr,
				   .start = found.start,
				   .frame_index = found.frame_index };
	/* Where segments lie apart, as a program's may, glibc gives only the one that it found. */
	if (found.map == _r_debug.r_map)
		object->start = program_start();
	return true;
}

struct fp_range fp_elf_extent(uintptr_t address)
{
	struct found found;

	if (!find(address, &found))
		return (struct fp_range){ 0, 0 };
	return (struct fp_range){ found.start, found.end };
}

bool fp_elf_is_loaded(const struct fp_elf *object)
{
	struct found found;

	return find(object->start, &found) && found.map == object->map;
}
