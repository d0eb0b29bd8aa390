/* move.h - write the program's own instructions at another address. */
#ifndef FP_ARCH_MOVE_H
#define FP_ARCH_MOVE_H

#include "lib/arch/x86_64/code/assembler.h"

/* The most origins that each of these writes. */
#define FP_MOVE_ORIGINS 6

/* Any but a direct branch or a call. bytes are its original ones, which lay at address; 16 of them
 * must be readable. */
void fp_move_plain(struct fp_assembler *a, const struct fp_instruction *instruction,
		   const uint8_t *bytes, uintptr_t address);

/* A direct jump or conditional branch. Without a target, the link is returned for later. */
fp_link *fp_move_branch(struct fp_assembler *a, const struct fp_instruction *instruction,
			const uint8_t *bytes, uintptr_t target);

/* Lies within reach of the code. For each byte of a module's code, entries has the distance from
 * this structure to where a jump to that byte should lead, or 0 if that is not known yet. */
struct fp_jump_table {
	uintptr_t start, size;
	uintptr_t entries_from; /* the address of the entries, divided by the size of one */
	uintptr_t self;
};

static inline void fp_jump_table_set(const struct fp_jump_table *table, uintptr_t address,
				     uintptr_t resume)
{
	int32_t *entries = (int32_t *)(table->entries_from * sizeof(int32_t));

	if (address - table->start < table->size)
		entries[address - table->start] = (int32_t)(resume - table->self);
}

/* An indirect jump, which must find flags dead. A target that the table does not know gives a
 * callout with data, whose handler calls fp_move_jump_target(). */
void fp_move_indirect_jump(const struct fp_instruction *instruction, struct fp_leeway leeway,
			   const struct fp_jump_table *table, const void *data,
			   struct fp_assembler *hot, struct fp_assembler *cold);
uintptr_t fp_move_jump_target(const struct fp_instruction *instruction, const ucontext_t *context);

/* Valgrind's client request: a sequence that does nothing on a real processor. */
#define FP_CLIENT_REQUEST_SIZE 19
/* rax points to the request and its arguments; rdx has the default answer, and takes ours. */
#define FP_CLIENT_REQUEST_ARGUMENTS FP_RAX
#define FP_CLIENT_REQUEST_ANSWER FP_RDX
#define FP_CLIENT_REQUEST_READS \
	(FP_REGISTER(FP_CLIENT_REQUEST_ARGUMENTS) | FP_REGISTER(FP_CLIENT_REQUEST_ANSWER))
#define FP_CLIENT_REQUEST_WRITES FP_REGISTER(FP_CLIENT_REQUEST_ANSWER)
bool fp_move_is_client_request(const uint8_t *bytes, size_t available);

#define FP_SYSTEM_CALL_ARGUMENTS                                                                 \
	(FP_REGISTER(FP_RDI) | FP_REGISTER(FP_RSI) | FP_REGISTER(FP_RDX) | FP_REGISTER(FP_R10) | \
	 FP_REGISTER(FP_R8) | FP_REGISTER(FP_R9))
static inline bool fp_move_is_system_call(const uint8_t *bytes)
{
	return bytes[0] == 0x0f && bytes[1] == 0x05;
}

/* A no-op whose last bytes read as mov $number, %eax, for fp_interrupted_loaded_call(). */
static inline void fp_move_name_system_call(struct fp_assembler *a, uint32_t number)
{
	FP_ASSEMBLE(a, 0x0f, 0x1f, 0x84, 0xb8);
	fp_assemble_32(a, number);
}

#endif
