/* sarif.c - SARIF 2.1.0, as GitHub code scanning reads it.
 *
 * Stacks are nearly all of a log and share most of their frames, so the log is written piece by
 * piece and each frame is serialised once.
 */
#include "report/format/checkout.h"
#include "report/format/describe.h"
#include "report/format/format.h"
#include "report/format/markup.h"
#include "report/text/safe.h"

#include <string.h>

#define SCHEMA "https://json.schemastore.org/sarif-2.1.0.json"
#define ROOT_ID "SRCROOT"
#define UNCHECKED_RULE "unchecked"
/* GitHub refuses a log with more results, or with more steps in the code flows of one result. */
#define MAX_RESULTS 25000
#define MAX_STEPS 10000
#define HELP "The code flows of a result are the stacks of the error, the free and the allocation."

struct sarif {
	GString *text;
	struct fp_checkout *checkout;
	GHashTable *steps; /* struct fp_report_frame -> its threadFlowLocation, serialised */
	bool ok;
};

static void append(struct sarif *sarif, const char *punctuation, json_t *value)
{
	g_string_append(sarif->text, punctuation);
	sarif->ok &= fp_append_json(sarif->text, value);
}

/* In SARIF's messages braces are placeholders, and "new[](int)" would be a link. */
static json_t *message(const char *safe)
{
	g_autoptr(GString) text = g_string_new(safe);

	g_string_replace(text, "{", "{{", 0);
	g_string_replace(text, "}", "}}", 0);
	if (strstr(safe, "](")) {
		g_string_replace(text, "[", "\\[", 0);
		g_string_replace(text, "]", "\\]", 0);
	}
	return json_pack("{ss}", "text", text->str);
}

static json_t *uri(const char *path, const char *suffix)
{
	g_autofree char *escaped = g_uri_escape_string(path, "/", false);

	return json_sprintf("%s%s%s", g_path_is_absolute(path) ? "file://" : "", escaped,
			    g_str_has_suffix(path, suffix) ? "" : suffix);
}

static json_t *physical_location(const char *path, json_t *region)
{
	return json_pack("{s{soss*}so}", "artifactLocation", "uri", uri(path, ""), "uriBaseId",
			 g_path_is_absolute(path) ? NULL : ROOT_ID, "region", region);
}

/* GitHub refuses a whole log in which one result has no place, so make one up if need be. */
static json_t *result_location(struct sarif *sarif, const struct fp_report_frame *frame)
{
	const char *path = frame ? fp_checkout_path(sarif->checkout, frame) : NULL;
	json_int_t line = frame ? MAX(frame->line, 1) : 1;
	json_int_t column = frame ? MAX(frame->column, 1) : 1;
	json_int_t width = frame && frame->source ? (json_int_t)strlen(frame->source) : 0;
	json_t *region = json_pack("{sIsIsIsI}", "startLine", line, "startColumn", column,
				   "endLine", line, "endColumn", MAX(column, width) + 1);

	return json_pack("[{so}]", "physicalLocation",
			 physical_location(path ? path : ".", region));
}

static const char *step(struct sarif *sarif, const struct fp_report_frame *frame)
{
	char *known = g_hash_table_lookup(sarif->steps, frame);

	if (known)
		return known;

	const char *path = fp_checkout_path(sarif->checkout, frame);
	g_autofree char *name = fp_safe(frame->function ? frame->function : "???");
	json_t *place = NULL;
	GString *text = g_string_new(NULL);

	if (path)
		place = physical_location(
			path, json_pack("{sI}", "startLine", (json_int_t)MAX(frame->line, 1)));
	sarif->ok &= fp_append_json(text, json_pack("{s{soso*}}", "location", "message",
						    message(name), "physicalLocation", place));
	known = g_string_free(text, false);
	g_hash_table_insert(sarif->steps, (void *)frame, known);
	return known;
}

/* Code flows run forward in time: outermost frame first, ending at the last with a place. */
static void append_flow(struct sarif *sarif, const char *heading,
			const struct fp_report_stack *stack)
{
	size_t innermost = stack->frames[0].entry && stack->depth > 1;
	size_t depth = MIN(stack->depth, MAX_STEPS / FP_ROLE_COUNT);

	append(sarif, "{\"message\":", message(heading));
	g_string_append(sarif->text, ",\"threadFlows\":[{\"locations\":[");
	for (size_t i = depth; i-- > innermost;) {
		g_string_append(sarif->text, step(sarif, &stack->frames[i]));
		g_string_append(sarif->text, i > innermost ? "," : "]}]}");
	}
}

static void append_flows(struct sarif *sarif, const struct fp_report_finding *finding)
{
	const char *separator = "";

	g_string_append(sarif->text, ",\"codeFlows\":[");
	for (enum fp_stack_role role = 0; role < FP_ROLE_COUNT; role++) {
		if (!finding->stacks[role])
			continue;
		g_string_append(sarif->text, separator);
		append_flow(sarif, fp_stack_heading(finding, role), finding->stacks[role]);
		separator = ",";
	}
	g_string_append_c(sarif->text, ']');
}

/* Leaves the object open, for more members. primaryLocationLineHash is not set: GitHub's uploader
 * computes it from the source, and warns of any other value. */
static void open_result(struct sarif *sarif, const char *rule, const char *level, const char *safe,
			json_t *location, const char *fingerprint)
{
	append(sarif, "\n",
	       json_pack("{sssssosos{so}}", "ruleId", rule, "level", level, "message",
			 message(safe), "locations", location, "partialFingerprints",
			 "fencepost/v1", fp_json_text(fingerprint)));
	g_string_truncate(sarif->text, sarif->text->len - 1);
}

