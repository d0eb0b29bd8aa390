/* object.h - read and patch the ELF objects that ld.so has loaded, without its lock. */
#ifndef FP_ELF_OBJECT_H
#define FP_ELF_OBJECT_H

#include "lib/base/base.h"

#include <link.h>

struct fp_object {
	const struct link_map *map;
	uintptr_t start;	 /* of its first mapping */
	const void *frame_index; /* .eh_frame_hdr, or NULL */
};

/* The object whose code or data holds address. */
bool fp_object_at(uintptr_t address, struct fp_object *object);
/* Is an object that was found earlier still there? Safe while other threads unload objects. */
bool fp_object_is_loaded(const struct fp_object *object);

/* The next segment of a PT_* type after previous, which is NULL at first. NULL at the end. */
const Elf64_Phdr *fp_object_segment(const struct fp_object *object, uint32_t type,
				    const Elf64_Phdr *previous);

/* Copies up to capacity bytes of the build id, and returns how many. */
size_t fp_object_build_id(const struct fp_object *object, uint8_t *id, size_t capacity);

/* The object's own definition of name, in its default version, or NULL. Calls nothing in libc. */
const Elf64_Sym *fp_object_export(const struct link_map *map, const char *name);
/* Does the object call name through ld.so? */
bool fp_object_imports(const struct link_map *map, const char *name);

/* Makes later lookups that end at this symbol of the object's yield target. May change errno. */
void fp_object_redirect_export(const struct fp_object *object, const Elf64_Sym *symbol,
			       uintptr_t target);
/* Makes the object's own calls to name, if it has any, reach target. May change errno. */
void fp_object_redirect_import(const struct fp_object *object, const char *name, uintptr_t target);

#endif
