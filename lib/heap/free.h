/* free.h - take back a block of any kind. thread may be NULL. */
#ifndef FP_HEAP_FREE_H
#define FP_HEAP_FREE_H

#include "lib/heap/thread.h"

/* Makes a live block BUSY, its data intact. False if another thread has just freed it. kept is how
 * many of its bytes realloc carries over. */
bool fp_heap_claim(struct fp_thread *thread, const struct fp_block *block, size_t kept,
		   fp_stack_id stack);
/* Fills or closes that block, makes it FREED and puts it into quarantine. */
void fp_heap_put(struct fp_thread *thread, const struct fp_block *block, fp_stack_id stack);

#endif
