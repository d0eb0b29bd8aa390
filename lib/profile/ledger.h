/* ledger.h - for each allocation stack: what is live, what was live at the peak, and all that it
 * has allocated.
 *
 * A growing heap sets a new peak with every allocation, so a peak copies nothing: it only raises
 * the count of peaks. An account that has not changed since the latest peak still holds what it
 * held then, and sets that aside before its next change. So the peak is exact, at a constant cost.
 *
 * Locking: the profile's lock, unless there is one thread. Accounts never move, so a signal
 * handler may read them.
 */
#ifndef FP_PROFILE_LEDGER_H
#define FP_PROFILE_LEDGER_H

#include "lib/finding/profile.h"
#include "lib/stack/stack.h"

/* Signed, since one thread's free may be posted before another thread's allocation. */
struct fp_balance {
	int64_t bytes, blocks;
};

struct fp_change {
	struct fp_balance live;
	struct fp_amount allocated;
};

struct fp_account {
	struct fp_balance live, at_peak;
	struct fp_amount allocated;
	uint64_t peaks; /* at_peak is valid if this is the ledger's count; otherwise live is */
};

#define FP_LEDGER_PAGE 4096

/* All zero is empty. */
struct fp_ledger {
	int64_t live_bytes, peak_bytes;
	uint64_t peaks, allocations;
	struct fp_account *pages[(1 << FP_STACK_ID_BITS) / FP_LEDGER_PAGE];
};

FP_INLINE void fp_change_add(struct fp_balance *live, struct fp_amount *allocated,
			     struct fp_change change)
{
	live->bytes += change.live.bytes;
	live->blocks += change.live.blocks;
	allocated->bytes += change.allocated.bytes;
	allocated->blocks += change.allocated.blocks;
}

/* False when out of memory. */
bool fp_ledger_open_page(struct fp_ledger *ledger, fp_stack_id stack);

/* Without memory for its account, a change counts only in the total. */
FP_INLINE void fp_ledger_post(struct fp_ledger *ledger, fp_stack_id stack, struct fp_change change)
{
	ledger->live_bytes += change.live.bytes;
	ledger->allocations += change.allocated.blocks;
	if (FP_UNLIKELY(!ledger->pages[stack / FP_LEDGER_PAGE]) &&
	    !fp_ledger_open_page(ledger, stack))
		return;

	struct fp_account *account = &ledger->pages[stack / FP_LEDGER_PAGE][stack % FP_LEDGER_PAGE];
	if (account->peaks != ledger->peaks) {
		account->peaks = ledger->peaks;
		account->at_peak = account->live;
	}
	fp_change_add(&account->live, &account->allocated, change);
}

/* Call after posting the changes that make up one moment. */
FP_INLINE void fp_ledger_note_peak(struct fp_ledger *ledger)
{
	if (ledger->live_bytes > ledger->peak_bytes) {
		ledger->peak_bytes = ledger->live_bytes;
		ledger->peaks++;
	}
}

/* Fills the first count of peak and allocated, which are by stack id and zeroed. */
void fp_ledger_read(const struct fp_ledger *ledger, struct fp_amount *peak,
		    struct fp_amount *allocated, size_t count);

/* Keeps what is live, makes that the peak, and forgets the rest. */
void fp_ledger_restart(struct fp_ledger *ledger);

#endif
