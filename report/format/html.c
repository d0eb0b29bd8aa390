/* html.c - one self-contained page. The files in page/ draw it from the data written here.
 *
 * Findings share most of their frames and commands, so those are listed once and referred to by
 * index.
 */
#include "report/format/checkout.h"
#include "report/format/describe.h"
#include "report/format/format.h"
#include "report/format/markup.h"
#include "report/text/safe.h"

#include <string.h>

#define REPORT_MARK "<!-- report -->"

/* page.html, with its style and script, as the build has joined them. */
static const unsigned char page[] = {
#include "report/format/page/page.inc"
	'\0'
};

struct data {
	struct fp_checkout *checkout;
	json_t *frames;
	GHashTable *frame_indexes;   /* struct fp_report_frame -> its index in frames, as JSON */
	GHashTable *process_indexes; /* struct fp_report_process -> its index */
};

static json_t *number(uint64_t value)
{
	return value <= INT64_MAX ? json_integer((json_int_t)value) : json_real((double)value);
}

static json_t *frame_index(struct data *data, const struct fp_report_frame *frame)
{
	json_t *index = g_hash_table_lookup(data->frame_indexes, frame);

	if (index)
		return json_incref(index);
	index = number(json_array_size(data->frames));
	g_hash_table_insert(data->frame_indexes, (void *)frame, json_incref(index));
	json_array_append_new(data->frames,
			      json_pack("[ooioobbb]", fp_json_text(frame->function),
					fp_json_text(fp_checkout_path(data->checkout, frame)),
					(int)(frame->file ? frame->line : 0), number(frame->offset),
					fp_json_text(frame->source), frame->user, frame->inlined,
					frame->entry));
	return index;
}

static json_t *stacks(struct data *data, const struct fp_report_finding *finding)
{
	json_t *list = json_array();

	for (enum fp_stack_role role = 0; role < FP_ROLE_COUNT; role++) {
		const struct fp_report_stack *stack = finding->stacks[role];

		if (!stack)
			continue;

		json_t *frames = json_array();

		for (size_t i = 0; i < stack->depth; i++)
			json_array_append_new(frames, frame_index(data, &stack->frames[i]));
		json_array_append_new(list, json_pack("{sssbso}", "heading",
						      fp_stack_heading(finding, role), "alloc",
						      role == FP_ROLE_ALLOC, "frames", frames));
	}
	return list;
}

static json_t *block(const struct fp_report_finding *finding)
{
	/* A call's size includes the bytes that it touched before the first bad one. */
	uint64_t length = finding->detected == FP_DETECTED_CALL ? 1 : finding->access_size;

	if (!finding->block.present || finding->kind == FP_KIND_LEAK)
		return NULL;
	return json_pack("{sososIsosbsbso}", "size", number(finding->block.size), "request",
			 number(finding->block.request), "offset",
			 (json_int_t)finding->block.offset, "length", number(length), "guarded",
			 finding->block.guarded, "touched", finding->access != FP_ACCESS_NONE,
			 "data", fp_json_text(finding->block.data));
}

static json_t *chain(struct data *data, const struct fp_report_leak *leak)
{
	json_t *links = json_array();

	for (size_t i = 0; i < leak->chain_length; i++) {
		const struct fp_report_link *link = &leak->chain[i];
		const struct fp_report_frame *site = fp_stack_user_frame(link->alloc);

		json_array_append_new(links, json_pack("{sssososo*}", "holder",
						       fp_holder_names[link->holder], "name",
						       fp_json_text(link->name), "size",
						       number(link->size), "site",
						       site ? frame_index(data, site) : NULL));
	}
	return links;
}

