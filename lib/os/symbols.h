/* symbols.h - the dynamic symbols of a loaded object, read without the loader's help.
 *
 * Takes no lock and calls nothing in libc. The caller keeps the object loaded.
 */
#ifndef FP_OS_SYMBOLS_H
#define FP_OS_SYMBOLS_H

#include "lib/base.h"

#include <link.h>

struct fp_symbols {
	uintptr_t bias;
	const struct fp_gnu_hash *hash; /* or NULL */
	uint32_t unhashed;		/* how many symbols come before those in the hash table */
	const Elf64_Sym *table;
	const Elf64_Versym *versions;
	const char *names;
};

/* dynamic may be NULL. */
struct fp_symbols fp_symbols_read(uintptr_t bias, const Elf64_Dyn *dynamic);
/* The same for an object that dl_iterate_phdr() lists. */
struct fp_symbols fp_symbols_of(const struct dl_phdr_info *object);

/* The address of the object's own default version of name, or NULL. */
void *fp_symbols_find(const struct fp_symbols *symbols, const char *name);
bool fp_symbols_imports(const struct fp_symbols *symbols, const char *name);

#endif
