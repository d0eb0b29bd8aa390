/* machine.h - how ELF files name this processor and its relocations. */
#ifndef FP_ARCH_MACHINE_H
#define FP_ARCH_MACHINE_H

#include "lib/base/base.h"

#include <elf.h>
#include <linux/audit.h>

#define FP_MACHINE_NAME "x86-64"
#define FP_ELF_MACHINE EM_X86_64

/* Moves a library's variable into the executable. */
#define FP_RELOCATION_COPY R_X86_64_COPY

/* Does this relocation store the address of an imported function? */
static inline bool fp_relocation_imports(const Elf64_Rela *relocation)
{
	uint32_t type = ELF64_R_TYPE(relocation->r_info);

	return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
}

/* Does it store an address: its symbol's, or else the object's, plus the addend? */
static inline bool fp_relocation_is_address(const Elf64_Rela *relocation)
{
	return ELF64_R_TYPE(relocation->r_info) == R_X86_64_RELATIVE ||
	       ELF64_R_TYPE(relocation->r_info) == R_X86_64_64 || fp_relocation_imports(relocation);
}

/* How a seccomp filter is told of this machine. */
#define FP_AUDIT_ARCH AUDIT_ARCH_X86_64

#endif
