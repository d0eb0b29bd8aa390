#include "lib/elf/libc.h"

#include "lib/elf/symbols.h"

bool fp_is_libc(const struct link_map *map)
{
	return fp_elf_export(FP_ELF_OF(map), "gnu_get_libc_version") != NULL;
}

void *fp_glibc_address(const char *name)
{
	static const struct link_map *_Atomic libc;

	for (const struct link_map *map = _r_debug.r_map; map && !libc; map = map->l_next)
		if (fp_is_libc(map))
			libc = map;
	return libc ? fp_elf_address(FP_ELF_OF(libc), name) : NULL;
}
