#include "lib/elf/symbols.h"

#include "lib/arch/x86_64/machine.h"
#include "lib/arch/x86_64/page.h"

#include <sys/mman.h>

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

static struct symbols symbols_of(const struct fp_elf *object)
{
	return (struct symbols){ fp_elf_table(object, DT_SYMTAB, 0),
				 fp_elf_table(object, DT_VERSYM, 0),
				 fp_elf_table(object, DT_STRTAB, 0) };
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
	uint32_t hash = gnu_hash(name);

	for (uint32_t i = buckets[hash % table->buckets]; i; i++) {
		uint32_t link = chains[i - table->first_symbol];

		if ((link | LAST_OF_BUCKET) == (hash | LAST_OF_BUCKET) && defines(symbols, i, name))
			return &symbols->table[i];
		if (link & LAST_OF_BUCKET)
			break;
	}
	return NULL;
}

const Elf64_Sym *fp_elf_export(const struct fp_elf *object, const char *name)
{
	struct symbols symbols = symbols_of(object);
	const struct gnu_table *table = fp_elf_table(object, DT_GNU_HASH, 0);
	if (!symbols.table || !symbols.names)
		return NULL;
	if (table)
		return search_gnu(table, &symbols, name);

	/* The older kind of table is rare, and serves only to count the symbols. */
	const struct {
		uint32_t buckets, symbols;
	} *old = fp_elf_table(object, DT_HASH, 0);
	for (size_t i = 0; old && i < old->symbols; i++) {
		if (defines(&symbols, i, name))
			return &symbols.table[i];
	}
	return NULL;
}

void *fp_elf_address(const struct fp_elf *object, const char *name)
{
	const Elf64_Sym *symbol = fp_elf_export(object, name);
	if (!symbol)
		return NULL;

	void *address = (void *)(object->bias + symbol->st_value);
	return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? ((void *(*)(void))address)()
							       : address;
}

const Elf64_Rela *fp_elf_relocations(const struct fp_elf *object, Elf64_Sxword tag, size_t *count)
{
	size_t size = fp_elf_value(object, tag == DT_RELA ? DT_RELASZ : DT_PLTRELSZ);
	const Elf64_Rela *table = fp_elf_table(object, tag, size);
	/* The many that name no symbol come first. */
	size_t first = tag == DT_RELA ? fp_elf_value(object, DT_RELACOUNT) : 0;

	*count = table && first < size / sizeof(*table) ? size / sizeof(*table) - first : 0;
	return *count ? table + first : NULL;
}

/* The relocation that imports name: a function has one that its calls use, or none. */
static const Elf64_Rela *find_import(const struct fp_elf *object, const char *name)
{
	static const Elf64_Sxword tags[] = { DT_JMPREL, DT_RELA };
	struct symbols symbols = symbols_of(object);

	for (size_t t = 0; symbols.table && symbols.names && t < FP_COUNT(tags); t++) {
		size_t count;
		const Elf64_Rela *relocations = fp_elf_relocations(object, tags[t], &count);

		for (size_t i = 0; i < count; i++) {
			if (fp_relocation_imports(&relocations[i]) &&
			    is_named(&symbols, ELF64_R_SYM(relocations[i].r_info), name))
				return &relocations[i];
		}
	}
	return NULL;
}

bool fp_elf_imports(const struct fp_elf *object, const char *name)
{
	return find_import(object, name) != NULL;
}

/* The PROT_* flags that ld.so has left on the page of address. */
static int protection_at(const struct fp_elf *object, uintptr_t address)
{
	uintptr_t offset = address - object->bias;
	const Elf64_Phdr *s = fp_elf_segment(object, PT_GNU_RELRO, NULL);

	if (s && offset >= fp_align_down(s->p_vaddr, FP_PAGE) &&
	    offset < fp_align_down(s->p_vaddr + s->p_memsz, FP_PAGE))
		return PROT_READ;
	for (s = NULL; (s = fp_elf_segment(object, PT_LOAD, s));) {
		if (offset - s->p_vaddr < s->p_memsz)
			return PROT_READ | (s->p_flags & PF_W ? PROT_WRITE : 0) |
			       (s->p_flags & PF_X ? PROT_EXEC : 0);
	}
	return PROT_NONE;
}

static void overwrite(const struct fp_elf *object, uintptr_t address, uintptr_t value)
{
	void *page = (void *)fp_align_down(address, FP_PAGE);
	int protection = protection_at(object, address);
	bool sealed = !(protection & PROT_WRITE);

	if (protection == PROT_NONE ||
	    (sealed && mprotect(page, FP_PAGE, protection | PROT_WRITE) != 0))
		return;
	*(volatile uintptr_t *)address = value;
	if (sealed)
		mprotect(page, FP_PAGE, protection);
}

void fp_elf_redirect_export(const struct fp_elf *object, const Elf64_Sym *symbol, uintptr_t target)
{
	overwrite(object, (uintptr_t)&symbol->st_value, target - object->bias);
}

size_t fp_elf_symbol_count(const struct fp_elf *object)
{
	enum { LAST_OF_BUCKET = 1 };
	const struct gnu_table *table = fp_elf_table(object, DT_GNU_HASH, 0);
	const uint32_t *old = fp_elf_table(object, DT_HASH, 0);

	if (!table)
		return old ? old[1] : 0;

	const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
	const uint32_t *chains = buckets + table->buckets;
	uint32_t last = 0;
	for (uint32_t i = 0; i < table->buckets; i++)
		last = FP_MAX(last, buckets[i]);
	if (!last)
		return 0;
	while (!(chains[last - table->first_symbol] & LAST_OF_BUCKET))
		last++;
	return last + 1;
}
