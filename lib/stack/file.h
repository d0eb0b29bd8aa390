/* file.h - the file behind a loaded object. */
#ifndef FP_STACK_FILE_H
#define FP_STACK_FILE_H

#include "lib/elf/elf.h"
#include "lib/stack/stack.h"

/* Fills in all of module. Its path lasts until the next call. The caller holds the stack lock. */
void fp_file_describe(const struct fp_elf *object, struct fp_module *module);

#endif
