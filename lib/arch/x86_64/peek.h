/* peek.h - loads that survive a fault, at no cost when there is none.
 *
 * Each load lists itself in the section fp_fixups. The fault handler calls fp_peek_recover(),
 * which resumes such a load at its failure branch.
 */
#ifndef FP_ARCH_PEEK_H
#define FP_ARCH_PEEK_H

#include "lib/base/base.h"

#include <ucontext.h>

/* Reads the word at address. False if it is not readable. */
FP_INLINE bool fp_peek(uintptr_t address, uintptr_t *value)
{
	uintptr_t word;

	__asm__ volatile goto("1: movq %1, %0\n"
			      ".pushsection fp_fixups, \"a\"\n"
			      ".balign 4\n"
			      ".long 1b - ., %l[fault] - .\n"
			      ".popsection"
			      : "=r"(word)
			      : "m"(*(const uintptr_t *)address)
			      :
			      : fault);
	*value = word;
	return true;
fault:
	return false;
}

/* Goes through the aligned word, so as to touch no page but the byte's own. */
FP_INLINE bool fp_peek_byte(uintptr_t address, uint8_t *byte)
{
	uintptr_t word;

	if (!fp_peek(fp_align_down(address, sizeof(word)), &word))
		return false;
	*byte = ((const uint8_t *)&word)[address % sizeof(word)];
	return true;
}

/* If fp_peek() caused this fault, makes it fail once the handler returns. Signal-safe. */
bool fp_peek_recover(ucontext_t *context);

#endif
