/* object.h - check the objects that libc works on in place: locks, streams and directories.
 *
 * libc would take the fill of a freed one for its state, and hang or crash. So a call on such an
 * object is reported and left out. Only processes with a shadow are checked.
 */
#ifndef FP_DETECT_CALL_OBJECT_H
#define FP_DETECT_CALL_OBJECT_H

#include "lib/detect/call/call.h"
#include "lib/detect/call/quick.h"

/* May be false for a lock that is fine. */
FP_INLINE bool fp_lock_object_is_plain(const volatile void *object, size_t size)
{
	return !fp_shadow_on || !fp_quick_shades((const void *)object, size);
}

/* Can the call go ahead on a lock, condition or the like? One that was never initialised is
 * reported and made all zero, as it often is natively. */
bool fp_call_uses_lock(const struct fp_call *call, const volatile void *object, size_t size);
/* Can the call go ahead, to fill in this object? */
bool fp_call_makes_lock(const struct fp_call *call, volatile void *object, size_t size);

/* A handle is a FILE or DIR, which libc allocates. */
FP_INLINE bool fp_handle_is_plain(const void *handle)
{
	return !fp_shadow_on || fp_quick_allows(handle, sizeof(int));
}

/* Reports a handle that has been closed, and then sets errno. */
bool fp_call_handle_is_stale(const struct fp_call *call, const void *handle);

FP_INLINE bool fp_call_refuses(const struct fp_call *call, const void *handle)
{
	return FP_UNLIKELY(!fp_handle_is_plain(handle)) && fp_call_handle_is_stale(call, handle);
}

#endif
