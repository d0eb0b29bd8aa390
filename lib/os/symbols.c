#include "lib/os/symbols.h"

#define GNU_HASH_SEED 5381
#define GNU_HASH_FACTOR 33
#define VERSION_HIDDEN 0x8000

struct fp_gnu_hash {
	uint32_t buckets, first_symbol, bloom_words, bloom_shift;
	Elf64_Addr bloom[];
};

struct sysv_hash {
	uint32_t buckets, symbols;
};

struct fp_symbols fp_symbols_read(uintptr_t bias, const Elf64_Dyn *dynamic)
{
	struct fp_symbols symbols = { .bias = bias };

	for (; dynamic && dynamic->d_tag != DT_NULL; dynamic++) {
		/* The loader has added the bias, unless the section is read-only. */
		uintptr_t value = dynamic->d_un.d_ptr;
		const void *table = (const void *)(value < bias ? value + bias : value);

		if (dynamic->d_tag == DT_GNU_HASH)
			symbols.hash = table;
		else if (dynamic->d_tag == DT_HASH)
			symbols.unhashed = ((const struct sysv_hash *)table)->symbols;
		else if (dynamic->d_tag == DT_SYMTAB)
			symbols.table = table;
		else if (dynamic->d_tag == DT_VERSYM)
			symbols.versions = table;
		else if (dynamic->d_tag == DT_STRTAB)
			symbols.names = table;
	}
	if (!symbols.table || !symbols.names)
		return (struct fp_symbols){ 0 };
	if (symbols.hash)
		symbols.unhashed = symbols.hash->first_symbol;
	return symbols;
}

struct fp_symbols fp_symbols_of(const struct dl_phdr_info *object)
{
	uintptr_t dynamic = 0;

	for (size_t i = 0; i < object->dlpi_phnum; i++)
		if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
			dynamic = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
	return fp_symbols_read(object->dlpi_addr, (const Elf64_Dyn *)dynamic);
}

static bool is_named(const struct fp_symbols *symbols, uint32_t index, const char *name)
{
	const char *own = symbols->names + symbols->table[index].st_name;

	while (*name && *name == *own)
		name++, own++;
	return *name == *own;
}

static void *definition(const struct fp_symbols *symbols, uint32_t index, const char *name)
{
	const Elf64_Sym *symbol = &symbols->table[index];
	void *address = (void *)(symbols->bias + symbol->st_value);

	if (symbol->st_shndx == SHN_UNDEF || !is_named(symbols, index, name) ||
	    (symbols->versions && (symbols->versions[index] & VERSION_HIDDEN)))
		return NULL;
	if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
		return ((void *(*)(void))address)();
	return address;
}

static void *find_hashed(const struct fp_symbols *symbols, const char *name)
{
	const struct fp_gnu_hash *table = symbols->hash;
	uint32_t hash = GNU_HASH_SEED;

	for (const char *c = name; *c; c++)
		hash = hash * GNU_HASH_FACTOR + (unsigned char)*c;

	const uint32_t *buckets = (const uint32_t *)&table->bloom[table->bloom_words];
	uint32_t index = buckets[hash % table->buckets];
	void *address = NULL;

	for (bool last = index == STN_UNDEF; !last && !address; index++) {
		uint32_t link = buckets[table->buckets + index - table->first_symbol];

		if ((link | 1) == (hash | 1))
			address = definition(symbols, index, name);
		last = link & 1;
	}
	return address;
}

void *fp_symbols_find(const struct fp_symbols *symbols, const char *name)
{
	void *address = NULL;

	if (symbols->hash)
		return find_hashed(symbols, name);
	for (uint32_t index = 0; index < symbols->unhashed && !address; index++)
		address = definition(symbols, index, name);
	return address;
}

bool fp_symbols_imports(const struct fp_symbols *symbols, const char *name)
{
	for (uint32_t index = 0; index < symbols->unhashed; index++)
		if (symbols->table[index].st_shndx == SHN_UNDEF && is_named(symbols, index, name))
			return true;
	return false;
}
