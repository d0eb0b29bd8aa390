#include "lib/os/scratch.h"

#include "lib/os/meta.h"

#include <stdatomic.h>
#include <string.h>

#define RESERVE_SIZE FP_MIB
#define ONE_OBJECT ((uint64_t)1 << 32)

static _Alignas(max_align_t) char reserve[RESERVE_SIZE];
/* Objects in use times ONE_OBJECT, plus bytes handed out since there were none. */
static _Atomic uint64_t taken;

void *fp_scratch_alloc(size_t size)
{
	void *object = fp_meta_alloc(size);
	if (object)
		return object;

	uint64_t before = taken, used;
	size = fp_align_up(size, _Alignof(max_align_t));
	do {
		used = before < ONE_OBJECT ? 0 : before % ONE_OBJECT;
		if (size >= RESERVE_SIZE - used)
			return NULL;
	} while (!atomic_compare_exchange_weak(
		&taken, &before, fp_align_down(before, ONE_OBJECT) + ONE_OBJECT + used + size));
	return memset(reserve + used, 0, size);
}

void fp_scratch_free(void *object, size_t size)
{
	if ((uintptr_t)object - (uintptr_t)reserve < RESERVE_SIZE)
		taken -= ONE_OBJECT;
	else
		fp_meta_free(object, size);
}
