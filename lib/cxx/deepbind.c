#include "lib/cxx/deepbind.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>

enum { REMEMBERED = 64 };

/* Hashes of the latest attempts' file names. The loader adds a directory, but keeps that part. */
static _Atomic uint64_t attempts[REMEMBERED];
static atomic_size_t attempt_count;
static atomic_bool succeeded;

static uint64_t hash_of(const char *path)
{
	return fp_hash_string(1, basename(path));
}

static int was_attempted(struct dl_phdr_info *object, size_t size, void *context)
{
	uint64_t hash = hash_of(object->dlpi_name);

	(void)size, (void)context;
	for (size_t i = 0; i < REMEMBERED; i++)
		if (attempts[i] == hash)
			return true;
	return false;
}

bool fp_cxx_bound_deeply(void)
{
	if (!succeeded && attempt_count && dl_iterate_phdr(was_attempted, NULL))
		succeeded = true;
	return succeeded;
}

void fp_cxx_note_deepbind(const char *file)
{
	/* The first, since this attempt may push an earlier one out. */
	if (!fp_cxx_bound_deeply() && file && *file)
		attempts[attempt_count++ % REMEMBERED] = hash_of(file);
}
