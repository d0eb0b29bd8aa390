#include "lib/os/object.h"

#include "lib/cpu/caller.h"
#include "lib/cpu/registers.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

bool fp_object_at(uintptr_t address, struct fp_object *object)
{
	struct dl_find_object found;

	if (_dl_find_object((void *)address, &found) != 0)
		return false;
	*object = (struct fp_object){ found.dlfo_link_map, (uintptr_t)found.dlfo_map_start,
				      found.dlfo_eh_frame };
	/* Where segments lie apart, as a program's may, glibc gives only the one that it found. */
	if (!object->map->l_prev && object->map->l_name[0] == '\0')
		object->start = fp_align_down(getauxval(AT_PHDR), FP_PAGE);
	return true;
}

bool fp_object_is_loaded(const struct fp_object *object)
{
	struct dl_find_object found;

	return _dl_find_object((void *)object->start, &found) == 0 &&
	       found.dlfo_link_map == object->map;
}

const Elf64_Phdr *fp_object_segment(const struct fp_object *object, uint32_t type,
				    const Elf64_Phdr *previous)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)object->start;

	if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) > FP_PAGE)
		return NULL;

	const Elf64_Phdr *first = (const Elf64_Phdr *)(object->start + header->e_phoff);
	for (const Elf64_Phdr *s = previous ? previous + 1 : first; s < first + header->e_phnum;
	     s++) {
		if (s->p_type == type)
			return s;
	}
	return NULL;
}

size_t fp_object_build_id(const struct fp_object *object, uint8_t *id, size_t capacity)
{
	for (const Elf64_Phdr *s = NULL; (s = fp_object_segment(object, PT_NOTE, s));) {
		size_t align = s->p_align == sizeof(uint64_t) ? sizeof(uint64_t) : sizeof(uint32_t);
		uintptr_t next = object->map->l_addr + s->p_vaddr;
		uintptr_t end = next + s->p_memsz;

		while (next + sizeof(Elf64_Nhdr) <= end) {
			const Elf64_Nhdr *note = (const Elf64_Nhdr *)next;
			uintptr_t data = fp_align_up((uintptr_t)(note + 1) + note->n_namesz, align);

			if (note->n_type == NT_GNU_BUILD_ID && data + note->n_descsz <= end &&
			    note->n_namesz == sizeof(ELF_NOTE_GNU) &&
			    memcmp(note + 1, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) == 0) {
				size_t size = FP_MIN(note->n_descsz, capacity);
				memcpy(id, (const void *)data, size);
				return size;
			}
			next = fp_align_up(data + note->n_descsz, align);
		}
	}
	return 0;
}

/* 0 if absent. */
static uintptr_t dynamic_value(const struct link_map *map, Elf64_Sxword tag)
{
	for (const Elf64_Dyn *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	}
	return 0;
}

/* ld.so has added the bias, unless the dynamic section is read-only. */
static const void *dynamic_table(const struct link_map *map, Elf64_Sxword tag)
{
	uintptr_t address = dynamic_value(map, tag);

	return (const void *)(address && address < map->l_addr ? address + map->l_addr : address);
}

static bool same_name(const char *a, const char *b)
{
	while (*a && *a == *b)
		a++, b++;
	return *a == *b;
}

static uint32_t gnu_hash(const char *name)
{
	enum { SEED = 5381, FACTOR = 33 };
	uint32_t hash = SEED;

	while (*name)
		hash = hash * FACTOR + (unsigned char)*name++;
	return hash;
}

const Elf64_Sym *fp_object_export(const struct link_map *map, const char *name)
{
	enum { OLD_VERSION = 0x8000, LAST_OF_BUCKET = 1 };
	const struct {
		uint32_t buckets, first_symbol, filter_words, filter_shift;
		uint64_t filter[];
	} *table = dynamic_table(map, DT_GNU_HASH);
	if (!table)
		return NULL;

	const Elf64_Sym *symbols = dynamic_table(map, DT_SYMTAB);
	const Elf64_Versym *versions = dynamic_table(map, DT_VERSYM);
	const char *names = dynamic_table(map, DT_STRTAB);
	const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
	const uint32_t *chains = buckets + table->buckets;
	for (uint32_t i = buckets[gnu_hash(name) % table->buckets]; i; i++) {
		if (symbols[i].st_shndx != SHN_UNDEF &&
		    same_name(names + symbols[i].st_name, name) &&
		    !(versions && versions[i] & OLD_VERSION))
			return &symbols[i];
		if (chains[i - table->first_symbol] & LAST_OF_BUCKET)
			break;
	}
	return NULL;
}

static int protection_of(const struct fp_object *object, uintptr_t address)
{
	uintptr_t offset = address - object->map->l_addr;
	const Elf64_Phdr *s = fp_object_segment(object, PT_GNU_RELRO, NULL);

	if (s && offset >= fp_align_down(s->p_vaddr, FP_PAGE) &&
	    offset < fp_align_down(s->p_vaddr + s->p_memsz, FP_PAGE))
		return PROT_READ;
	for (s = NULL; (s = fp_object_segment(object, PT_LOAD, s));) {
		if (offset - s->p_vaddr < s->p_memsz)
			return PROT_READ | (s->p_flags & PF_W ? PROT_WRITE : 0) |
			       (s->p_flags & PF_X ? PROT_EXEC : 0);
	}
	return PROT_NONE;
}

static void patch(const struct fp_object *object, uintptr_t address, uintptr_t value)
{
	void *page = (void *)fp_align_down(address, FP_PAGE);
	int protection = protection_of(object, address);
	bool sealed = !(protection & PROT_WRITE);

	if (protection == PROT_NONE ||
	    (sealed && mprotect(page, FP_PAGE, protection | PROT_WRITE) != 0))
		return;
	*(volatile uintptr_t *)address = value;
	if (sealed)
		mprotect(page, FP_PAGE, protection);
}

void fp_object_redirect_export(const struct fp_object *object, const Elf64_Sym *symbol,
			       uintptr_t target)
{
	patch(object, (uintptr_t)&symbol->st_value, target - object->map->l_addr);
}

void fp_object_redirect_import(const struct fp_object *object, const char *name, uintptr_t target)
{
	static const struct {
		Elf64_Sxword start, size;
	} tables[] = { { DT_JMPREL, DT_PLTRELSZ }, { DT_RELA, DT_RELASZ } };
	const Elf64_Sym *symbols = dynamic_table(object->map, DT_SYMTAB);
	const char *names = dynamic_table(object->map, DT_STRTAB);

	for (size_t t = 0; t < FP_COUNT(tables); t++) {
		const Elf64_Rela *r = dynamic_table(object->map, tables[t].start);

		for (size_t left = dynamic_value(object->map, tables[t].size) / sizeof(*r); left;
		     left--, r++) {
			if (fp_relocation_imports(r) &&
			    same_name(names + symbols[ELF64_R_SYM(r->r_info)].st_name, name))
				patch(object, object->map->l_addr + r->r_offset, target);
		}
	}
}
