/* streams.h - glibc's chain of open streams, which it exports but no longer declares. */
#ifndef FP_GLIBC_STREAMS_H
#define FP_GLIBC_STREAMS_H

#include <stdio.h>

extern FILE *fp_streams_first __asm__("_IO_list_all");

/* The lock of the chain. It is recursive. */
void fp_streams_lock(void) __asm__("_IO_list_lock");
void fp_streams_unlock(void) __asm__("_IO_list_unlock");
void fp_streams_reset_lock(void) __asm__("_IO_list_resetlock");

#endif
