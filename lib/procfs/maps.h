/* maps.h - list the address space. Context: as memory.h, with other threads stopped. */
#ifndef FP_PROCFS_MAPS_H
#define FP_PROCFS_MAPS_H

#include "lib/container/vector.h"
#include "lib/os/memory.h"

struct fp_mapping {
	struct fp_range range;
	bool readable, writable, executable, shared;
	bool file;    /* its pages come from a file until they are written */
	bool on_disk; /* that file is no shared memory, so its pages may be evicted without swap */
	bool device;  /* reading it may have effects; also the kernel's own pages */
};

/* In order of address. */
typedef FP_VECTOR(struct fp_mapping) fp_mappings;

/* Reads them from /proc, or failing that does as fp_maps_probe(). None of fencepost's own memory
 * has moved or gone since. False when out of memory, or if both are forbidden. */
bool fp_maps_list(fp_mappings *mappings);

/* Keeps the present list, for when a seccomp filter leaves no way to get a newer one. */
void fp_maps_remember(void);
/* Fills an empty list from that. Mappings may have come and gone since. */
bool fp_maps_recall(fp_mappings *mappings);

/* Needs neither /proc nor a descriptor, but takes some milliseconds and learns only which pages
 * are mapped: adjoining mappings come as one, and all seem private, anonymous and writable. */
void fp_maps_probe(fp_mappings *mappings);

#endif
