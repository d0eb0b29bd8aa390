/* patch.h - recognise and change code that other threads may be running. */
#ifndef FP_ARCH_PATCH_H
#define FP_ARCH_PATCH_H

#include "lib/arch/x86_64/code/assembler.h"

/* Turns the result of fp_assemble_hook(), or a stub, into a jump. */
void fp_patch_hook(uint8_t *hook, uintptr_t target);
void fp_patch_unhook(uint8_t *hook);
/* These do nothing, and return false, where a processor might fetch half of the change. */
bool fp_patch_bytes(uint8_t *code, const uint8_t *bytes, size_t size);
bool fp_patch_link(fp_link *link, uintptr_t target);
/* The same for each conditional jump of ours from start to end. */
void fp_patch_branches(uint8_t *start, const uint8_t *end, uintptr_t target);

/* A jump of that size, which is to run at address. */
void fp_patch_write_jump(uint8_t *bytes, size_t size, uintptr_t address, uintptr_t target);
/* Where the instruction leads if it is a plain direct jump. Otherwise 0. */
uintptr_t fp_patch_jump_target(const uint8_t *code);

/* A stub is a callout with no data, whose place says all. */
#define FP_STUB_SIZE ((size_t)16)
void fp_patch_write_stub(uint8_t *stub, void *const *callout);
/* How far a thread that is at this offset in a stub has moved its stack pointer down. */
size_t fp_patch_stub_depth(size_t offset);

/* Does code begin like a table of jumps to other modules? 16 bytes must be readable. */
bool fp_patch_is_linkage(const uint8_t *code);
#define FP_FUNCTION_ALIGN 16
/* How many of the bytes from code to the next function's alignment are padding: all or none. */
size_t fp_patch_padding(const uint8_t *code, size_t available);

#endif
