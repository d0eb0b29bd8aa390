/* machine.h - how executables name this CPU. */
#ifndef FP_ARCH_MACHINE_H
#define FP_ARCH_MACHINE_H

#include <elf.h>

#define FP_ELF_MACHINE EM_X86_64

#endif
