#include "lib/api/crt.h"

#include "lib/api/crt_hook.h"
#include "lib/api/crt_report.h"
#include "lib/api/ignore.h"
#include "lib/api/inventory.h"
#include "lib/api/label.h"
#include "lib/api/stats.h"
#include "lib/arch/x86_64/peek.h"
#include "lib/base/text.h"
#include "lib/control/watch.h"
#include "lib/options/options.h"

#include <stdatomic.h>

#define LINE_SIZE 1024
#define LONGEST_FILE 900
#define DATA_SHOWN 16
#define INTERVAL_SHIFT 16

#define SAY(...)                                                 \
	do {                                                     \
		char line[LINE_SIZE] = "";                       \
		fp_text_append(line, sizeof(line), __VA_ARGS__); \
		fp_crt_report(_CRT_WARN, line);                  \
	} while (0)

static atomic_int flags = _CRTDBG_ALLOC_MEM_DF;
static _Atomic(_CRT_DUMP_CLIENT) dump_client;

/* Do blocks of this type appear in dumps, and make a difference between states? */
static bool is_judged(unsigned type)
{
	return type == _NORMAL_BLOCK || type == _CLIENT_BLOCK ||
	       (type == _CRT_BLOCK && (flags & _CRTDBG_CHECK_CRT_DF));
}

static struct fp_inventory take_inventory(uint64_t since)
{
	struct fp_inventory inventory = { .since = since };

	fp_inventory_take(&inventory);
	fp_inventory_find_runtime(&inventory);
	return inventory;
}

static void checkpoint(_CrtMemState *state)
{
	struct fp_inventory inventory = take_inventory(0);
	struct fp_usage *usage = fp_stats_take();

	for (size_t i = 0; i < inventory.list.count; i++) {
		state->lCounts[inventory.list.items[i].record.type]++;
		state->lSizes[inventory.list.items[i].record.type] += inventory.list.items[i].size;
	}
	fp_inventory_drop(&inventory);
	state->pBlockHeader = fp_request_mark();
	if (!usage)
		return;

	if (flags & _CRTDBG_DELAY_FREE_MEM_DF) {
		state->lCounts[_FREE_BLOCK] = usage->types[FP_TYPE_FREE].live_blocks;
		state->lSizes[_FREE_BLOCK] = usage->types[FP_TYPE_FREE].live_bytes;
	}
	state->lHighWaterCount = usage->peak_bytes;
	state->lTotalCount = usage->total_bytes;
	fp_stats_drop(usage);
}

static int difference(_CrtMemState *change, const _CrtMemState *before, const _CrtMemState *after)
{
	bool differs = false;

	for (unsigned type = 0; type < _MAX_BLOCKS; type++) {
		change->lCounts[type] = after->lCounts[type] - before->lCounts[type];
		change->lSizes[type] = after->lSizes[type] - before->lSizes[type];
		differs |= is_judged(type) && (change->lCounts[type] || change->lSizes[type]);
	}
	change->lHighWaterCount = after->lHighWaterCount - before->lHighWaterCount;
	change->lTotalCount = after->lTotalCount - before->lTotalCount;
	change->pBlockHeader = 0;
	return differs;
}

/* Signed, because the state may be a difference. */
static void dump_statistics(const _CrtMemState *state)
{
	static const char *const names[_MAX_BLOCKS] = { "Free", "Normal", "CRT", "Ignore",
							"Client" };

	for (unsigned type = 0; type < _MAX_BLOCKS; type++)
		SAY("%ld bytes in %ld %s Blocks.\n", (long)state->lSizes[type],
		    (long)state->lCounts[type], names[type]);
	SAY("Largest number used: %ld bytes.\n", (long)state->lHighWaterCount);
	SAY("Total allocations: %ld bytes.\n", (long)state->lTotalCount);
}

static void dump_data(const struct fp_inventory_entry *entry)
{
	char text[DATA_SHOWN + 1] = "", hex[DATA_SHOWN * sizeof("FF") + 1] = "";

	for (size_t i = 0; i < FP_MIN(entry->size, DATA_SHOWN); i++) {
		uint8_t byte;

		if (!fp_peek_byte(entry->data + i, &byte))
			break;
		text[i] = (char)(byte >= ' ' && byte <= '~' ? byte : ' ');
		fp_text_append(hex, sizeof(hex), "%02X ", byte);
	}
	SAY(" Data: <%s> %s\n", text, hex);
}

