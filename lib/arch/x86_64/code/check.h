/* check.h - the code that looks at the shadow before the program touches memory.
 *
 * A check has up to three levels, each slower and more exact than the one before:
 *   1. The filter, in line. It passes if the bytes' granules are neither forbidden nor unset.
 *   2. The refinement, out of line, which is written only once the filter has proved to fail often.
 *      It looks at exactly the bytes touched, and marks those that are stored as set.
 *   3. A callout.
 */
#ifndef FP_ARCH_CHECK_H
#define FP_ARCH_CHECK_H

#include "lib/arch/x86_64/code/assembler.h"

/* Limits of one check. */
#define FP_CHECK_ACCESSES 16
#define FP_CHECK_SPAN 256
/* The most code, and origins, that each of the calls below writes. */
#define FP_CHECK_CODE_SIZE 2048
#define FP_CHECK_ORIGINS 16

struct fp_check_access {
	uint32_t instruction; /* its offset in the function */
	uint16_t offset;      /* from the check's address */
	uint16_t size;
	uint8_t role;
	bool ignores_unset;  /* a load that has been seen to do no more than copy */
	bool also_sets;	     /* a load that stands in for the checks of later stores */
	uint8_t excess_hits; /* how often it has read a word that ends past a block, to no effect */
	uint16_t unset_hits;
};

enum fp_alignment {
	FP_ALIGNMENT_UNKNOWN,  /* the filter covers every granule that the bytes might lie in */
	FP_ALIGNMENT_EXPECTED, /* to a granule: the filter tests that, and is then exact */
	FP_ALIGNMENT_CERTAIN
};

/* Accesses at fixed distances from one address, all of which will happen, in order. */
struct fp_check {
	struct fp_operand address;
	uint8_t alignment, scratch, count;
	bool red_zone_in_use;
	/* The accesses may not happen, so the address may be anything. Set by the caller. */
	bool speculative;
	uint8_t *giving_up;	   /* of such a one: a hook just before the callout */
	struct fp_origin borrowed; /* while the filter runs */
	uint8_t *filter, *passed;  /* its jumps lie between these */
	uint8_t *hook;		   /* the filter's jumps lead here; the callout follows */
	struct fp_check_access accesses[];
};

/* Writes the filter into hot and the callout, with data, into cold. The caller has filled in the
 * address, the alignment and the accesses. */
void fp_check_assemble(struct fp_check *check, struct fp_leeway leeway, const void *data,
		       struct fp_assembler *hot, struct fp_assembler *cold);

/* Writes the refinement, and returns its start. */
uintptr_t fp_check_assemble_refinement(const struct fp_check *check, struct fp_assembler *cold);
/* Makes the filter lead there. Other threads may be running the check. */
void fp_check_refine(const struct fp_check *check, uintptr_t refinement);

/* A callout, with data, if a register, or else 32 bits of memory, hold value. Flags must be dead.
 */
void fp_check_assemble_value(enum fp_gpr gpr, struct fp_operand memory, uint32_t value,
			     const void *data, struct fp_assembler *hot, struct fp_assembler *cold);

#endif
