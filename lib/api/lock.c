#include "lib/api/lock.h"

#include "lib/os/lock.h"

static struct fp_lock tables;

void fp_api_lock(void)
{
	fp_lock_acquire(&tables, FP_RANK_API);
}

void fp_api_unlock(void)
{
	fp_lock_release(&tables);
}