static json_t *leak(struct data *data, const struct fp_report_finding *finding)
{
	const struct fp_report_leak *lost = &finding->leak;

	if (finding->kind != FP_KIND_LEAK)
		return NULL;
	return json_pack("{sssosososososo}", "class", fp_leak_class_names[lost->leak_class],
			 "bytes", number(lost->bytes), "held", number(lost->held_bytes),
			 "heldBlocks", number(lost->held_blocks), "cycle",
			 number(lost->cycle_blocks), "omitted", number(lost->chain_omitted),
			 "chain", chain(data, lost));
}

static json_t *finding_data(struct data *data, const struct fp_report_finding *finding,
			    const char *state)
{
	const struct fp_report_frame *place = fp_checkout_location(data->checkout, finding);
	g_autoptr(GString) rerun = g_string_new(NULL);
	json_t *processes = json_array();

	for (guint i = 0; finding->processes && i < finding->processes->len; i++) {
		void *index = NULL;

		if (g_hash_table_lookup_extended(data->process_indexes,
						 finding->processes->pdata[i], NULL, &index))
			json_array_append_new(processes, number(GPOINTER_TO_UINT(index)));
	}
	fp_append_rerun(rerun, finding);
	return json_pack("{sssssososososo*so*so*soss}", "kind", fp_kind_names[finding->kind],
			 "state", state, "message", fp_json_text(finding->message), "count",
			 number(finding->count), "fingerprint", fp_json_text(finding->fingerprint),
			 "processes", processes, "place", place ? frame_index(data, place) : NULL,
			 "block", block(finding), "leak", leak(data, finding), "stacks",
			 stacks(data, finding), "rerun", rerun->str);
}

static json_t *usage_data(const struct fp_usage *usage)
{
	if (!usage)
		return NULL;
	return json_pack("{sososososo}", "total", number(usage->total_bytes), "peak",
			 number(usage->peak_bytes), "live", number(usage->live_bytes), "free",
			 number(usage->free_bytes), "largestFree", number(usage->largest_free));
}

static json_t *process_data(const struct fp_report_process *process)
{
	g_autoptr(GString) command = g_string_new(NULL);

	fp_append_command(command, process->argv);
	return json_pack("{sisssbso*sssososo*}", "pid", process->pid, "command", command->str,
			 "system", process->system, "status",
			 process->ended ? json_integer(process->status) : NULL, "scan",
			 fp_scan_names[process->leak_scan], "allocations",
			 number(process->allocations), "guarded", number(process->guarded), "usage",
			 usage_data(process->usage));
}

/* Summed over the user's processes, or over all if none is theirs. */
static json_t *size_classes(const struct fp_report *report)
{
	struct fp_usage_class sums[2][FP_USAGE_CLASSES] = { 0 };
	bool only_system = true;
	json_t *list = json_array();

	for (guint i = 0; i < report->processes->len; i++) {
		const struct fp_report_process *process = report->processes->pdata[i];

		for (size_t c = 0; process->usage && c < FP_USAGE_CLASSES; c++) {
			const struct fp_usage_class *part = &process->usage->classes[c];
			struct fp_usage_class *sum = &sums[process->system][c];

			sum->largest = MAX(sum->largest, part->largest);
			sum->total_blocks += part->total_blocks;
			sum->live_blocks += part->live_blocks;
			sum->live_bytes += part->live_bytes;
			sum->free_bytes += part->free_bytes;
			only_system &= process->system;
		}
	}
	for (size_t c = 0; c < FP_USAGE_CLASSES; c++) {
		const struct fp_usage_class *sum = &sums[only_system][c];

		if (sum->total_blocks == 0)
			continue;
		json_array_append_new(
			list, json_pack("{so*sosososo}", "largest",
					c + 1 < FP_USAGE_CLASSES ? number(sum->largest) : NULL,
					"total", number(sum->total_blocks), "liveBlocks",
					number(sum->live_blocks), "live", number(sum->live_bytes),
					"free", number(sum->free_bytes)));
	}
	return list;
}

