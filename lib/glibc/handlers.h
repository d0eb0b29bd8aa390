/* handlers.h - register handlers that belong to no library, and so outlast every destructor. */
#ifndef FP_GLIBC_HANDLERS_H
#define FP_GLIBC_HANDLERS_H

/* pthread_atfork() would drop the handlers with this library's destructors, when those of other
 * libraries may still fork. */
int fp_register_at_fork(void (*before)(void), void (*parent)(void), void (*child)(void),
			void *library) __asm__("__register_atfork");

/* at_quick_exit() itself would hide the status, and tie the handler to this library. */
int fp_register_at_quick_exit(void (*handler)(void *, int),
			      void *library) __asm__("__cxa_at_quick_exit");

#endif
