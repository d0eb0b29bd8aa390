/* shim.h - what the entry points share. */
#ifndef FP_SHIM_H
#define FP_SHIM_H

#include "lib/base/base.h"

#include <dlfcn.h>

/* Exports function as what programs that were linked with a very old glibc call name. */
#define FP_FIRST_VERSION "GLIBC_2.2.5"
#define FP_OLD_VERSION(name, function) __asm__(".symver " #function ", " #name "@" FP_FIRST_VERSION)

/* The definition of name that ours displaces, looked up on first use. */
#define FP_REAL(name)                                                      \
	(__extension__({                                                   \
		static __typeof__(name) *fp_real;                          \
		if (FP_UNLIKELY(!fp_real))                                 \
			fp_real = (__typeof__(name) *)fp_shim_next(#name); \
		fp_real;                                                   \
	}))

/* As dlsym(RTLD_NEXT, name). */
void *fp_shim_next(const char *name);

/* The definition of name that ours displaces, unless that is glibc's: then checked. */
void *fp_shim_override(const char *name, void *checked);

/* Installs the handlers for faults and fatal signals, once. Works before any constructor. */
void fp_shim_catch_signals(void);

/* mprotect(), or with a key pkey_mprotect(), and mmap(), as the program has them. */
int fp_shim_protect(void *pages, size_t size, int protection, int *key);
void *fp_shim_map(void *address, size_t size, int protection, int flags, int fd, long offset)
	__attribute__((nothrow, leaf));

/* Ends the run of this process before a fatal signal is delivered: under a bare preload, prints
 * the report, and exits with the error status if a finding gates. Signal-safe. */
void fp_shim_dying(int signal_number);

#endif
