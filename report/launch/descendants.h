/* descendants.h - the processes of a run that outlive its program.
 *
 * The records say who has started and not ended, and /proc which of them still live. fd and path
 * are the record file's.
 */
#ifndef FP_REPORT_LAUNCH_DESCENDANTS_H
#define FP_REPORT_LAUNCH_DESCENDANTS_H

#include "lib/record/store.h"

struct fp_descendants {
	bool any;
	/* One is the user's, or may soon be: it is starting a program, or is at work. */
	bool worth_waiting;
	bool unscanned; /* one of the user's has had no leak scan */
	bool at_work;	/* and is running, perhaps that scan */
};

/* Trims the file if none is left. */
struct fp_descendants fp_descendants_look(int fd, const char *path);
/* The same, and asks the unscanned ones for their last checks. They run on afterwards. */
struct fp_descendants fp_descendants_ask(int fd, const char *path);
/* Records the unscanned ones as unchecked. */
void fp_descendants_give_up(int fd, struct fp_store *store);

#endif
