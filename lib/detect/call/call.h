/* call.h - check the buffers of one libc call, and let the call go ahead without harm.
 *
 * Only heap blocks and annotated memory are judged. When a buffer runs out of its block, libc gets
 * a stand-in of full size, so that the neighbours stay intact and no system call fails on a guard
 * page.
 *
 * Context: any thread, and signal handlers. Everything here preserves errno.
 */
#ifndef FP_DETECT_CALL_H
#define FP_DETECT_CALL_H

#include "lib/arch/x86_64/caller.h"
#include "lib/arch/x86_64/page.h"
#include "lib/finding/kind.h"
#include "lib/heap/room.h"

#include <wchar.h>

/* Bytes in a character. */
enum fp_width { FP_NARROW = 1, FP_WIDE = sizeof(wchar_t) };

#define FP_UNBOUNDED SIZE_MAX
#define FP_CALL_REPAIRS 6

/* Something done to a call's arguments, to be undone afterwards. */
struct fp_repair {
	char *buffer;
	size_t size, room;
	char *stand_in; /* size bytes; NULL if those after room are used instead, and restored */
	size_t stored;	/* bytes of the stand-in that go back to the buffer */
	enum fp_width width; /* of text, else 0 */
	uint64_t saved;	     /* what they held */
};

struct fp_call {
	struct fp_caller caller;
	const void *wild; /* an argument that is no address at all, or NULL */
	int fd;		  /* set by the calls that send output */
	unsigned repair_count;
	/* A buffer that has been offered for a string; none if the width is 0. */
	enum fp_width text_width;
	const void *text;
	size_t text_bound;
	struct fp_repair repairs[FP_CALL_REPAIRS];
};

void fp_call_undo(struct fp_call *call);

FP_INLINE void fp_call_end(struct fp_call *call)
{
	if (FP_UNLIKELY(call->repair_count || call->text_width || call->wild))
		fp_call_undo(call);
}

/* Declares the variable `call`, which ends with the enclosing block. */
#define FP_CALL(name)                                              \
	struct fp_call call __attribute__((cleanup(fp_call_end))); \
	call.caller = *FP_CALLER_NAMED(name);                      \
	call.wild = NULL;                                          \
	call.text_width = 0;                                       \
	call.repair_count = 0

/* count * size, or SIZE_MAX if that overflows. */
static inline size_t fp_bytes(size_t count, size_t size)
{
	size_t bytes;

	return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

/* fp_access_room() for a buffer of which the call will use up to size bytes. If libc follows a
 * pointer made of fill bytes, the fault handler explains it; the kernel merely refuses one, so it
 * is explained if the call returns. */
FP_INLINE size_t fp_call_room(struct fp_call *call, const void *buffer, size_t size)
{
	if (FP_UNLIKELY((uintptr_t)buffer >> FP_ADDRESS_BITS) && size)
		call->wild = buffer;
	return fp_access_room(buffer);
}

/* Bounds the cost of something that a hot loop may ask for: true at first, and then now and again.
 */
static inline bool fp_call_is_sampled(unsigned *requests)
{
	enum { FIRST = 1024, ONE_IN = 256 };

	return ++*requests <= FIRST || *requests % ONE_IN == 0;
}

/* Reports a range that is longer than fp_access_room(). */
void fp_call_report(const struct fp_call *call, const void *buffer, size_t size,
		    enum fp_access access);

/* These return the buffer to pass to libc. The call will use all size bytes. */
void *fp_call_reads(struct fp_call *call, const void *buffer, size_t size);
void *fp_call_writes(struct fp_call *call, void *buffer, size_t size);

/* The call may store up to bound bytes. Afterwards, give fp_call_stored() what this returned.
 * The bytes count as input from outside the program. */
void *fp_call_offers(struct fp_call *call, void *buffer, size_t bound);
void fp_call_stored(struct fp_call *call, const void *offered, size_t size);
/* The call may store a string of up to bound characters, the terminator included. */
void *fp_call_offers_text(struct fp_call *call, void *buffer, size_t bound, enum fp_width width);

/* The limit to give a fortified call along with offered. If that is a stand-in, the judgement is
 * ours, so that an overflow is reported and not merely fatal. */
size_t fp_call_limit(const struct fp_call *call, const void *offered, size_t limit);

/* The call would read past the block's end, room bytes on, in search of a terminator. Reports that,
 * and plants one there. */
void fp_call_unterminated(struct fp_call *call, const void *text, size_t room, enum fp_width width);

/* The call will write size bytes, more than the room but no more than a word, to a buffer that
 * cannot be exchanged. Reports that, and puts the old bytes back afterwards. */
void fp_call_overwrites(struct fp_call *call, void *buffer, size_t size);

/* A writable copy of size bytes that lasts as long as the call, or NULL. */
void *fp_call_duplicate(struct fp_call *call, const void *original, size_t size);

/* Can this be read? A system call would refuse a wild pointer, where we would crash. */
bool fp_call_can_read(const void *memory, size_t size);

#endif
