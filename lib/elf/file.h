/* file.h - ELF files, and their sections, which are not loaded. Never calls malloc; changes errno.
 */
#ifndef FP_ELF_FILE_H
#define FP_ELF_FILE_H

#include "lib/elf/elf.h"

/* Maps the size bytes of fd for elf.h to read. False unless it starts with an ELF header. */
bool fp_elf_map(int fd, size_t size, struct fp_elf *file);
void fp_elf_unmap(const struct fp_elf *file);

/* The following read the descriptor, which costs less than a mapping and needs no address space. */

bool fp_elf_find_section(int fd, const char *name, Elf64_Shdr *section);
bool fp_elf_has_debug_information(int fd);
/* Is it the file that object was loaded from, and not one that has been rebuilt since? */
bool fp_elf_is_file_of(int fd, const struct fp_elf *object);

#endif
