/* lock.h - the lock over the tables of pool objects and of labels.
 *
 * It is the outermost lock: take it before fp_heap_lock(), around fork and the stopping of threads.
 */
#ifndef FP_API_LOCK_H
#define FP_API_LOCK_H

void fp_api_lock(void);
void fp_api_unlock(void);

#endif
