/* libc.h - reach glibc's own routines, past the entry points that bear their names.
 *
 * A plain call to such a routine, the compiler's own memcpy() included, is sent there by the linker
 * (see wrap.awk). That cannot work in the file that defines the entry point: there, use FP_LIBC().
 */
#ifndef FP_SHIM_LIBC_H
#define FP_SHIM_LIBC_H

#include "lib/base/base.h"

/* Costs one load, and works before any constructor has run. */
#define FP_LIBC(name)                                              \
	(__extension__({                                           \
		extern FP_HIDDEN __typeof__(name) *fp_libc_##name; \
		fp_libc_##name;                                    \
	}))

#endif
