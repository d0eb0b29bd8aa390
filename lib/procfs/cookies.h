/* cookies.h - words that the kernel keeps for the program, and will hand back to it.
 *
 * A server often has no pointer to a connection but the one that it gave to epoll.
 */
#ifndef FP_PROCFS_COOKIES_H
#define FP_PROCFS_COOKIES_H

#include "lib/base/base.h"

typedef void fp_cookie_visitor(uintptr_t cookie, void *context);

/* Those of epoll sets and timers, as far as /proc shows them. Context: as memory.h; changes errno.
 */
void fp_cookies_each(fp_cookie_visitor *visit, void *context);

#endif
