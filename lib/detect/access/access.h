/* access.h - check the loads and stores of the user's code, through the translator. */
#ifndef FP_DETECT_ACCESS_H
#define FP_DETECT_ACCESS_H

#include "lib/base/ranges.h"

#include <ucontext.h>

/* Arms the modules that --access chooses, now and as they are loaded. Call from the constructor.
 * started_late is called if the first is one that the running program loads. */
void fp_access_start(void (*started_late)(void));

/* Is there code of the user's in this process, and is all of it translated? */
bool fp_access_is_checked(void);

/* Call before the program maps something at an address of its choice, which may be the shadow's. */
void fp_access_make_way(struct fp_range pages);
/* Call when it has opened a file for writing, which may be its own memory. */
void fp_access_opened(const char *path);

/* Has answer called at each client request of Valgrind's, with the program's general registers,
 * which it may change. It runs on the program's stack, like a function that the program calls. */
void fp_access_on_client_request(void (*answer)(ucontext_t *context));

#endif
