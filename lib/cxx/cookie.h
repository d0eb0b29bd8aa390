/* cookie.h - the array cookie: for elements with a destructor, new[] stores their number just
 * before the first, padded to their alignment. */
#ifndef FP_CXX_COOKIE_H
#define FP_CXX_COOKIE_H

#include "lib/arch/x86_64/peek.h"

/* Could the elements of the size bytes at data start at this offset? padded is the cookie's size
 * for the elements of the highest alignment that the block allows. */
static inline bool fp_cxx_is_past_cookie(uintptr_t data, size_t size, size_t offset, size_t padded)
{
	size_t rest = size - offset;
	uintptr_t count;

	if (offset > size || (offset != sizeof(count) && offset != padded) ||
	    !fp_peek(data + offset - sizeof(count), &count))
		return false;
	return count && rest ? rest % count == 0 : !count && !rest;
}

#endif
