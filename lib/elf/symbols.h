/* symbols.h - the dynamic symbols and relocations of a loaded object.
 *
 * Look-ups call nothing in libc, since they are what binds our own calls to it.
 */
#ifndef FP_ELF_SYMBOLS_H
#define FP_ELF_SYMBOLS_H

#include "lib/elf/elf.h"

/* The object's own definition of name, in its default version, or NULL. */
const Elf64_Sym *fp_elf_export(const struct fp_elf *object, const char *name);
/* Where that definition is, or the function that it selects if it is an IFUNC. */
void *fp_elf_address(const struct fp_elf *object, const char *name);
/* How much of DT_SYMTAB holds all of its definitions. */
size_t fp_elf_symbol_count(const struct fp_elf *object);
/* Does the object call name through ld.so? */
bool fp_elf_imports(const struct fp_elf *object, const char *name);
/* The relocations of DT_RELA or DT_JMPREL that may name a symbol. */
const Elf64_Rela *fp_elf_relocations(const struct fp_elf *object, Elf64_Sxword tag, size_t *count);

/* Makes later look-ups that end at this symbol of the object's yield target. Needs an
 * object from fp_elf_at(), and may change errno. */
void fp_elf_redirect_export(const struct fp_elf *object, const Elf64_Sym *symbol, uintptr_t target);

#endif
