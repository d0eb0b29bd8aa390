/* context.h - the lock, the stacks and the workspace that translation runs with.
 *
 * A function may be entered for the first time anywhere: in a signal handler, on a tiny stack, in
 * the child of a fork. So the translator takes none of the library's other locks, and maps nothing.
 */
#ifndef FP_TRANSLATE_CONTEXT_H
#define FP_TRANSLATE_CONTEXT_H

#include "lib/base/base.h"

bool fp_translator_prepare(void);

/* Signals must be held back. False, and no need to unlock, if this thread has it already. */
bool fp_translator_lock(void);
void fp_translator_unlock(void);

/* Not zeroed, and valid until the next reset. There is room for the largest function. */
void *fp_workspace_take(size_t size);
void fp_workspace_reset(void);

#endif
