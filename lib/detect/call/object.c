#include "lib/detect/call/object.h"

#include "lib/detect/call/decide.h"
#include "lib/detect/call/stored.h"

#include <errno.h>
#include <string.h>

static bool fits(const struct fp_call *call, const void *object, size_t size, enum fp_access access)
{
	if (size <= fp_access_room(object))
		return true;
	fp_call_report(call, object, size, access);
	return false;
}

static bool is_all_unset(const void *object, size_t size)
{
	struct fp_range range = fp_range_at(object, size);

	if (!fp_unset_is_marked(range))
		return false;

	struct fp_range run = fp_unset_first_run(range);
	return run.end - run.start == size;
}

bool fp_call_uses_lock(const struct fp_call *call, const volatile void *object, size_t size)
{
	void *bytes = (void *)object;

	if (!fits(call, bytes, size, FP_ACCESS_READ))
		return false;
	if (fp_unset_is_tracked() && is_all_unset(bytes, size) &&
	    fp_call_decides(call, bytes, size))
		memset(bytes, 0, size);
	fp_call_wrote(call, bytes, size);
	return true;
}

bool fp_call_makes_lock(const struct fp_call *call, volatile void *object, size_t size)
{
	if (!fits(call, (void *)object, size, FP_ACCESS_WRITE))
		return false;
	fp_call_wrote(call, (void *)object, size);
	return true;
}

bool fp_call_handle_is_stale(const struct fp_call *call, const void *handle)
{
	if (fits(call, handle, sizeof(int), FP_ACCESS_READ))
		return false;
	errno = EBADF;
	return true;
}
