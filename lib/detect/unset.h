/* unset.h - judge whether heap bytes were never written, and report decisions on them.
 *
 * The shadow says which bytes no checked store has written. libc, the kernel and code that is not
 * translated write without telling it, so those bytes must also still hold the fill, and so must
 * the whole run of unset bytes around them: a writer whom we do not see may have stored the fill.
 *
 * A word that is copied elsewhere leaves its shadow behind, but still holds the fill. To tell that
 * from real data, each thread remembers where it last read unset bytes.
 *
 * All of this needs fp_shadow_on. Only the reports take a lock; they and fp_unset_note_copy() call
 * libc.
 */
#ifndef FP_DETECT_UNSET_H
#define FP_DETECT_UNSET_H

#include "lib/base/ranges.h"
#include "lib/finding/kind.h"
#include "lib/heap/layout.h"
#include "lib/pages/shadow.h"
#include "lib/stack/stack.h"

#define FP_UNSET_WORD FP_REPEAT(FP_FILL_NEW)

/* May be asked without a shadow too. */
FP_INLINE bool fp_unset_is_tracked(void)
{
	return fp_shade_of_new == FP_SHADE_UNSET;
}

/* Does the shadow call any of these bytes unset? They may be at any address, and are not read. */
bool fp_unset_is_marked(struct fp_range range);

/* The first byte of range that seems to be unset, or range.end. Runs that it finds to have been
 * written become set. */
uintptr_t fp_unset_find(struct fp_range range);
/* From that byte on, as much of its run as lies in range. Empty if there is none. */
struct fp_range fp_unset_first_run(struct fp_range range);
/* range and the unset bytes that adjoin it. */
struct fp_range fp_unset_widen(struct fp_range range);
/* A copy of range lacks the rest of the runs that cross its ends, which may show that they were
 * written. Is it known that they do not? */
bool fp_unset_can_be_cut_out(struct fp_range range);

/* The program is about to add to the number at address, which leaves it unset and near the fill. */
void fp_unset_note_sum(uintptr_t address);

/* This thread has read size unset bytes at address, and may compare them later. Takes a system
 * call. */
void fp_unset_note_copy(uintptr_t address, size_t size);
/* The program uses the fill as data, so a word that equals it proves nothing from now on. */
void fp_unset_note_fill_as_data(void);
bool fp_unset_fill_is_data(void);

/* Reports a decision on bytes that seem to be unset, unless their run turns out to have been
 * written. Returns whether it did. */
bool fp_unset_report(struct fp_range bytes, enum fp_use use, fp_stack_id error);

/* Might a value of four or eight bytes that equals the fill be a copy of unset ones? */
bool fp_unset_word_is_suspect(void);
/* Reports a decision on such a value, as far as the evidence goes. */
void fp_unset_report_word(size_t size, enum fp_use use, fp_stack_id error);

#endif
