/* shim.c - find the definitions that our entry points displace.
 *
 * dlsym() would do, but a first call can come at any moment: it would discard the text that
 * dlerror() has just returned, and take the loader's lock inside a signal handler or malloc. The
 * objects from ours to libc are never unloaded, so their hash tables can be read without a lock.
 *
 * This file finds the string functions, and so cannot call them.
 */
#include "shim/shim.h"

#include "shim/libc.h"

#include <link.h>

#define GNU_HASH_SEED 5381
#define GNU_HASH_FACTOR 33
#define VERSION_HIDDEN 0x8000

struct gnu_hash {
	uint32_t buckets, first_symbol, bloom_words, bloom_shift;
	ElfW(Addr) bloom[];
};

struct object {
	uintptr_t bias;
	const struct gnu_hash *hash;
	const ElfW(Sym) * symbols;
	const ElfW(Versym) * versions;
	const char *names;
};

static struct object read_object(const struct link_map *map)
{
	struct object object = { .bias = map->l_addr };

	for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
		/* The loader has added the bias, unless the section is read-only. */
		uintptr_t value = entry->d_un.d_ptr;
		const void *table =
			(const void *)(value < map->l_addr ? value + map->l_addr : value);

		if (entry->d_tag == DT_GNU_HASH)
			object.hash = table;
		else if (entry->d_tag == DT_SYMTAB)
			object.symbols = table;
		else if (entry->d_tag == DT_VERSYM)
			object.versions = table;
		else if (entry->d_tag == DT_STRTAB)
			object.names = table;
	}
	return object;
}

static bool defines(const struct object *object, uint32_t index, const char *name)
{
	const char *own = object->names + object->symbols[index].st_name;

	while (*name && *name == *own)
		name++, own++;
	return *name == *own && object->symbols[index].st_shndx != SHN_UNDEF &&
	       !(object->versions && object->versions[index] & VERSION_HIDDEN);
}

static void *address_of(const struct object *object, const ElfW(Sym) * symbol)
{
	void *address = (void *)(object->bias + symbol->st_value);

	return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? ((void *(*)(void))address)()
							       : address;
}

static void *find(const struct object *object, const char *name)
{
	const struct gnu_hash *table = object->hash;
	if (!table || !object->symbols || !object->names)
		return NULL;

	uint32_t hash = GNU_HASH_SEED;
	for (const char *c = name; *c; c++)
		hash = hash * GNU_HASH_FACTOR + (unsigned char)*c;

	const uint32_t *buckets = (const uint32_t *)&table->bloom[table->bloom_words];
	uint32_t index = buckets[hash % table->buckets];
	bool last = index == STN_UNDEF;

	for (; !last; index++) {
		uint32_t link = buckets[table->buckets + index - table->first_symbol];

		if ((link | 1) == (hash | 1) && defines(object, index, name))
			return address_of(object, &object->symbols[index]);
		last = link & 1;
	}
	return NULL;
}

static bool is_libc(const struct object *object)
{
	return find(object, "gnu_get_libc_version") != NULL;
}

void *fp_shim_next(const char *name)
{
	const struct link_map *map = _r_debug.r_map;

	while (map && map->l_ld != _DYNAMIC)
		map = map->l_next;
	while (map && (map = map->l_next)) {
		struct object object = read_object(map);
		void *address = find(&object, name);

		if (address)
			return address;
		if (!object.hash || is_libc(&object))
			break;
	}
	return dlsym(RTLD_NEXT, name);
}

void *fp_shim_libc(const char *name)
{
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		struct object object = read_object(map);

		if (is_libc(&object))
			return find(&object, name);
	}
	return NULL;
}
