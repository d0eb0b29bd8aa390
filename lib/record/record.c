#include "lib/record/record.h"

#include "lib/arch/x86_64/peek.h"
#include "lib/options/options.h"
#include "lib/os/memory.h"
#include "lib/record/session.h"

#include <unistd.h>

enum { FIRST_REPEATS = 64 };

struct repeat {
	uint64_t key;  /* 0 in an empty slot */
	size_t record; /* 0 if it was lost */
};

/* What the process with this tag has written. Under the record lock. */
static struct {
	uint32_t tag;
	fp_module_id modules;
	struct repeat *repeats; /* open addressing, at most half full */
	size_t count, capacity;
} written;

static void (*error_handler)(void);

void fp_record_on_error(void (*handler)(void))
{
	error_handler = handler;
}

static void forget_parent(void)
{
	if (written.tag == fp_session.tag)
		return;
	fp_meta_free(written.repeats, written.capacity * sizeof(*written.repeats));
	written = (__typeof__(written)){ .tag = fp_session.tag };
}

static struct repeat *slot_for(struct repeat *table, size_t capacity, uint64_t key)
{
	size_t index = key % capacity;

	while (table[index].key && table[index].key != key)
		index = (index + 1) % capacity;
	return &table[index];
}

static bool grow_repeats(void)
{
	size_t capacity = FP_MAX(2 * written.capacity, (size_t)FIRST_REPEATS);
	struct repeat *table = fp_meta_alloc(capacity * sizeof(*table));

	if (!table)
		return false;
	for (size_t i = 0; i < written.capacity; i++)
		if (written.repeats[i].key)
			*slot_for(table, capacity, written.repeats[i].key) = written.repeats[i];
	fp_meta_free(written.repeats, written.capacity * sizeof(*table));
	written.repeats = table;
	written.capacity = capacity;
	return true;
}

/* NULL for a leak, whose bytes add up, and when out of memory. */
static struct repeat *repeat_of(const struct fp_finding *finding)
{
	const uint64_t parts[] = { finding->kind,  finding->access, finding->advisory,
				   finding->error, finding->alloc,  finding->free };
	uint64_t key = 1;

	if (finding->kind == FP_KIND_LEAK ||
	    (2 * written.count >= written.capacity && !grow_repeats()))
		return NULL;
	for (size_t i = 0; i < FP_COUNT(parts); i++)
		key = fp_hash_mix(key, parts[i]);
	key |= 1ULL << 63;

	struct repeat *repeat = slot_for(written.repeats, written.capacity, key);
	written.count += !repeat->key;
	repeat->key = key;
	return repeat;
}

/* By aligned words, so as not to touch a guard page next to the block. */
static void copy_data(struct fp_finding_event *event)
{
	size_t size = FP_MIN(event->finding->block.size, sizeof(event->data));
	uintptr_t address = event->finding->block.address;
	uintptr_t word;

	for (; event->data_size < size && fp_peek(fp_align_down(address, sizeof(word)), &word);
	     address++)
		event->data[event->data_size++] = ((uint8_t *)&word)[address % sizeof(word)];
}

static bool is_system_leak(const struct fp_finding *finding)
{
	return finding->kind == FP_KIND_LEAK && fp_session.start.flags & FP_START_SYSTEM &&
	       !fp_stack_is_user(finding->alloc);
}

/* Is it an error, or a leak of one of these classes? A snapshot's leaks are for its taker alone. */
static bool counts(const struct fp_finding *finding, bool system, unsigned classes)
{
	return finding->kind != FP_KIND_LEAK ||
	       (!finding->leak.snapshot && classes >> finding->leak.leak_class & 1 &&
		(!system || fp_options.system_leaks));
}

bool fp_record_is_listed(const struct fp_finding *finding, bool system)
{
	return finding->advisory || counts(finding, system, fp_options.show_leaks);
}

static bool may_gate(const struct fp_finding *finding)
{
	return !finding->advisory && finding->kind != FP_KIND_BAD_ARGUMENT &&
	       counts(finding, is_system_leak(finding), fp_options.leaks);
}

static size_t write_finding(const struct fp_finding *finding)
{
	fp_module_id last_module = 0;
	struct fp_finding_event event = { .finding = finding,
					  .system = is_system_leak(finding),
					  .last_module = &last_module };

	if (fp_options.show_data && finding->block.address)
		copy_data(&event);
	fp_put_finding(&(struct fp_encoder){ 0 }, &event);
	while (written.modules < last_module) {
		written.modules++;
		fp_session_append(FP_RECORD_MODULE, fp_put_module, &written.modules);
	}
	fp_session.listed |= fp_record_is_listed(finding, event.system);
	fp_session.gating |= may_gate(finding);
	fp_session.last_finder = getpid();
	return fp_session_append(FP_RECORD_FINDING, fp_put_finding, &event);
}

static bool write_or_count(const struct fp_finding *finding)
{
	forget_parent();

	struct repeat *repeat = repeat_of(finding);
	if (repeat && repeat->record && fp_session.store.header) {
		fp_store_at(&fp_session.store, repeat->record)->tally++;
		return false;
	}

	size_t record = write_finding(finding);
	if (repeat)
		repeat->record = record;
	return true;
}

bool fp_record_finding(const struct fp_finding *finding)
{
	fp_session_enter();
	bool fresh = !fp_session_is_idle() && write_or_count(finding);
	fp_session_leave();

	if (fresh && error_handler && finding->kind != FP_KIND_LEAK && may_gate(finding))
		error_handler();
	return fresh;
}

static void write_scan(const struct fp_scan_totals *totals, const struct fp_usage *usage)
{
	fp_session_append(FP_RECORD_SCAN, fp_put_scan, &(struct fp_scan_event){ totals, usage });
	fp_session.counted = true;
}

void fp_record_scan(const struct fp_scan_totals *totals, const struct fp_usage *usage)
{
	fp_session_enter();
	if (!fp_session_is_idle()) {
		write_scan(totals, usage);
		if (totals->scan == FP_SCAN_NONE)
			fp_session_give_up("there was no memory left for the leak scan");
	}
	fp_session_leave();
}

void fp_record_usage(const struct fp_usage *usage)
{
	fp_session_enter();
	write_scan(&(struct fp_scan_totals){ .scan = FP_SCAN_NONE }, usage);
	fp_session_leave();
}
