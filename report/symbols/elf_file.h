/* elf_file.h - an open ELF file, proven to be the one that a process had loaded. */
#ifndef FP_SYMBOLS_ELF_FILE_H
#define FP_SYMBOLS_ELF_FILE_H

#include "lib/options/options.h"
#include "lib/stack/stack.h"
#include "report/model/model.h"
#include "report/symbols/debuginfo.h"

#include <time.h>

struct fp_elf_file;

struct fp_symbol {
	const char *name; /* as linked, perhaps with a version; lives as long as the file is open */
	uint64_t start;
	bool exported;
};

/* NULL if the file is unreadable or is no longer that module; *why is then a static phrase. Its
 * debug file is looked for in debug_directories, beside it, and under /usr/lib/debug. */
struct fp_elf_file *fp_elf_file_open(const struct fp_module *module,
				     const struct fp_list *debug_directories, const char **why);
void fp_elf_file_close(struct fp_elf_file *elf);

/* When the file was last written or put in its place. */
struct timespec fp_elf_file_changed(const struct fp_elf_file *elf);

/* The function or variable that holds offset, by its best-known name. */
bool fp_elf_file_symbol(struct fp_elf_file *elf, uint64_t offset, struct fp_symbol *symbol);

/* From the file itself or its separate debug file, loaded on the first call. NULL without any. */
struct fp_debuginfo *fp_elf_file_debuginfo(struct fp_elf_file *elf);

/* After that: why an address would have no line. */
enum fp_lack fp_elf_file_lack(const struct fp_elf_file *elf);

#endif
