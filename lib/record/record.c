#include "lib/record/record.h"

#include "lib/arch/x86_64/peek.h"
#include "lib/container/map.h"
#include "lib/options/gating.h"
#include "lib/os/seccomp.h"
#include "lib/record/session.h"

#include <unistd.h>

/* What the process with this tag has written. Under the record lock. */
static struct {
	uint32_t tag;
	fp_module_id modules;
	struct fp_map errors; /* from repeat_key() to the record */
} written;

static void (*error_handler)(const struct fp_finding *finding);

void fp_record_on_error(void (*handler)(const struct fp_finding *finding))
{
	error_handler = handler;
}

static void forget_parent(void)
{
	if (written.tag == fp_session.tag)
		return;
	fp_map_free(&written.errors);
	written = (__typeof__(written)){ .tag = fp_session.tag };
}

static uint64_t repeat_key(const struct fp_finding *finding)
{
	const uint64_t parts[] = { finding->kind,  finding->access, finding->advisory,
				   finding->error, finding->alloc,  finding->free };
	uint64_t key = 1;

	for (size_t i = 0; i < FP_COUNT(parts); i++)
		key = fp_hash_mix(key, parts[i]);
	return key | 1;
}

/* By peeks, since a freed block may be inaccessible. */
static void copy_data(struct fp_finding_event *event)
{
	size_t size = FP_MIN(event->finding->block.size, sizeof(event->data));
	uintptr_t address = event->finding->block.address;

	while (event->data_size < size &&
	       fp_peek_byte(address + event->data_size, &event->data[event->data_size]))
		event->data_size++;
}

bool fp_record_is_system_leak(const struct fp_finding *finding)
{
	return finding->kind == FP_KIND_LEAK &&
	       (finding->leak.runtime ||
		(fp_session.start.flags & FP_START_SYSTEM && !fp_stack_is_user(finding->alloc)));
}

static struct fp_gating_facts facts_of(const struct fp_finding *finding, bool system)
{
	return (struct fp_gating_facts){ .kind = finding->kind,
					 .advisory = finding->advisory,
					 .leak_class = finding->leak.leak_class,
					 .holds_blocks = finding->leak.held_blocks != 0,
					 .growth = finding->leak.growth,
					 .system = system };
}

/* A snapshot's leaks are only for its taker: the last scan finds them again. */
bool fp_record_is_listed(const struct fp_finding *finding, bool system)
{
	return !finding->leak.snapshot && fp_gating_lists(&fp_options, facts_of(finding, system));
}

static bool may_gate(const struct fp_finding *finding)
{
	return !finding->leak.snapshot &&
	       fp_gating_gates(&fp_options, facts_of(finding, fp_record_is_system_leak(finding)));
}

void fp_record_modules(fp_module_id last)
{
	forget_parent();
	while (written.modules < last) {
		written.modules++;
		fp_session_append(FP_RECORD_MODULE, fp_put_module, &written.modules);
	}
}

static size_t write_finding(const struct fp_finding *finding)
{
	fp_module_id last_module = 0;
	struct fp_finding_event event = { .finding = finding,
					  .system = fp_record_is_system_leak(finding),
					  .last_module = &last_module };

	if (fp_options.show_data && finding->block.address)
		copy_data(&event);
	fp_put_finding(&(struct fp_encoder){ 0 }, &event);
	fp_record_modules(last_module);
	fp_session.listed |= fp_record_is_listed(finding, event.system);
	fp_session.gating |= may_gate(finding);
	fp_session.last_finder = getpid();
	return fp_session_append(FP_RECORD_FINDING, fp_put_finding, &event);
}

static bool write_or_count(const struct fp_finding *finding)
{
	forget_parent();

	size_t record = fp_map_get(&written.errors, repeat_key(finding));
	if (record && fp_session.store.header) {
		fp_store_at(&fp_session.store, record)->tally++;
		return false;
	}

	record = write_finding(finding);
	/* A leak is never a repeat: its bytes add up. */
	if (finding->kind != FP_KIND_LEAK)
		fp_map_set(&written.errors, repeat_key(finding), record);
	return true;
}

static bool (*_Atomic filter)(const struct fp_finding *finding);

void fp_record_set_filter(bool (*is_wanted)(const struct fp_finding *finding))
{
	filter = is_wanted;
}

bool fp_record_finding(const struct fp_finding *finding)
{
	if ((finding->use && !fp_options.unset) || (filter && !filter(finding)))
		return false;

	fp_session_enter();
	bool fresh = !fp_session_is_idle() && write_or_count(finding);
	fp_session.errors += may_gate(finding);
	fp_session_leave();

	if (fresh && error_handler && finding->kind != FP_KIND_LEAK && may_gate(finding))
		error_handler(finding);
	return fresh;
}

static void write_scan(const struct fp_scan_totals *totals, const struct fp_usage *usage)
{
	fp_session_append(FP_RECORD_SCAN, fp_put_scan, &(struct fp_scan_event){ totals, usage });
	fp_session.counted = true;
}

static const char *why_unfinished(enum fp_scan scan)
{
	if (fp_seccomp_is_active())
		return "its seccomp filter forbids system calls that the leak scan needs";
	return scan == FP_SCAN_NONE ? "there was no memory left for the leak scan"
				    : "one of its threads would not stop for the leak scan";
}

void fp_record_scan(const struct fp_scan_totals *totals, const struct fp_usage *usage)
{
	fp_session_enter();
	if (!fp_session_is_idle()) {
		write_scan(totals, usage);
		if (totals->scan == FP_SCAN_NONE ||
		    (totals->scan == FP_SCAN_PARTIAL && fp_options.leaks))
			fp_session_give_up(why_unfinished(totals->scan));
	}
	fp_session_leave();
}

void fp_record_usage(const struct fp_usage *usage)
{
	fp_session_enter();
	write_scan(&(struct fp_scan_totals){ .scan = FP_SCAN_NONE }, usage);
	fp_session_leave();
}
