/* interop.h - see through other allocators, and honour what programs tell other checkers.
 *
 *   runtimes/    switches off the pools of GLib, Python and their like
 *   allocators/  leads the calls of jemalloc, tcmalloc and mimalloc to our heap
 *   valgrind/    answers Valgrind's client requests
 *   sanitizer/   ASan's poisoning, LSan's hooks and options; shim/sanitizer.c has the entry points
 *
 * What they say of pools and of forbidden bytes goes to lib/api/, as <fencepost.h> does.
 */
#ifndef FP_INTEROP_H
#define FP_INTEROP_H

/* Call from the constructor of a process that is checked. */
void fp_interop_start(void);

/* Call before dlopen() with its file, which may be NULL. */
void fp_interop_before_load(const char *file);

#endif
