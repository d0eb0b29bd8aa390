#include "lib/elf/elf.h"

#include "lib/arch/x86_64/page.h"

#include <string.h>

/* Of a loaded object, only the first page is known to lie as it does in the file. */
static const void *at_offset(const struct fp_elf *object, uint64_t offset, uint64_t size)
{
	size_t limit = object->map ? FP_PAGE : object->file_size;

	if (!object->start || offset > limit || size > limit - offset)
		return NULL;
	return (const void *)(object->start + offset);
}

const Elf64_Phdr *fp_elf_segment(const struct fp_elf *object, uint32_t type,
				 const Elf64_Phdr *previous)
{
	const Elf64_Ehdr *header = at_offset(object, 0, sizeof(*header));

	if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_phoff % _Alignof(Elf64_Phdr))
		return NULL;

	const Elf64_Phdr *first =
		at_offset(object, header->e_phoff, header->e_phnum * sizeof(*first));
	for (const Elf64_Phdr *s = previous ? previous + 1 : first;
	     first && s < first + header->e_phnum; s++) {
		if (s->p_type == type)
			return s;
	}
	return NULL;
}

const void *fp_elf_contents(const struct fp_elf *object, const Elf64_Phdr *segment)
{
	if (!segment)
		return NULL;
	return object->map ? (const void *)(object->bias + segment->p_vaddr)
			   : at_offset(object, segment->p_offset, segment->p_filesz);
}

const Elf64_Dyn *fp_elf_dynamic(const struct fp_elf *object, Elf64_Sxword tag,
				const Elf64_Dyn *previous)
{
	const Elf64_Phdr *segment = object->map ? NULL : fp_elf_segment(object, PT_DYNAMIC, NULL);
	const Elf64_Dyn *table = object->map ? object->map->l_ld : fp_elf_contents(object, segment);
	size_t count = segment ? segment->p_filesz / sizeof(*table) : SIZE_MAX;

	if (!table || (uintptr_t)table % _Alignof(Elf64_Dyn))
		return NULL;
	for (size_t i = previous ? (size_t)(previous - table) + 1 : 0;
	     i < count && table[i].d_tag != DT_NULL; i++) {
		if (table[i].d_tag == tag)
			return &table[i];
	}
	return NULL;
}

uint64_t fp_elf_value(const struct fp_elf *object, Elf64_Sxword tag)
{
	const Elf64_Dyn *entry = fp_elf_dynamic(object, tag, NULL);

	return entry ? entry->d_un.d_val : 0;
}

static uintptr_t distance(uintptr_t a, uintptr_t b)
{
	return FP_MIN(a - b, b - a);
}

/* ld.so has added the bias to a tag's address, unless the dynamic section is read-only. */
static uintptr_t loaded_address(const struct fp_elf *object, uintptr_t address)
{
	uintptr_t dynamic = (uintptr_t)object->map->l_ld, biased = address + object->bias;

	if (object->bias <= dynamic)
		return address < object->bias ? biased : address;
	/* It was linked above where it lies, as gVisor's vDSO is. Nearness would mislead for an
	 * object that is loaded as low as its own size. */
	return distance(biased, dynamic) < distance(address, dynamic) ? biased : address;
}

const void *fp_elf_table(const struct fp_elf *object, Elf64_Sxword tag, size_t size)
{
	uintptr_t address = fp_elf_value(object, tag);

	if (!address)
		return NULL;
	if (object->map)
		return (const void *)loaded_address(object, address);
	for (const Elf64_Phdr *s = NULL; (s = fp_elf_segment(object, PT_LOAD, s));) {
		if (address - s->p_vaddr < s->p_filesz)
			return at_offset(object, s->p_offset + (address - s->p_vaddr), size);
	}
	return NULL;
}

const void *fp_elf_note(const struct fp_elf *object, const char *owner, uint32_t type, size_t *size)
{
	for (const Elf64_Phdr *s = NULL; (s = fp_elf_segment(object, PT_NOTE, s));) {
		size_t align = s->p_align == sizeof(uint64_t) ? sizeof(uint64_t) : sizeof(uint32_t);
		uintptr_t next = object->bias + s->p_vaddr;
		uintptr_t end = next + s->p_memsz;

		while (next + sizeof(Elf64_Nhdr) <= end) {
			const Elf64_Nhdr *note = (const Elf64_Nhdr *)next;
			uintptr_t data = fp_align_up((uintptr_t)(note + 1) + note->n_namesz, align);

			if (note->n_type == type && data + note->n_descsz <= end &&
			    note->n_namesz > strlen(owner) &&
			    memcmp(note + 1, owner, strlen(owner) + 1) == 0) {
				*size = note->n_descsz;
				return (const void *)data;
			}
			next = fp_align_up(data + note->n_descsz, align);
		}
	}
	return NULL;
}