static void append_finding(struct sarif *sarif, const struct fp_report_finding *finding,
			   bool compared)
{
	const struct fp_report_frame *place = fp_checkout_location(sarif->checkout, finding);
	const char *level = finding->baselined ? "note" : "warning";
	g_autoptr(GString) text = g_string_new(NULL);

	fp_append_title(text, finding);
	if (finding->processes->len > 0) {
		const struct fp_report_process *process = finding->processes->pdata[0];

		g_string_append(text, "\ncommand: ");
		fp_append_command(text, process->argv);
	}
	open_result(sarif, fp_kind_names[finding->kind], finding->gating ? "error" : level,
		    text->str, result_location(sarif, place), finding->fingerprint);
	append(sarif, ",\"occurrenceCount\":", json_integer((json_int_t)finding->count));
	if (compared)
		append(sarif, ",\"baselineState\":",
		       json_string(finding->baselined ? "unchanged" : "new"));
	append_flows(sarif, finding);
	g_string_append_c(sarif->text, '}');
}

/* A result as well as a failed invocation: most viewers show results only. */
static void append_unchecked(struct sarif *sarif, const char *reason)
{
	g_autofree char *safe = fp_safe(reason);
	g_autofree char *fingerprint = g_strdup_printf("%08x", g_str_hash(reason));

	open_result(sarif, UNCHECKED_RULE, "error", safe, result_location(sarif, NULL),
		    fingerprint);
	g_string_append_c(sarif->text, '}');
}

static json_t *rule(const char *id, const char *description, const char *help)
{
	return json_pack("{sss{ss}s{ss+}s{ss++}s{s[ss]}}", "id", id, "shortDescription", "text",
			 description, "fullDescription", "text", description, ".", "help", "text",
			 description, ". ", help, "properties", "tags", "correctness", "memory");
}

static json_t *tool(void)
{
	json_t *rules = json_array();

	for (size_t i = 0; i < FP_KIND_COUNT; i++)
		json_array_append_new(rules, rule(fp_kind_names[i], fp_kind_descriptions[i], HELP));
	json_array_append_new(rules, rule(UNCHECKED_RULE, "Part of the run was not checked",
					  "The message gives the cause."));
	return json_pack("{s{ssssso}}", "driver", "name", "fencepost", "version", PACKAGE_VERSION,
			 "rules", rules);
}

/* Findings are in the order of their importance, so those that are cut matter least. */
static json_t *describe_cut(const GPtrArray *findings, guint written)
{
	guint gating = 0;

	for (guint i = written; i < findings->len; i++)
		gating += ((const struct fp_report_finding *)findings->pdata[i])->gating;

	g_autofree char *text = g_strdup_printf(
		"%u of %u findings, %u of them gating, were left out to stay within GitHub's limit "
		"of %d results; --json has them all",
		findings->len - written, findings->len, gating, MAX_RESULTS);

	return json_pack("{ssso}", "level", "warning", "message", message(text));
}

static void notify(json_t *notifications, const char *level, const GPtrArray *texts)
{
	for (guint i = 0; i < texts->len; i++) {
		g_autofree char *safe = fp_safe(texts->pdata[i]);

		json_array_append_new(notifications, json_pack("{ssso}", "level", level, "message",
							       message(safe)));
	}
}

static json_t *invocations(const struct fp_report *report, guint written)
{
	json_t *notifications = json_array();

	if (written < report->findings->len)
		json_array_append_new(notifications, describe_cut(report->findings, written));
	notify(notifications, "error", report->unchecked);
	notify(notifications, "note", report->notes);
	return json_pack("[{sbso}]", "executionSuccessful", report->unchecked->len == 0,
			 "toolExecutionNotifications", notifications);
}

bool fp_write_sarif(FILE *out, const struct fp_report *report, const struct fp_options *options)
{
	g_autoptr(GString) text =
		g_string_new("{\"$schema\":\"" SCHEMA "\",\"version\":\"2.1.0\",");
	g_autoptr(GHashTable) steps =
		g_hash_table_new_full(fp_frame_hash, fp_frame_equal, NULL, g_free);
	struct sarif sarif = { text, fp_checkout_new(report), steps, true };
	guint unchecked = MIN(report->unchecked->len, MAX_RESULTS / 2);
	guint written = MIN(report->findings->len, MAX_RESULTS - unchecked);

	append(&sarif, "\"runs\":[{\"tool\":", tool());
	append(&sarif, ",\n\"invocations\":", invocations(report, written));
	append(&sarif, ",\n\"originalUriBaseIds\":",
	       json_pack("{s{so}}", ROOT_ID, "uri", uri(fp_checkout_top(sarif.checkout), "/")));
	g_string_append(text, ",\n\"results\":[");
	for (guint i = 0; i < unchecked + written; i++) {
		g_string_append(text, i > 0 ? "," : "");
		if (i < unchecked)
			append_unchecked(&sarif, report->unchecked->pdata[i]);
		else
			append_finding(&sarif, report->findings->pdata[i - unchecked],
				       options->baseline.count > 0);
		fp_flush(out, text);
	}
	g_string_append(text, "]}]}\n");
	fp_flush(out, text);
	fp_checkout_free(sarif.checkout);
	return sarif.ok;
}
