/* shadow_layout.h - where the shadow lies and what its bits mean, for C and for generated code.
 *
 * One shadow byte describes a granule of four bytes: bit 2k says that byte k is forbidden, and bit
 * 2k + 1 that it is unset. Memory that we know nothing of reads as zero, which allows everything.
 */
#ifndef FP_ARCH_SHADOW_LAYOUT_H
#define FP_ARCH_SHADOW_LAYOUT_H

#include "lib/arch/x86_64/page.h"
#include "lib/base/ranges.h"

#define FP_GRANULE_SHIFT 2
#define FP_GRANULE ((size_t)1 << FP_GRANULE_SHIFT)

/* Small enough to be an instruction's displacement, with room for a member's offset on top. */
#define FP_SHADOW_START ((uintptr_t)0x7fe00000)
#define FP_SHADOW_END (FP_SHADOW_START + ((uintptr_t)1 << (FP_ADDRESS_BITS - FP_GRANULE_SHIFT)))

/* With an unlimited stack the kernel puts libraries here. It is the shadow of addresses that the
 * kernel gives out only when asked for them. */
#define FP_SHADOW_GAP_START ((uintptr_t)0x100000000000)
#define FP_SHADOW_GAP_END ((uintptr_t)0x155555600000)

/* The shadow byte of a granule whose bytes are all alike. */
enum fp_shade { FP_SHADE_SET = 0, FP_SHADE_FORBIDDEN = 0x55, FP_SHADE_UNSET = 0xAA };

static inline uint8_t *fp_shadow_of(uintptr_t address)
{
	return (uint8_t *)(FP_SHADOW_START + (address >> FP_GRANULE_SHIFT));
}

/* The bits that range has in the shadow byte of the granule that starts at granule. */
static inline uint8_t fp_shadow_bits(struct fp_range range, uintptr_t granule)
{
	unsigned before = range.start > granule ? (unsigned)(range.start - granule) : 0;
	unsigned end = (unsigned)FP_MIN(range.end - granule, FP_GRANULE);

	return (uint8_t)((1U << 2 * end) - (1U << 2 * before));
}

#endif
