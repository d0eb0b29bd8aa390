/* store.h - append records to a file that other processes append to as well.
 *
 * The file is sparse and mapped shared, and no descriptor stays open. So a record needs no path,
 * permission or descriptor, and outlives its writer. A mapping holds a shared flock() on its file,
 * which tells whether anyone can still write, except on overlayfs, as in most containers.
 *
 * Locking: one thread at a time for each store; processes need no lock.
 * Context: never calls malloc, is no cancellation point; changes errno.
 */
#ifndef FP_RECORD_STORE_H
#define FP_RECORD_STORE_H

#include "lib/record/format.h"

#include <limits.h>

/* All zero is valid: a store in private memory. */
struct fp_store {
	struct fp_file_header *header; /* moves as the store grows */
	size_t mapped;
	size_t backed;	     /* pages from the end of the records up to here have disk space */
	bool lost;	     /* a record of this store's own had no room */
	char path[PATH_MAX]; /* empty in private memory */
};

/* These return false with errno set. The first makes a file with a name that cannot be guessed. */
bool fp_store_create(struct fp_store *store, const char *directory);
bool fp_store_open(struct fp_store *store, const char *path);

/* Unmaps the store. Its path stays, and a later record opens it again. */
void fp_store_close(struct fp_store *store);

/* Does any process have the file mapped? Unknown where a mapping does not keep its lock. */
enum fp_store_use { FP_STORE_UNUSED, FP_STORE_USED, FP_STORE_USE_UNKNOWN };
enum fp_store_use fp_store_use(const char *path);

/* Cuts a file that nobody has mapped down to its records. */
void fp_store_trim(const char *path);

/* A tag that no other process in the store has. */
uint32_t fp_store_new_process(struct fp_store *store);

/* Called twice: to measure, then to write. */
typedef void fp_payload(struct fp_encoder *out, const void *subject);

/* Returns the record's offset, or 0 after counting it as lost. */
size_t fp_store_append(struct fp_store *store, enum fp_record_type type, uint32_t process,
		       fp_payload *payload, const void *subject);

static inline struct fp_record_head *fp_store_at(const struct fp_store *store, size_t offset)
{
	return (struct fp_record_head *)((char *)store->header + offset);
}

#endif
