#include "report/format/describe.h"
#include "report/format/format.h"
#include "report/format/markup.h"
#include "report/json/emit.h"
#include "report/json/profile.h"

struct writer {
	FILE *file;
	struct fp_emitter out;
	GHashTable *frames;  /* to their text: most are in many stacks */
	GHashTable *indexes; /* process to its index plus one */
};

static const char *frame_text(struct writer *writer, const struct fp_report_frame *frame)
{
	char *text = g_hash_table_lookup(writer->frames, frame);

	if (!text) {
		struct fp_emitter out = { .text = g_string_new(NULL) };

		fp_emit_object(&out, NULL, fp_frame_fields, frame);
		text = g_string_free(out.text, false);
		g_hash_table_insert(writer->frames, (gpointer)frame, text);
	}
	return text;
}

static void write_stack(void *context, const char *key, const struct fp_report_stack *stack)
{
	struct writer *writer = context;

	fp_emit_open(&writer->out, key, '[', FP_LAYOUT_LINES);
	for (size_t i = 0; stack && i < stack->depth; i++)
		fp_emit_raw(&writer->out, NULL, frame_text(writer, &stack->frames[i]));
	fp_emit_close(&writer->out, ']');
}

static void write_leak(struct writer *writer, const struct fp_report_finding *finding)
{
	const struct fp_report_leak *leak = &finding->leak;
	struct fp_emitter *out = &writer->out;

	fp_emit_open(out, "leak", '{', leak->chain_length ? FP_LAYOUT_LINES : FP_LAYOUT_FLAT);
	fp_emit_fields(out, fp_leak_fields, finding);
	if (leak->chain_length) {
		fp_emit_open(out, "chain", '[', FP_LAYOUT_LINES);
		for (size_t i = 0; i < leak->chain_length; i++) {
			fp_emit_open(out, NULL, '{', FP_LAYOUT_LINES);
			fp_emit_fields(out, fp_link_fields, &leak->chain[i]);
			if (leak->chain[i].alloc)
				write_stack(writer, "alloc", leak->chain[i].alloc);
			fp_emit_close(out, '}');
		}
		fp_emit_close(out, ']');
	}
	fp_emit_close(out, '}');
}

/* Process ids repeat across machines and after exec, so the indexes go with them. A fixed
 * finding's processes are the baseline's, and have no index; those of a baseline file have no id
 * either. */
static void write_owners(struct writer *writer, const GPtrArray *processes)
{
	struct fp_emitter *out = &writer->out;

	fp_emit_open(out, "pids", '[', FP_LAYOUT_FLAT);
	for (guint i = 0; i < processes->len; i++) {
		const struct fp_report_process *process = processes->pdata[i];

		if (process->pid || g_hash_table_contains(writer->indexes, process))
			fp_emit_integer(out, NULL, process->pid);
	}
	fp_emit_close(out, ']');
	fp_emit_open(out, "process_indexes", '[', FP_LAYOUT_FLAT);
	for (guint i = 0; i < processes->len; i++) {
		gpointer index = g_hash_table_lookup(writer->indexes, processes->pdata[i]);

		if (index)
			fp_emit_integer(out, NULL, GPOINTER_TO_UINT(index) - 1);
	}
	fp_emit_close(out, ']');
}

static void write_finding(struct writer *writer, const struct fp_report_finding *finding)
{
	struct fp_emitter *out = &writer->out;
	g_autoptr(GString) rerun = g_string_new(NULL);

	fp_emit_open(out, NULL, '{', FP_LAYOUT_LINES);
	fp_emit_fields(out, fp_finding_fields, finding);
	if (fp_append_rerun(rerun, finding))
		fp_emit_string(out, "rerun", rerun->str);
	write_owners(writer, finding->processes);
	if (finding->programs)
		fp_emit_strings(out, "programs", finding->programs);
	if (finding->block.present)
		fp_emit_object(out, "block", fp_block_fields, finding);
	if (finding->kind == FP_KIND_LEAK)
		write_leak(writer, finding);
	fp_emit_open(out, "stacks", '{', FP_LAYOUT_LINES);
	for (size_t role = 0; role < FP_ROLE_COUNT; role++)
		if (role != FP_ROLE_ORIGIN || finding->stacks[role])
			write_stack(writer, fp_role_names[role], finding->stacks[role]);
	fp_emit_close(out, '}');
	fp_emit_close(out, '}');
}

static void write_findings(struct writer *writer, const char *key, const GPtrArray *findings)
{
	fp_emit_open(&writer->out, key, '[', FP_LAYOUT_LINES);
	for (guint i = 0; i < findings->len; i++) {
		write_finding(writer, findings->pdata[i]);
		fp_flush(writer->file, writer->out.text);
	}
	fp_emit_close(&writer->out, ']');
}

