/* moot.h - branches on unset bits that decide nothing.
 *
 * Optimisers reorder the tests of `has_value && value > 5` once both have been loaded. The branch
 * on the value then comes first, but whichever way it goes, the other test leads to one place.
 */
#ifndef FP_ARCH_MOOT_H
#define FP_ARCH_MOOT_H

#include "lib/arch/x86_64/code/model.h"

/* The model has just fetched a conditional branch. Returns where both of its ways lead with no
 * effect, or 0. */
uintptr_t fp_moot_join(const struct fp_model *model, const struct fp_decoded *branch,
		       fp_code_reader *read_code);

#endif
