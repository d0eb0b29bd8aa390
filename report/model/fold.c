#include "report/model/fold.h"

#include "lib/base/base.h"
#include "report/text/words.h"

static guint hash_bug(gconstpointer key)
{
	return g_direct_hash(((const struct fp_report_finding *)key)->fingerprint);
}

static gboolean same_bug(gconstpointer left, gconstpointer right)
{
	const struct fp_report_finding *a = left, *b = right;

	return a->fingerprint == b->fingerprint && a->kind == b->kind &&
	       a->leak.leak_class == b->leak.leak_class && a->leak.growth == b->leak.growth &&
	       a->advisory == b->advisory && a->system == b->system &&
	       a->suppression == b->suppression;
}

guint fp_fold_hash(gconstpointer key)
{
	const struct fp_report_finding *finding = key;
	uint64_t hash = hash_bug(finding);

	for (size_t role = 0; role < FP_ROLE_ORIGIN; role++)
		hash = fp_hash_mix(hash, (uintptr_t)finding->stacks[role]);
	return (guint)hash;
}

gboolean fp_fold_equal(gconstpointer left, gconstpointer right)
{
	const struct fp_report_finding *a = left, *b = right;

	for (size_t role = 0; role < FP_ROLE_ORIGIN; role++)
		if (a->stacks[role] != b->stacks[role])
			return false;
	return same_bug(a, b);
}

void fp_fold(struct fp_report *report, struct fp_report_finding *kept,
	     const struct fp_report_finding *added)
{
	kept->count += added->count;
	kept->judged |= added->judged;
	kept->gating |= added->gating;
	kept->baselined &= added->baselined;
	if (!kept->stacks[FP_ROLE_ORIGIN])
		kept->stacks[FP_ROLE_ORIGIN] = added->stacks[FP_ROLE_ORIGIN];
	if (kept->kind != FP_KIND_LEAK)
		return;
	kept->known_blocks += added->known_blocks;
	kept->leak.bytes += added->leak.bytes;
	kept->leak.blocks += added->leak.blocks;
	kept->leak.held_bytes += added->leak.held_bytes;
	kept->leak.held_blocks += added->leak.held_blocks;
	kept->message = fp_leak_message(report, kept);
}

void fp_fold_processes(GPtrArray *processes)
{
	if (processes->len < 2)
		return;

	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	guint kept = 0;

	for (guint i = 0; i < processes->len; i++)
		if (g_hash_table_add(seen, processes->pdata[i]))
			processes->pdata[kept++] = processes->pdata[i];
	g_ptr_array_set_size(processes, (gint)kept);
}

void fp_fold_by_fingerprint(struct fp_report *report)
{
	g_autoptr(GHashTable) bugs = g_hash_table_new(hash_bug, same_bug);
	g_autoptr(GPtrArray) all = report->findings;

	report->findings = g_ptr_array_new();
	for (guint i = 0; i < all->len; i++) {
		struct fp_report_finding *finding = all->pdata[i];
		struct fp_report_finding *kept = g_hash_table_lookup(bugs, finding);

		if (kept) {
			fp_fold(report, kept, finding);
			g_ptr_array_extend(kept->processes, finding->processes, NULL, NULL);
		} else {
			g_hash_table_add(bugs, finding);
			g_ptr_array_add(report->findings, finding);
		}
	}
	for (guint i = 0; i < report->findings->len; i++)
		fp_fold_processes(
			((struct fp_report_finding *)report->findings->pdata[i])->processes);
}

static const char *leak_fate(const struct fp_report_finding *finding)
{
	if (finding->advisory && finding->leak.leak_class == FP_LEAK_REACHABLE)
		return "still allocated since the mark";
	return fp_leak_fates[finding->leak.leak_class];
}

const char *fp_leak_message(struct fp_report *report, const struct fp_report_finding *finding)
{
	g_autoptr(GString) message = g_string_new(NULL);

	if (finding->leak.growth) {
		fp_append_count(message, finding->leak.bytes, "byte");
		g_string_append(message, " more than at the last snapshot, in ");
		if (finding->leak.blocks)
			fp_append_count(message, finding->leak.blocks, "more block");
		else
			g_string_append(message, "blocks that have grown");
		return fp_report_string(report, message->str);
	}
	fp_append_amount(message, finding->leak.bytes, finding->leak.blocks);
	return fp_report_printf(report, "%s %s", message->str, leak_fate(finding));
}