static void write_usage(struct fp_emitter *out, const struct fp_usage *usage)
{
	fp_emit_open(out, "usage", '{', FP_LAYOUT_LINES);
	fp_emit_fields(out, fp_usage_fields, usage);
	fp_emit_open(out, "types", '{', FP_LAYOUT_LINES);
	for (size_t i = 0; i < FP_TYPE_COUNT; i++)
		fp_emit_object(out, fp_block_type_names[i], fp_usage_count_fields,
			       &usage->types[i]);
	fp_emit_close(out, '}');
	fp_emit_open(out, "size_classes", '[', FP_LAYOUT_LINES);
	for (size_t i = 0; i < FP_USAGE_CLASSES; i++) {
		if (!usage->classes[i].total_blocks && !usage->classes[i].live_blocks)
			continue;
		fp_emit_open(out, NULL, '{', FP_LAYOUT_FLAT);
		fp_emit_integer(out, "index", (int64_t)i);
		fp_emit_fields(out, fp_usage_class_fields, &usage->classes[i]);
		fp_emit_close(out, '}');
	}
	fp_emit_close(out, ']');
	fp_emit_close(out, '}');
}

static void write_process(struct writer *writer, const struct fp_report_process *process)
{
	struct fp_emitter *out = &writer->out;

	fp_emit_open(out, NULL, '{', FP_LAYOUT_LINES);
	fp_emit_fields(out, fp_process_fields, process);
	fp_emit_strings(out, "argv", process->argv);
	if (process->ended)
		fp_emit_integer(out, "status", process->status);
	else
		fp_emit_raw(out, "status", "null");
	fp_emit_open(out, "leaks", '{', FP_LAYOUT_LINES);
	for (size_t i = 0; i < FP_LEAK_COUNT; i++)
		fp_emit_object(out, fp_leak_class_names[i], fp_usage_count_fields,
			       &(struct fp_usage_counts){ process->leak_blocks[i],
							  process->leak_bytes[i] });
	fp_emit_close(out, '}');
	if (process->coverage_count) {
		fp_emit_open(out, "coverage", '[', FP_LAYOUT_LINES);
		for (size_t i = 0; i < process->coverage_count; i++)
			fp_emit_object(out, NULL, fp_coverage_fields, &process->coverage[i]);
		fp_emit_close(out, ']');
	}
	if (process->usage)
		write_usage(out, process->usage);
	if (process->profile)
		fp_json_write_profile(out, process->profile, write_stack, writer);
	fp_emit_close(out, '}');
}

static void write_strings(struct fp_emitter *out, const char *key, const GPtrArray *strings)
{
	fp_emit_open(out, key, '[', FP_LAYOUT_LINES);
	for (guint i = 0; i < strings->len; i++)
		fp_emit_string(out, NULL, strings->pdata[i]);
	fp_emit_close(out, ']');
}

bool fp_write_json(FILE *out, const struct fp_report *report,
		   const struct fp_options *options G_GNUC_UNUSED)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(GHashTable) frames =
		g_hash_table_new_full(fp_frame_hash, fp_frame_equal, NULL, g_free);
	g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
	struct writer writer = { out, { .text = text }, frames, indexes };
	struct fp_emitter *json = &writer.out;

	fp_emit_open(json, NULL, '{', FP_LAYOUT_LINES);
	fp_emit_string(json, "format", FP_JSON_FORMAT);
	fp_emit_integer(json, "version", FP_JSON_VERSION);
	fp_emit_string(json, "verdict", fp_verdict_names[report->verdict]);
	write_strings(json, "unchecked", report->unchecked);
	write_strings(json, "notes", report->notes);
	fp_emit_open(json, "processes", '[', FP_LAYOUT_LINES);
	for (guint i = 0; i < report->processes->len; i++) {
		g_hash_table_insert(indexes, report->processes->pdata[i], GUINT_TO_POINTER(i + 1));
		write_process(&writer, report->processes->pdata[i]);
		fp_flush(out, text);
	}
	fp_emit_close(json, ']');
	write_findings(&writer, "findings", report->findings);
	write_findings(&writer, "hidden", report->hidden);
	write_findings(&writer, "fixed", report->fixed);
	fp_emit_open(json, "suppressions", '[', FP_LAYOUT_LINES);
	for (guint i = 0; i < report->suppressions->len; i++)
		fp_emit_object(
			json, NULL, fp_suppression_fields,
			&g_array_index(report->suppressions, struct fp_report_suppression, i));
	fp_emit_close(json, ']');
	fp_emit_close(json, '}');
	g_string_append_c(text, '\n');
	fp_flush(out, text);
	return true;
}
