/* annotated.h - bytes that the program itself has forbidden, or has declared unset.
 *
 * Every annotation ends here, whether it is Valgrind's, a sanitizer's or a pool's of <fencepost.h>,
 * and goes into the same shadow as the heap's own bounds. Without a shadow they all do nothing.
 *
 * Only what can be taken back is marked: the data of a live block, which its free() repaints, and
 * memory outside the heap, until it is unmapped. Nothing would tell us when a frame ends, so the
 * thread's stack is not.
 */
#ifndef FP_DETECT_ANNOTATED_H
#define FP_DETECT_ANNOTATED_H

#include "lib/detect/describe.h"
#include "lib/pages/shadow.h"

/* Has the program forbidden anything yet? */
extern FP_HIDDEN bool fp_annotated;

bool fp_annotated_is_on_stack(uintptr_t address);
/* As much of range, from its start on, as can be marked. */
struct fp_range fp_annotated_clip(struct fp_range range);

void fp_annotated_paint(struct fp_range range, enum fp_shade shade);
/* Makes the forbidden bytes set, and leaves the others. */
void fp_annotated_allow(struct fp_range range);
/* The program's mapping there is gone, or new. */
void fp_annotated_forget(struct fp_range range);

/* The first byte that the program has forbidden, or range.end. */
uintptr_t fp_annotated_find(struct fp_range range);

/* Makes range unset. Bytes that had been written do not hold the fill, so the first of them are
 * remembered, and count as unset for as long as they stay as they are. */
void fp_annotated_declare_unset(struct fp_range range);
bool fp_annotated_is_unchanged(uintptr_t address);

/* Reports an access whose first bad byte fp_annotated_find() has found, given the finding's access,
 * sizes, address and error stack. Returns false if it is a pool's own, and no error. */
bool fp_annotated_report(struct fp_finding *finding);

void fp_annotated_check_call(struct fp_range range, enum fp_access access,
			     const struct fp_caller *caller);

/* Reports a call that touches what the program has forbidden. The call then goes ahead as it is. */
FP_INLINE void fp_annotated_check(const void *buffer, size_t size, enum fp_access access,
				  const struct fp_caller *caller)
{
	if (FP_UNLIKELY(fp_annotated))
		fp_annotated_check_call(fp_range_of((uintptr_t)buffer, size), access, caller);
}

/* Fills in the kind, the block and the message of such a finding if it concerns one of the pools'
 * objects. */
enum fp_attribution { FP_NO_OBJECT, FP_OBJECT_NAMED, FP_POOLS_OWN_ACCESS };
typedef enum fp_attribution fp_attributor(struct fp_finding *finding,
					  char message[static FP_MESSAGE_SIZE]);
void fp_annotated_set_attributor(fp_attributor *attribute);

#endif
