/* runtimes.h - switch off the pools in which runtimes would hide their objects from us. */
#ifndef FP_INTEROP_RUNTIMES_H
#define FP_INTEROP_RUNTIMES_H

#include "lib/record/record.h"

/* What getenv() says of a variable that is not set: NULL, unless it switches a pool off.
 *
 * The environment itself stays as it was, so each process decides for itself, and one that is not
 * checked keeps its speed. */
const char *fp_runtimes_variable(const char *name);

/* Is there a Python interpreter with its default allocator? Not if the user has chosen one, or its
 * debug hooks or tracemalloc are on. */
bool fp_python_has_pools(void);
/* If so, call this as a module of the user's is about to be loaded. The pools stay on until then,
 * so that a build's scripts pay nothing. */
void fp_python_bypass_pools(void);
/* Is there an interpreter that accepts PYTHONMALLOC=malloc? */
bool fp_python_can_use_malloc(void);
/* Is it a leak that the interpreter makes of its own accord, whoever called it? */
bool fp_python_owns(const struct fp_finding *leak);

#endif
