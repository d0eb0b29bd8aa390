/* symbols.h - find what the program and the libraries that it started with define.
 *
 * Those objects are never unloaded, so nothing here takes the loader's lock. Never calls malloc.
 */
#ifndef FP_INTEROP_SYMBOLS_H
#define FP_INTEROP_SYMBOLS_H

#include "lib/elf/elf.h"

/* Call from the constructor. Until then, nothing is found. */
void fp_symbols_start(void);

/* The bytes of the first exported definition of name; start is 0 if there is none. */
struct fp_range fp_symbols_exported(const char *name);

/* Visits the symbols that the object defines: all that its file lists, or if that is stripped the
 * exported ones. Returns whether the former. Changes errno. */
typedef void fp_symbol_visitor(const char *name, const Elf64_Sym *symbol, void *context);
bool fp_symbols_each(const struct fp_elf *object, fp_symbol_visitor *visit, void *context);

/* A function that is exported, or that the executable has without exporting it; or 0. */
uintptr_t fp_symbols_function(const char *name);

#endif
