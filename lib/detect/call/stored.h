/* stored.h - tell the shadow what a call has stored, so that real data that looks like the fill is
 * never taken for unset bytes.
 *
 * These do nothing without a shadow. Bytes that the program has forbidden are reported, and stay
 * so.
 */
#ifndef FP_DETECT_CALL_STORED_H
#define FP_DETECT_CALL_STORED_H

#include "lib/detect/call/call.h"

/* The bytes become set. If the caller is a library whose own stores may go unseen, so do the unset
 * bytes next to them. */
void fp_call_wrote(const struct fp_call *call, const void *buffer, size_t size);
/* The same, given a shadow in which they are all allowed. */
void fp_call_mark_set(const struct fp_call *call, const void *buffer, size_t size);
/* As fp_call_wrote(), for bytes that come from outside the program, which may hold words of the
 * fill. */
void fp_call_received(const struct fp_call *call, const void *buffer, size_t size);
/* The call is about to copy size bytes, which stay set or unset. */
void fp_call_carries(const struct fp_call *call, void *to, const void *from, size_t size);
/* The call is about to move the bytes of a buffer among themselves, in ways that we do not see.
 * Afterwards, call fp_call_wrote(). */
void fp_call_shuffles(const struct fp_call *call, const void *buffer, size_t size);

#endif
