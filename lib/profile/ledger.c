#include "lib/profile/ledger.h"

#include "lib/os/memory.h"

bool fp_ledger_open_page(struct fp_ledger *ledger, fp_stack_id stack)
{
	struct fp_account *page = fp_memory_map(FP_LEDGER_PAGE * sizeof(*page));

	ledger->pages[stack / FP_LEDGER_PAGE] = page;
	return page;
}

static struct fp_account *find_account(const struct fp_ledger *ledger, size_t stack)
{
	struct fp_account *page = ledger->pages[stack / FP_LEDGER_PAGE];

	return page ? &page[stack % FP_LEDGER_PAGE] : NULL;
}

void fp_ledger_read(const struct fp_ledger *ledger, struct fp_amount *peak,
		    struct fp_amount *allocated, size_t count)
{
	for (size_t stack = 0; stack < count; stack++) {
		const struct fp_account *account = find_account(ledger, stack);
		if (!account)
			continue;

		struct fp_balance held =
			account->peaks == ledger->peaks ? account->at_peak : account->live;
		if (held.bytes >= 0 && held.blocks >= 0)
			peak[stack] =
				(struct fp_amount){ (uint64_t)held.bytes, (uint64_t)held.blocks };
		allocated[stack] = account->allocated;
	}
}

void fp_ledger_restart(struct fp_ledger *ledger)
{
	for (size_t stack = 0, limit = fp_stack_limit(); stack < limit; stack++) {
		struct fp_account *account = find_account(ledger, stack);

		if (account)
			account->allocated = (struct fp_amount){ 0 };
	}
	ledger->allocations = 0;
	ledger->peak_bytes = ledger->live_bytes;
	ledger->peaks++;
}
