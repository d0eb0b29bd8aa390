/* model.h - the registers, flags and memory that lookahead.c executes instructions on. */
#ifndef FP_ARCH_MODEL_H
#define FP_ARCH_MODEL_H

#include "lib/arch/x86_64/code/lookahead.h"
#include "lib/arch/x86_64/code/zydis.h"

#define FP_MODEL_STORES 64
#define FP_MODEL_X87_DEPTH 8

/* All zero is a value that is set, but not known. */
struct fp_value {
	uint64_t bits;
	uint64_t unset;
	uintptr_t source; /* of the lowest unset byte */
	uint8_t source_size;
	bool known;
	bool chosen; /* by a conditional move, on unset flags */
};

/* The low 128 bits of a vector, or something narrower. */
struct fp_wide_value {
	struct fp_value halves[2];
};

/* Flags are kept as the operation that set them. */
enum fp_flags_from { FP_FLAGS_OTHER, FP_FLAGS_DIFFERENCE, FP_FLAGS_SUM, FP_FLAGS_AND };

struct fp_model {
	uintptr_t pc; /* of the next instruction */
	struct fp_value general[FP_GPR_COUNT];
	struct fp_wide_value vectors[FP_VECTOR_COUNT];
	struct fp_value x87[FP_MODEL_X87_DEPTH];
	struct fp_model_flags {
		enum fp_flags_from from;
		struct fp_value left, right;
		size_t size;
	} flags;
	/* What has been stored, oldest first. Other memory is as the process has it. */
	struct fp_model_store {
		uintptr_t address;
		size_t size;
		struct fp_wide_value value;
	} stores[FP_MODEL_STORES];
	size_t store_count;
	bool lost; /* something was stored that could not be kept track of */
};

static inline uint64_t fp_size_mask(size_t size)
{
	return size < sizeof(uint64_t) ? (UINT64_C(1) << 8 * size) - 1 : UINT64_MAX;
}

static inline struct fp_value fp_value_of(uint64_t bits)
{
	return (struct fp_value){ .bits = bits, .known = true };
}

/* The result of an operation on both: known if they are, and from the source of either. */
struct fp_value fp_value_from(struct fp_value a, struct fp_value b, uint64_t bits, uint64_t unset);
struct fp_value fp_value_add(struct fp_value a, struct fp_value b, bool subtracts);
/* The same for an operation that is not modelled: any unset bit makes all of size bytes unset. */
struct fp_value fp_value_blend(struct fp_value a, struct fp_value b, size_t size);

struct fp_value fp_model_address(const struct fp_model *model, const ZydisDecodedOperand *memory);
struct fp_wide_value fp_model_load(const struct fp_model *model, struct fp_value address,
				   size_t size);
void fp_model_store(struct fp_model *model, struct fp_value address, size_t size,
		    struct fp_wide_value value);

struct fp_wide_value fp_model_read(const struct fp_model *model,
				   const ZydisDecodedOperand *operand);
void fp_model_write(struct fp_model *model, const ZydisDecodedOperand *operand,
		    struct fp_wide_value value);

/* 0 or 1, for a condition as jumps encode it. It is unset only if other values of the unset bits
 * would change it. */
struct fp_value fp_model_condition(const struct fp_model *model, unsigned condition);

bool fp_model_has_unset(const struct fp_model *model);

static inline bool fp_model_fetch(uintptr_t pc, fp_code_reader *read_code,
				  struct fp_decoded *decoded)
{
	uint8_t bytes[FP_LONGEST_INSTRUCTION + 1];

	return read_code(pc, bytes) && fp_zydis_decode(bytes, FP_LONGEST_INSTRUCTION, decoded);
}

/* Executes an instruction that does not branch. */
void fp_model_execute(struct fp_model *model, const struct fp_decoded *decoded);

#endif
