/* relocation.h - the kinds of ELF relocation that we look for. */
#ifndef FP_ARCH_RELOCATION_H
#define FP_ARCH_RELOCATION_H

#include <elf.h>

/* Moves a library's variable into the executable. */
#define FP_RELOCATION_COPY R_X86_64_COPY

#endif
