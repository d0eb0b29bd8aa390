/* html.c - one self-contained page. The files in page/ draw it from the data written here.
 *
 * Findings share most of their frames and commands, so those are listed once and referred to by
 * index.
 */
#include "report/format/checkout.h"
#include "report/format/coverage.h"
#include "report/format/describe.h"
#include "report/format/format.h"
#include "report/format/markup.h"
#include "report/model/profile.h"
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
	json_array_append_new(
		data->frames,
		json_pack("[ooiooobbb]", fp_json_text(frame->function),
			  fp_json_text(fp_checkout_path(data->checkout, frame)),
			  (int)(frame->file ? frame->line : 0), number(frame->offset),
			  fp_json_text(frame->module ? basename(frame->module) : NULL),
			  fp_json_text(frame->source), frame->user, frame->inlined, frame->entry));
	return index;
}

/* Adds the frames of stack, and the position of marked among them, to object. Both may be NULL. */
static json_t *with_stack(struct data *data, json_t *object, const struct fp_report_stack *stack,
			  const struct fp_report_frame *marked)
{
	json_t *frames = json_array();

	for (size_t i = 0; stack && i < stack->depth; i++)
		json_array_append_new(frames, frame_index(data, &stack->frames[i]));
	json_object_set_new(object, "frames", frames);
	if (stack && marked)
		json_object_set_new(object, "marked", json_integer(marked - stack->frames));
	return object;
}

/* Where late damage was noticed is not to blame, so that stack comes last and has no mark. */
static json_t *stacks(struct data *data, const struct fp_report_finding *finding)
{
	size_t first = fp_finding_is_late(finding) ? FP_ROLE_ERROR + 1 : FP_ROLE_ERROR;
	json_t *list = json_array();

	for (size_t i = 0; i < FP_ROLE_COUNT; i++) {
		enum fp_stack_role role = (first + i) % FP_ROLE_COUNT;
		bool bystander = role < first;

		if (!finding->stacks[role])
			continue;

		json_t *stack = json_pack("{sssbsb}", "heading", fp_stack_heading(finding, role),
					  "alloc", role == FP_ROLE_ALLOC, "bystander", bystander);

		json_array_append_new(
			list, with_stack(data, stack, finding->stacks[role],
					 bystander ? NULL : fp_finding_user_frame(finding, role)));
	}
	return list;
}

static json_t *block(const struct fp_report_finding *finding)
{
	bool damage = fp_finding_is_late(finding) && finding->access == FP_ACCESS_WRITE;
	char intact[FP_INTACT_BYTES + 1] = "";

	if (!finding->block.present || finding->kind == FP_KIND_LEAK)
		return NULL;
	for (size_t i = 0; damage && i < FP_INTACT_BYTES; i++)
		intact[i] = finding->intact >> i & 1 ? '1' : '0';
	return json_pack("{sososbsosIsIsossss}", "size", number(finding->block.size), "request",
			 number(finding->block.request), "guarded", finding->block.guarded, "data",
			 fp_json_text(finding->block.data), "offset",
			 (json_int_t)finding->block.offset, "start",
			 (json_int_t)((uint64_t)finding->block.offset - finding->in_bounds),
			 "length", number(finding->access_size), "intact", intact, "use",
			 damage ? "damage" : fp_access_names[finding->access]);
}

static json_t *leak(const struct fp_report_finding *finding)
{
	const struct fp_report_leak *lost = &finding->leak;

	if (finding->kind != FP_KIND_LEAK)
		return NULL;
	return json_pack("{ssso}", "class",
			 lost->growth ? "growth" : fp_leak_class_names[lost->leak_class], "bytes",
			 number(lost->bytes));
}

/* Leaves out the processes of another report, as those of a fixed finding are. */
static json_t *indexes_of(const struct data *data, const GPtrArray *processes)
{
	json_t *list = json_array();

	for (guint i = 0; processes && i < processes->len; i++) {
		void *index = NULL;

		if (g_hash_table_lookup_extended(data->process_indexes, processes->pdata[i], NULL,
						 &index))
			json_array_append_new(list, number(GPOINTER_TO_UINT(index)));
	}
	return list;
}

static json_t *finding_data(struct data *data, const struct fp_report_finding *finding,
			    const char *state, bool listed)
{
	const struct fp_report_frame *place = fp_checkout_location(data->checkout, finding);
	g_autoptr(GString) facts = g_string_new(NULL);
	g_autoptr(GString) advice = g_string_new(NULL);

	fp_append_facts(facts, finding);
	if (listed)
		fp_append_advice(advice, finding, false);
	return json_pack("{sssssososososo*so*so*sossssso*}", "kind", fp_kind_names[finding->kind],
			 "state", state, "message", fp_json_text(finding->message), "count",
			 number(finding->count), "fingerprint", fp_json_text(finding->fingerprint),
			 "processes", indexes_of(data, finding->processes), "place",
			 place ? frame_index(data, place) : NULL, "block", block(finding), "leak",
			 leak(finding), "stacks", stacks(data, finding), "facts", facts->str,
			 "advice", advice->str, "cause", listed ? number(finding->cause) : NULL);
}

