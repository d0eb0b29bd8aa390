/* operators.h - C++'s replaceable allocation operators, and who else defines them. */
#ifndef FP_CXX_OPERATORS_H
#define FP_CXX_OPERATORS_H

#include "lib/stack/stack.h"

/* Each form exists for single objects and for arrays. */
#define FP_OPERATOR_FORMS(X, new, delete, family) /* symbol, form, family */     \
	X(new, NEW, family)                                                      \
	X(new##RKSt9nothrow_t, NEW_NOTHROW, family)                              \
	X(new##St11align_val_t, NEW_ALIGNED, family)                             \
	X(new##St11align_val_tRKSt9nothrow_t, NEW_ALIGNED_NOTHROW, family)       \
	X(delete, DELETE, family)                                                \
	X(delete##RKSt9nothrow_t, DELETE_NOTHROW, family)                        \
	X(delete##St11align_val_t, DELETE_ALIGNED, family)                       \
	X(delete##St11align_val_tRKSt9nothrow_t, DELETE_ALIGNED_NOTHROW, family) \
	X(delete##m, DELETE_SIZED, family)                                       \
	X(delete##mSt11align_val_t, DELETE_SIZED_ALIGNED, family)
#define FP_OPERATORS(X)                                    \
	FP_OPERATOR_FORMS(X, _Znwm, _ZdlPv, FP_FAMILY_NEW) \
	FP_OPERATOR_FORMS(X, _Znam, _ZdaPv, FP_FAMILY_NEW_ARRAY)

#define FP_OPERATOR_ID(symbol, ...) FP_OPERATOR##symbol,
enum fp_operator { FP_OPERATORS(FP_OPERATOR_ID) FP_OPERATOR_COUNT };

/* These take the loader's lock, and so must not be called under one of ours. */

/* The first definition of symbol in order of loading, other than our own; or NULL. Unlike dlsym(),
 * it sees objects that were loaded locally. */
void *fp_cxx_find(const char *symbol);

/* As the C++ runtime does when memory runs out. Aborts if there is no runtime. */
FP_COLD _Noreturn void fp_cxx_throw_bad_alloc(void);

/* The next definition of an operator after ours, or NULL. Its object stays loaded. */
void *fp_cxx_displaced(enum fp_operator id);

/* Would any operator natively come from something other than the C++ runtime? */
bool fp_cxx_operators_replaced(void);

/* Might a block from this allocation stack have met an operator that we cannot see, one that is
 * private to a module and calls malloc() or free()? If so, mixing those with new and delete is no
 * mismatch. Slow at first: ask only once a mismatch has been found. */
bool fp_cxx_operators_hidden(fp_stack_id alloc);

#endif
