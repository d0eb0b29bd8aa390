#include "report/fold.h"

#include "lib/base.h"

#include <inttypes.h>

const char *fp_fingerprint(struct fp_report *report, const struct fp_report_finding *finding)
{
	uint64_t hash = fp_hash_mix(finding->kind, finding->leak.leak_class);

	for (size_t role = 0; role < FP_ROLE_ORIGIN; role++) {
		const struct fp_report_stack *stack = finding->stacks[role];

		for (size_t i = 0; stack && i < stack->depth; i++) {
			const struct fp_report_frame *frame = &stack->frames[i];

			hash = fp_hash_mix(hash, frame->function ? g_str_hash(frame->function) : 0);
			hash = fp_hash_mix(hash, frame->line ? frame->line : frame->offset);
		}
	}
	return fp_report_printf(report, "%016" PRIx64, hash);
}

guint fp_fold_hash(gconstpointer finding)
{
	return g_direct_hash(((const struct fp_report_finding *)finding)->fingerprint);
}

gboolean fp_fold_equal(gconstpointer left, gconstpointer right)
{
	const struct fp_report_finding *a = left, *b = right;

	return a->fingerprint == b->fingerprint && a->system == b->system &&
	       a->advisory == b->advisory && a->leak.growth == b->leak.growth;
}

void fp_fold(struct fp_report_finding *kept, const struct fp_report_finding *added)
{
	kept->count += added->count;
	kept->leak.bytes += added->leak.bytes;
	kept->leak.blocks += added->leak.blocks;
	kept->leak.held_bytes += added->leak.held_bytes;
	kept->leak.held_blocks += added->leak.held_blocks;
}

const char *fp_leak_message(struct fp_report *report, const struct fp_report_leak *leak)
{
	static const char *const fates[FP_LEAK_COUNT] = { "definitely lost", "indirectly lost",
							  "possibly lost", "still reachable" };

	return fp_report_printf(
		report, "%" PRIu64 " byte%s in %" PRIu64 " block%s %s", leak->bytes,
		leak->bytes == 1 ? "" : "s", leak->blocks, leak->blocks == 1 ? "" : "s",
		leak->growth ? "more than at the last snapshot" : fates[leak->leak_class]);
}
