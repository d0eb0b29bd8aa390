/* debuginfo.h - what DWARF says of an address: its line, and the calls inlined there.
 *
 * libdw's own look-ups need .debug_aranges, which Clang omits, fail on GCC's LTO units, and walk a
 * whole unit for every address. So units are found by their ranges, and each is indexed once, when
 * an address first falls in it.
 */
#ifndef FP_DEBUGINFO_H
#define FP_DEBUGINFO_H

#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>

struct fp_debuginfo;

/* One function's part in an address. What is unknown is NULL or 0. */
struct fp_place {
	const char *name;	  /* "push" */
	const char *qualified;	  /* "util::Queue::push" */
	const char *linkage_name; /* mangled; C functions and GCC's local ones have none */
	const char *file;
	const char *directory; /* of the compilation, which file may be relative to */
	unsigned line, column;
	unsigned function_line; /* where the function starts */
	/* The function returns a pointer to void or char, or returns nothing and takes a void *. */
	bool handles_raw_memory;
};

/* Borrows dwarf, whose addresses plus bias are the caller's. */
struct fp_debuginfo *fp_debuginfo_new(Dwarf *dwarf, Dwarf_Addr bias);
void fp_debuginfo_free(struct fp_debuginfo *info);

/* Appends struct fp_place, innermost first: each but the last was inlined into the next. Appends
 * none for an unknown address. The strings live as long as info. */
void fp_debuginfo_places(struct fp_debuginfo *info, Dwarf_Addr address, GArray *places);

#endif
