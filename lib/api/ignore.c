#include "lib/api/ignore.h"

#include "lib/heap/layout.h"
#include "lib/heap/thread.h"

static _Thread_local unsigned depth;

enum fp_block_type fp_ignore_type(void)
{
	return depth ? FP_TYPE_IGNORE : FP_TYPE_NORMAL;
}

void fp_ignore_begin(void)
{
	depth++;
	fp_thread_set_block_type(fp_ignore_type());
}

bool fp_ignore_end(void)
{
	if (!depth)
		return false;
	depth--;
	fp_thread_set_block_type(fp_ignore_type());
	return true;
}

bool fp_ignore_block(uintptr_t address)
{
	struct fp_block block;

	if (!fp_block_at(address, &block) || block.record->state != FP_STATE_LIVE ||
	    address - block.data > block.size)
		return false;
	fp_block_set_type(&block, FP_TYPE_IGNORE);
	return true;
}
