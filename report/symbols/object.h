/* object.h - an open ELF file, proven to be the one that a process had loaded. */
#ifndef FP_OBJECT_H
#define FP_OBJECT_H

#include "lib/stack/stack.h"
#include "report/symbols/debuginfo.h"

#include <time.h>

struct fp_object;

struct fp_symbol {
	const char *name; /* as linked, perhaps with a version; lives as long as the object */
	uint64_t start;
	bool exported;
};

/* NULL if the file is unreadable or is no longer that module; *why is then a static phrase. */
struct fp_object *fp_object_open(const struct fp_module *module, const char **why);
void fp_object_close(struct fp_object *object);

/* When the file was last written or put in its place. */
struct timespec fp_object_changed(const struct fp_object *object);

/* The function or variable that holds offset, by its best-known name. */
bool fp_object_symbol(struct fp_object *object, uint64_t offset, struct fp_symbol *symbol);

/* From the file itself or its separate debug file, loaded on the first call. NULL without any. */
struct fp_debuginfo *fp_object_debuginfo(struct fp_object *object);

#endif
