/* lock.h - the lock that writers of the stack tables hold, and memory for those tables. */
#ifndef FP_STACK_LOCK_H
#define FP_STACK_LOCK_H

#include "lib/base/base.h"

void fp_tables_lock(void);
void fp_tables_unlock(void);
/* Does this thread hold or await it? */
bool fp_tables_are_locked(void);
/* Takes it, unless this thread holds a lock already, as when a signal has interrupted us. The
 * caller must then make do with what is known. */
bool fp_tables_try_lock(void);

/* As fp_tables_try_lock(), but calls work under the lock and on a stack of ours: reading unwind
 * tables and paths takes kilobytes, which the caller of malloc may not have. */
void fp_tables_try_run(void (*work)(void *argument), void *argument);

/* Memory that is never freed, zeroed and aligned to align. NULL when out of memory. Needs the lock.
 */
void *fp_tables_keep(size_t size, size_t align);

#endif
