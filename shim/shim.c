/* shim.c - find the definitions that our entry points displace.
 *
 * dlsym() would do, but a first call can come at any moment: it would discard the text that
 * dlerror() has just returned, and take the loader's lock inside a signal handler or malloc. The
 * objects up to libc are never unloaded, so their symbols can be read without a lock.
 */
#include "shim/shim.h"

#include "lib/os/symbols.h"
#include "shim/libc.h"

static bool is_libc(const struct fp_symbols *symbols)
{
	return fp_symbols_find(symbols, "gnu_get_libc_version") != NULL;
}

void *fp_shim_next(const char *name)
{
	const struct link_map *map = _r_debug.r_map;

	while (map && map->l_ld != _DYNAMIC)
		map = map->l_next;
	while (map && (map = map->l_next)) {
		struct fp_symbols symbols = fp_symbols_read(map->l_addr, map->l_ld);
		void *address = fp_symbols_find(&symbols, name);

		if (address)
			return address;
		if (is_libc(&symbols))
			break;
	}
	return dlsym(RTLD_NEXT, name);
}

void *fp_shim_libc(const char *name)
{
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		struct fp_symbols symbols = fp_symbols_read(map->l_addr, map->l_ld);

		if (is_libc(&symbols))
			return fp_symbols_find(&symbols, name);
	}
	return NULL;
}