static void dump_block(const struct fp_inventory_entry *entry, void *unused)
{
	uint64_t request = entry->record.request;
	unsigned type = entry->record.type;
	struct fp_label label = fp_label_get(entry->data, request);
	_CRT_DUMP_CLIENT dump = dump_client;

	(void)unused;
	if (!is_judged(type))
		return;
	if (label.file)
		SAY("%.*s(%d) : ", LONGEST_FILE, label.file, label.line);
	if (type == _NORMAL_BLOCK)
		SAY("{%lu} normal block at 0x%016lX, %zu bytes long.\n", request, entry->data,
		    entry->size);
	else
		SAY("{%lu} %s block at 0x%016lX, subtype %x, %zu bytes long.\n", request,
		    type == _CLIENT_BLOCK ? "client" : "crt", entry->data, label.subtype,
		    entry->size);

	if (type == _CLIENT_BLOCK && dump)
		dump((void *)entry->data, entry->size);
	else
		dump_data(entry);
}

static void dump_inventory(const struct fp_inventory *inventory)
{
	SAY("Dumping objects ->\n");
	fp_inventory_each(inventory, dump_block, NULL);
	SAY("Object dump complete.\n");
}

static void dump_since(const _CrtMemState *state)
{
	struct fp_inventory inventory = take_inventory(state ? state->pBlockHeader : 0);

	dump_inventory(&inventory);
	fp_inventory_drop(&inventory);
}

static int dump_leaks(void)
{
	struct fp_inventory inventory = take_inventory(fp_request_first_own());
	bool found = false;

	for (size_t i = 0; i < inventory.list.count && !found; i++)
		found = is_judged(inventory.list.items[i].record.type);
	if (found) {
		SAY("Detected memory leaks!\n");
		dump_inventory(&inventory);
	}
	fp_inventory_drop(&inventory);
	return found;
}

struct client_visitor {
	void (*visit)(void *block, void *context);
	void *context;
};

static void visit_client(const struct fp_inventory_entry *entry, void *context)
{
	const struct client_visitor *visitor = context;

	if (entry->record.type == FP_TYPE_CLIENT)
		visitor->visit((void *)entry->data, visitor->context);
}

static void each_client(void (*visit)(void *, void *), void *context)
{
	struct fp_inventory inventory = { 0 };

	fp_inventory_take(&inventory);
	fp_inventory_each(&inventory, visit_client, &(struct client_visitor){ visit, context });
	fp_inventory_drop(&inventory);
}

static _CRT_DUMP_CLIENT set_dump_client(_CRT_DUMP_CLIENT dump)
{
	return atomic_exchange(&dump_client, dump);
}

static void dump_at_exit(int status, void *unused)
{
	(void)status;
	(void)unused;
	dump_leaks();
}

/* Other libraries' destructors are still to run. A handler that is added now follows them all. */
__attribute__((destructor)) static void schedule_exit_dump(void)
{
	if (flags & _CRTDBG_LEAK_CHECK_DF)
		on_exit(dump_at_exit, NULL);
}

static int set_flags(int wanted)
{
	static _Thread_local bool ignoring;
	bool ignore = !(wanted & _CRTDBG_ALLOC_MEM_DF);

	if (wanted == _CRTDBG_REPORT_FLAG)
		return flags;
	if (ignore && !ignoring)
		fp_ignore_begin();
	if (!ignore && ignoring)
		fp_ignore_end();
	ignoring = ignore;
	fp_watch_check_every(wanted & _CRTDBG_CHECK_ALWAYS_DF ? 1
							      : (unsigned)wanted >> INTERVAL_SHIFT);
	return atomic_exchange(&flags, wanted);
}

/* Visual C++ has -1 for "none". */
static long set_break(long request)
{
	uint64_t previous = fp_watch_break_at(request > 0 ? (uint64_t)request : 0);

	return previous ? (long)previous : -1;
}

/* For an assignment to _crtBreakAlloc. Setting it anew makes the next request read it again. */
static long *break_variable(void)
{
	fp_watch_break_at(fp_options.break_at);
	return (long *)&fp_options.break_at;
}

const struct fencepost_crt_calls_ fp_crt_calls = {
	.set_flags = set_flags,
	.set_break = set_break,
	.break_variable = break_variable,
	.label = fp_label_set,
	.identify = fp_label_identify,
	.checkpoint = checkpoint,
	.difference = difference,
	.dump_statistics = dump_statistics,
	.dump_since = dump_since,
	.dump_leaks = dump_leaks,
	.each_client = each_client,
	.set_dump_client = set_dump_client,
	.set_mode = fp_crt_set_mode,
	.set_file = fp_crt_set_file,
	.set_hook = fp_crt_set_hook,
	.report = fp_crt_report,
	.chain_hook = fp_crt_chain_hook,
	.set_alloc_hook = fp_crt_set_alloc_hook,
	.alloc_hook = fp_crt_alloc_hook,
};
