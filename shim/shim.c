/* shim.c - find the definitions that our entry points displace.
 *
 * dlsym() would do, but a first call can come at any moment: it would discard the text that
 * dlerror() has just returned, and take the loader's lock inside a signal handler or malloc. The
 * objects up to libc are never unloaded, so their symbols can be read without a lock.
 */
#include "shim/shim.h"

#include "lib/elf/libc.h"
#include "lib/elf/symbols.h"

void *fp_shim_next(const char *name)
{
	const struct link_map *map = _r_debug.r_map;

	while (map && map->l_ld != _DYNAMIC)
		map = map->l_next;
	while (map && (map = map->l_next)) {
		void *address = fp_elf_address(FP_ELF_OF(map), name);

		if (address)
			return address;
		if (fp_is_libc(map))
			break;
	}
	return dlsym(RTLD_NEXT, name);
}

void *fp_shim_override(const char *name, void *checked)
{
	void *next = fp_shim_next(name);

	return !next || next == fp_glibc_address(name) ? checked : next;
}
