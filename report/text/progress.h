/* progress.h - one line on a terminal that says how far long work has got. */
#ifndef FP_PROGRESS_H
#define FP_PROGRESS_H

#include <stddef.h>

/* Shows "what done of total" if standard error is a terminal and the work has taken a while. Cheap
 * enough to call for every item. total is 0 if it is not known. */
void fp_progress_show(const char *what, size_t done, size_t total);

/* Takes the line away. Call it before printing anything else. */
void fp_progress_clear(void);

#endif
