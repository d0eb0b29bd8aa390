/* embed.h - libunwind and Zydis, linked into the library and invisible outside it.
 *
 * ld.so keeps one library for each soname and one definition for each name. A dependency of ours
 * would therefore displace the program's own copy, or be displaced by it, and so would all that it
 * depends on in turn. Distributions have no static builds that can go into a shared object, so
 * image.awk lays out the shared ones in our text, and gives their functions hidden symbols.
 *
 * Such a library is called by its usual names once it has been bound. It has no constructors, no
 * thread-local storage and no other library but glibc, whose own functions it calls past any that
 * the program replaces.
 *
 * Binding is signal-safe, takes no lock, opens no file, and preserves errno. Only the first call
 * costs anything. It returns false if the library's data could not be made writable.
 */
#ifndef FP_EMBED_EMBED_H
#define FP_EMBED_EMBED_H

#include "lib/base/base.h"

/* A function to call in place of glibc's. A list of them ends with a NULL name. */
struct fp_import {
	const char *name;
	void *function;
};

bool fp_embed_libunwind(const struct fp_import *imports);
bool fp_embed_zydis(void);

#endif
