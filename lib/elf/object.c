#include "lib/elf/object.h"

#include "lib/arch/x86_64/page.h"
#include "lib/arch/x86_64/registers.h"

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
	for (const Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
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

static uint32_t gnu_hash(const char *name)
{
	enum { SEED = 5381, FACTOR = 33 };
	uint32_t hash = SEED;

	while (*name)
		hash = hash * FACTOR + (unsigned char)*name++;
	return hash;
}

struct symbols {
	const Elf64_Sym *table;
	const Elf64_Versym *versions;
	const char *names;
};

static struct symbols symbols_of(const struct link_map *map)
{
	return (struct symbols){ dynamic_table(map, DT_SYMTAB), dynamic_table(map, DT_VERSYM),
				 dynamic_table(map, DT_STRTAB) };
}

static bool is_named(const struct symbols *symbols, size_t index, const char *name)
{
	const char *own = symbols->names + symbols->table[index].st_name;

	while (*name && *name == *own)
		name++, own++;
	return *name == *own;
}

static bool defines(const struct symbols *symbols, size_t index, const char *name)
{
	enum { OLD_VERSION = 0x8000 };

	return symbols->table[index].st_shndx != SHN_UNDEF && is_named(symbols, index, name) &&
	       !(symbols->versions && symbols->versions[index] & OLD_VERSION);
}

struct gnu_table {
	uint32_t buckets, first_symbol, filter_words, filter_shift;
	uint64_t filter[];
};

static const Elf64_Sym *search_gnu(const struct gnu_table *table, const struct symbols *symbols,
				   const char *name)
{
	enum { LAST_OF_BUCKET = 1 };
	const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
	const uint32_t *chains = buckets + table->buckets;

	for (uint32_t i = buckets[gnu_hash(name) % table->buckets]; i; i++) {
		if (defines(symbols, i, name))
			return &symbols->table[i];
		if (chains[i - table->first_symbol] & LAST_OF_BUCKET)
			break;
	}
	return NULL;
}

const Elf64_Sym *fp_object_export(const struct link_map *map, const char *name)
{
	struct symbols symbols = symbols_of(map);
	const struct gnu_table *table = dynamic_table(map, DT_GNU_HASH);
	if (!symbols.table || !symbols.names)
		return NULL;
	if (table)
		return search_gnu(table, &symbols, name);

	/* The older kind of table is rare, and serves only to count the symbols. */
	const struct {
		uint32_t buckets, symbols;
	} *old = dynamic_table(map, DT_HASH);
	for (size_t i = 0; old && i < old->symbols; i++) {
		if (defines(&symbols, i, name))
			return &symbols.table[i];
	}
	return NULL;
}

/* The relocation that imports name: a function has one that its calls use, or none. */
static const Elf64_Rela *find_import(const struct link_map *map, const char *name)
{
	static const struct {
		Elf64_Sxword start, size;
	} tables[] = { { DT_JMPREL, DT_PLTRELSZ }, { DT_RELA, DT_RELASZ } };
	struct symbols symbols = symbols_of(map);

	for (size_t t = 0; symbols.table && symbols.names && t < FP_COUNT(tables); t++) {
		const Elf64_Rela *relocations = dynamic_table(map, tables[t].start);
		size_t count = dynamic_value(map, tables[t].size) / sizeof(*relocations);
		/* The many that name no symbol come first. */
		size_t first = tables[t].start == DT_RELA ? dynamic_value(map, DT_RELACOUNT) : 0;

		for (size_t i = first; i < count; i++) {
			if (fp_relocation_imports(&relocations[i]) &&
			    is_named(&symbols, ELF64_R_SYM(relocations[i].r_info), name))
				return &relocations[i];
		}
	}
	return NULL;
}

bool fp_object_imports(const struct link_map *map, const char *name)
{
	return find_import(map, name) != NULL;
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
	const Elf64_Rela *import = find_import(object->map, name);

	if (import)
		patch(object, object->map->l_addr + import->r_offset, target);
}
