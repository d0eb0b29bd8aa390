/* libc.h - glibc's own definitions, whatever the program or this library puts before them.
 *
 * Signal-safe: the objects up to libc are never unloaded, so they can be read without a lock.
 */
#ifndef FP_ELF_LIBC_H
#define FP_ELF_LIBC_H

#include "lib/elf/elf.h"

bool fp_is_libc(const struct link_map *map);
/* NULL if glibc has no such name. */
void *fp_glibc_address(const char *name);

#endif