/* With no '<' in it, nothing in the data can end its script element. */
static bool write_json(FILE *out, const char *punctuation, json_t *value)
{
	g_autoptr(GString) text = g_string_new(punctuation);
	bool ok = fp_append_json(text, value);

	for (const char *at = text->str; *at;) {
		size_t plain = strcspn(at, "<");

		fwrite(at, 1, plain, out);
		at += plain;
		if (*at) {
			fputs("\\u003c", out);
			at++;
		}
	}
	return ok;
}

static const char *state_of(const struct fp_report_finding *finding)
{
	if (finding->gating)
		return "gating";
	return finding->baselined ? "baseline" : "advisory";
}

static bool write_data(FILE *out, const struct fp_report *report, struct data *data)
{
	guint listed = report->findings->len;
	json_t *processes = json_array();

	for (guint i = 0; i < report->processes->len; i++) {
		g_hash_table_insert(data->process_indexes, report->processes->pdata[i],
				    GUINT_TO_POINTER(i));
		json_array_append_new(processes, process_data(report->processes->pdata[i]));
	}

	bool ok = write_json(out, "{\"processes\":", processes);

	ok &= write_json(out, ",\n\"classes\":", size_classes(report));
	fputs(",\n\"findings\":[", out);
	for (guint i = 0; i < listed + report->fixed->len; i++) {
		const struct fp_report_finding *finding =
			i < listed ? report->findings->pdata[i] : report->fixed->pdata[i - listed];

		ok &= write_json(
			out, i > 0 ? ",\n" : "\n",
			finding_data(data, finding, i < listed ? state_of(finding) : "fixed"));
	}
	ok &= write_json(out, "],\n\"frames\":", data->frames);
	fputs("}", out);
	return ok;
}

static void append_list(GString *html, const char *class, const char *label, const GPtrArray *lines)
{
	for (guint i = 0; i < lines->len; i++) {
		g_string_append_printf(html, "<p class=\"%s\">%s", class, label);
		fp_append_text(html, lines->pdata[i]);
		g_string_append(html, "</p>\n");
	}
}

/* Plain HTML, so that the verdict shows where scripts are forbidden. */
static void write_verdict(FILE *out, const struct fp_report *report)
{
	static const char *const words[] = { [FP_VERDICT_CLEAN] = "Clean",
					     [FP_VERDICT_FINDINGS] = "Failed",
					     [FP_VERDICT_UNCHECKED] = "Unchecked" };
	g_autoptr(GString) html = g_string_new(NULL);
	g_autoptr(GString) summary = g_string_new(NULL);

	fp_append_summary(summary, report);
	g_string_printf(html, "<strong id=\"verdict\" class=\"%s\">%s</strong>\n<p id=\"summary\">",
			words[report->verdict], words[report->verdict]);
	fp_append_markup(html, summary->str);
	g_string_append(html, "</p>\n");
	append_list(html, "unchecked", "Not checked: ", report->unchecked);
	append_list(html, "note", "", report->notes);
	fp_flush(out, html);
}

bool fp_write_html(FILE *out, const struct fp_report *report,
		   G_GNUC_UNUSED const struct fp_options *options)
{
	const char *start = (const char *)page;
	const char *mark = strstr(start, REPORT_MARK);
	g_autoptr(GHashTable) frame_indexes = g_hash_table_new_full(
		fp_frame_hash, fp_frame_equal, NULL, (GDestroyNotify)json_decref);
	g_autoptr(GHashTable) process_indexes = g_hash_table_new(NULL, NULL);
	struct data data = { fp_checkout_new(report), json_array(), frame_indexes,
			     process_indexes };

	fwrite(start, 1, (size_t)(mark - start), out);
	write_verdict(out, report);
	fputs("<script id=\"data\" type=\"application/json\">", out);

	bool ok = write_data(out, report, &data);

	fprintf(out, "</script>%s", mark + strlen(REPORT_MARK));
	fp_checkout_free(data.checkout);
	return ok;
}
