/* shim.c - find the definitions that our entry points displace.
 *
 * dlsym() would do, but a first call can come at any moment: it would discard the text that
 * dlerror() has just returned, and take the loader's lock inside a signal handler or malloc. The
 * objects up to libc are never unloaded, so their symbols can be read without a lock.
 */
#include "shim/shim.h"

#include "lib/elf/symbols.h"
#include "shim/libc.h"

static bool is_libc(const struct link_map *map)
{
	return fp_elf_export(FP_ELF_OF(map), "gnu_get_libc_version") != NULL;
}

static void *address_in(const struct link_map *map, const char *name)
{
	const Elf64_Sym *symbol = fp_elf_export(FP_ELF_OF(map), name);
	if (!symbol)
		return NULL;

	void *address = (void *)(map->l_addr + symbol->st_value);
	return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? ((void *(*)(void))address)()
							       : address;
}

void *fp_shim_next(const char *name)
{
	const struct link_map *map = _r_debug.r_map;

	while (map && map->l_ld != _DYNAMIC)
		map = map->l_next;
	while (map && (map = map->l_next)) {
		void *address = address_in(map, name);

		if (address)
			return address;
		if (is_libc(map))
			break;
	}
	return dlsym(RTLD_NEXT, name);
}

void *fp_shim_libc(const char *name)
{
	const struct link_map *map = _r_debug.r_map;

	while (map && !is_libc(map))
		map = map->l_next;
	return map ? address_in(map, name) : NULL;
}

void *fp_shim_override(const char *name, void *checked)
{
	void *next = fp_shim_next(name);

	return !next || next == fp_shim_libc(name) ? checked : next;
}
