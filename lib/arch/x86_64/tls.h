/* tls.h - where a thread's descriptor and static TLS lie.
 *
 * From the bottom of a thread's block up: its stack, static TLS, and at the thread pointer the
 * descriptor.
 */
#ifndef FP_ARCH_TLS_H
#define FP_ARCH_TLS_H

#include "lib/arch/x86_64/page.h"
#include "lib/arch/x86_64/peek.h"
#include "lib/base/ranges.h"

/* The ABI has a descriptor start with its own address. */
static inline bool fp_tls_is_descriptor(uintptr_t address)
{
	uintptr_t self;

	return fp_peek(address, &self) && self == address;
}

/* Static TLS and the descriptor, given the size of both together. */
static inline struct fp_range fp_tls_storage(struct fp_range descriptor, size_t size)
{
	return (struct fp_range){ FP_MIN(descriptor.start, descriptor.end - size), descriptor.end };
}

/* Does descriptor lie where it would if block were its thread's? */
static inline bool fp_tls_fits_block(struct fp_range descriptor, struct fp_range block)
{
	return block.start < descriptor.start && block.end - descriptor.end < FP_PAGE;
}

#endif
