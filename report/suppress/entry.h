/* entry.h - suppressions as read from their files. Private to report/suppress/. */
#ifndef FP_SUPPRESS_ENTRY_H
#define FP_SUPPRESS_ENTRY_H

#include "report/model/model.h"

#define FP_SUPPRESS_TOOL "Fencepost"

enum fp_pattern_type {
	FP_PATTERN_FUNCTION, /* fun: */
	FP_PATTERN_MODULE,   /* obj: */
	FP_PATTERN_SOURCE,   /* src: */
	FP_PATTERN_ELLIPSIS, /* any number of frames */
	FP_PATTERN_INLINED,  /* an inlined function that Valgrind could not name */
};

/* One frame line. */
struct fp_pattern {
	enum fp_pattern_type type;
	const char *glob;
	const char *stem; /* fun: only; see names.h */
	const char *key;  /* fun: only; NULL unless it names exactly one function */
	bool demangled;	  /* fun: only; written as in the source, not as a symbol */
	bool preload;	  /* obj: and src: only; names Valgrind's replacement for an entry point */
	bool startup;	  /* fun: only; may name the code that starts main() or a thread */
	unsigned line;	  /* src: only; 0 for any */
};

struct fp_entry {
	const char *name, *file;
	unsigned line;
	unsigned kinds;		 /* bit 1 << enum fp_kind */
	unsigned leak_classes;	 /* bit 1 << enum fp_leak_class */
	const char *system_call; /* of Memcheck:Param */
	/* LeakSanitizer's entries have this glob, for any name of any frame, and no patterns. */
	const char *anywhere;
	/* It may describe where a block was allocated, as entries for damage found late do. */
	bool names_block;
	/* It was generated for an access that a guard page caught, which hid the block's others. */
	bool covers_block;
	guint first_pattern, pattern_count;
	/* How many of the first patterns may lie inside the entry point, where we see no frames. */
	guint inner_lines;
};

struct fp_suppressions {
	GArray *entries;  /* struct fp_entry, in the order read */
	GArray *patterns; /* struct fp_pattern */
	GStringChunk *strings;
};

struct fp_suppressions *fp_suppressions_new(void);

/* Adds the entries in text, which was read from path and need not end in a NUL. */
bool fp_suppressions_parse(struct fp_suppressions *set, const char *path, const char *text,
			   size_t size, GError **error);

/* The stack that entries are matched against: where the error happened or, for a leak and for
 * damage that was found later, where the block was allocated. May be NULL. */
const struct fp_report_stack *fp_suppressed_stack(const struct fp_report_finding *finding);

#endif