static json_t *coverage_data(const struct fp_report *report)
{
	g_autoptr(GArray) modules = fp_merge_coverage(report);
	json_t *list = json_array();

	for (guint i = 0; i < modules->len; i++) {
		const struct fp_report_coverage *module =
			&g_array_index(modules, struct fp_report_coverage, i);
		bool whole = !module->native && !module->cause;

		json_array_append_new(
			list,
			json_pack("{sosbsososs}", "module", fp_json_text(module->module), "system",
				  module->system, "translated", number(module->translated),
				  "native", number(module->native), "cause",
				  whole ? "" : fp_obstacle_descriptions[module->cause]));
	}
	return list;
}

static json_t *usage_data(const struct fp_usage *usage)
{
	if (!usage)
		return NULL;
	return json_pack("{sososososo}", "total", number(usage->total_bytes), "peak",
			 number(usage->peak_bytes), "live", number(usage->live_bytes), "free",
			 number(usage->free_bytes), "largestFree", number(usage->largest_free));
}

static json_t *amount_data(struct fp_amount amount)
{
	return json_pack("{soso}", "bytes", number(amount.bytes), "blocks", number(amount.blocks));
}

static json_t *ranking_data(struct data *data, const struct fp_report_ranking *ranking)
{
	json_t *object = amount_data(ranking->total), *list = json_array();

	for (size_t i = 0; i < ranking->count; i++) {
		const struct fp_report_share *share = &ranking->shares[i];

		json_array_append_new(list,
				      with_stack(data, amount_data(share->amount), share->alloc,
						 fp_stack_user_frame(share->alloc)));
	}
	json_object_set_new(object, "stacks", list);
	return object;
}

static json_t *profile_data(struct data *data, const struct fp_report_profile *profile)
{
	if (!profile)
		return NULL;

	json_t *timeline = json_array(), *object = json_pack("{so}", "timeline", timeline);

	for (size_t i = 0; i < profile->points; i++)
		json_array_append_new(timeline, json_pack("[fo]", profile->timeline[i].seconds,
							  number(profile->timeline[i].bytes)));
	for (size_t which = 0; which < FP_RANKING_COUNT; which++)
		if (profile->rankings[which].present)
			json_object_set_new(object, fp_ranking_names[which],
					    ranking_data(data, &profile->rankings[which]));
	return object;
}

static json_t *process_data(struct data *data, const struct fp_report_process *process)
{
	g_autoptr(GString) command = g_string_new(NULL);

	fp_append_command(command, process->argv);
	return json_pack(
		"{sisssbso*sssososo*so*}", "pid", process->pid, "command", command->str, "system",
		process->system, "status", process->ended ? json_integer(process->status) : NULL,
		"scan", fp_scan_names[process->leak_scan], "allocations",
		number(process->allocations), "guarded", number(process->guarded), "usage",
		usage_data(process->usage), "profile", profile_data(data, process->profile));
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
	g_autoptr(GPtrArray) profiled = fp_report_profiled(report);
	json_t *processes = json_array();

	for (guint i = 0; i < report->processes->len; i++) {
		g_hash_table_insert(data->process_indexes, report->processes->pdata[i],
				    GUINT_TO_POINTER(i));
		json_array_append_new(processes, process_data(data, report->processes->pdata[i]));
	}

	bool ok = write_json(out, "{\"processes\":", processes);

	ok &= write_json(out, ",\n\"classes\":", size_classes(report));
	ok &= write_json(out, ",\n\"coverage\":", coverage_data(report));
	ok &= write_json(out, ",\n\"hasBaseline\":", json_boolean(report->baseline));
	ok &= write_json(out, ",\n\"profiled\":", indexes_of(data, profiled));
	fputs(",\n\"findings\":[", out);
	for (guint i = 0; i < listed + report->fixed->len; i++) {
		const struct fp_report_finding *finding =
			i < listed ? report->findings->pdata[i] : report->fixed->pdata[i - listed];

		ok &= write_json(out, i > 0 ? ",\n" : "\n",
				 finding_data(data, finding,
					      i < listed ? state_of(finding) : "fixed",
					      i < listed));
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
	bool died = report->verdict == FP_VERDICT_UNCHECKED && report->deaths;
	const char *word = died ? "Died" : words[report->verdict];

	fp_append_summary(summary, report);
	g_string_printf(html, "<strong id=\"verdict\" class=\"%s\">%s</strong>\n<p id=\"summary\">",
			word, word);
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
