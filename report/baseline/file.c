#include "report/baseline/file.h"

#include "report/baseline/signature.h"
#include "report/json/cursor.h"
#include "report/json/emit.h"
#include "report/text/words.h"

#include <string.h>

#define FORMAT "fencepost-baseline"
#define VERSION_WRITTEN 1
#define FINGERPRINT_DIGITS 16

/* Without directories, which differ from one checkout to the next. */
static void emit_location(struct fp_emitter *out, const struct fp_report_frame *frame)
{
	if (frame)
		fp_emit_object(out, "at", fp_frame_fields,
			       &(struct fp_report_frame){
				       .function = frame->function,
				       .file = frame->file ? basename(frame->file) : NULL,
				       .line = frame->line });
}

/* For g_free(). */
static char *format_entry(struct fp_report_finding *finding)
{
	struct fp_signature *signature = fp_signature_new(finding);
	struct fp_emitter out = { .text = g_string_new(NULL) };
	struct fp_report_finding steady = *finding;
	const char **programs = fp_finding_programs(finding);
	bool late = fp_finding_is_late(finding);

	steady.block.size = fp_signature_has_text(signature) ? 0 : signature->size;
	if (finding->kind == FP_KIND_LEAK) {
		steady.detected = 0;
		/* Growth between snapshots may have no new block, but an entry needs one. */
		steady.leak.blocks = MAX(steady.leak.blocks, 1);
	}
	if (finding->detected != FP_DETECTED_ACCESS)
		steady.access_size = 0;
	/* Where late damage is noticed may vary, and its fingerprint covers that place. */
	if (late) {
		steady.detected = FP_DETECTED_SCAN;
		steady.fingerprint = NULL;
	}
	fp_emit_open(&out, NULL, '{', FP_LAYOUT_FLAT);
	emit_location(&out, fp_finding_location(finding));
	fp_emit_fields(&out, fp_baseline_fields, &steady);
	for (size_t role = 0; role < FP_SIGNED_ROLES; role++) {
		g_autofree char *path =
			signature->paths[role] ? fp_path_format(signature->paths[role]) : NULL;

		if (path)
			fp_emit_string(&out, fp_role_names[role], path);
	}
	fp_emit_strings(&out, "programs", programs);
	g_free((void *)programs);
	fp_emit_close(&out, '}');
	fp_signature_free(signature);
	return g_string_free(out.text, false);
}

void fp_baseline_file_write(FILE *out, const struct fp_report *report)
{
	g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) text = g_string_new(NULL);
	struct fp_emitter json = { .text = text };

	for (guint i = 0; i < report->findings->len; i++)
		g_ptr_array_add(entries, format_entry(report->findings->pdata[i]));
	fp_emit_open(&json, NULL, '{', FP_LAYOUT_LINES);
	fp_emit_string(&json, "format", FORMAT);
	fp_emit_integer(&json, "version", VERSION_WRITTEN);
	fp_emit_open(&json, "findings", '[', FP_LAYOUT_LINES);
	g_ptr_array_sort(entries, fp_compare_strings);
	for (guint i = 0; i < entries->len; i++)
		if (i == 0 || strcmp(entries->pdata[i - 1], entries->pdata[i]) != 0)
			fp_emit_raw(&json, NULL, entries->pdata[i]);
	fp_emit_close(&json, ']');
	fp_emit_close(&json, '}');
	fprintf(out, "%s\n", text->str);
}

/* A report may hold the same words, as the name of a file or an argument, but not as a member. */
bool fp_is_baseline_file(const GString *text)
{
	return g_regex_match_simple("\"format\"\\s*:\\s*\"" FORMAT "\"", text->str, G_REGEX_RAW, 0);
}

/* A finding, while it is being read. */
struct entry {
	struct fp_report_finding finding; /* first, so that its table of fields applies */
	struct fp_report_frame location;
	struct fp_signature *signature;
	const char *const *programs; /* or NULL */
};

struct reader {
	struct fp_cursor in;
	GHashTable *signatures;
	GHashTable *processes; /* a program's name to the process that stands for it */
};

static void read_path(struct fp_cursor *in, GArray **path)
{
	const char *position = fp_cursor_position(in);
	const char *text = fp_cursor_string(in);

	g_clear_pointer(path, g_array_unref);
	*path = text ? fp_path_parse(text) : NULL;
	if (!*path)
		fp_cursor_fail(in, position,
			       "\"%s\" is not a list of frames such as main#0123456789", in->key);
}

static bool read_entry_member(struct fp_cursor *in, void *owner)
{
	struct entry *entry = owner;
	int role = fp_cursor_among(in, fp_role_names, FP_SIGNED_ROLES);

	if (role >= 0) {
		read_path(in, &entry->signature->paths[role]);
	} else if (fp_cursor_at(in, "at")) {
		fp_cursor_object(in, fp_frame_fields, &entry->location, NULL);
	} else if (fp_cursor_at(in, "programs")) {
		entry->programs = fp_cursor_strings(in);
	} else {
		return false;
	}
	return true;
}

static struct fp_report_process *process_for(struct reader *reader, const char *program)
{
	struct fp_report_process *process = g_hash_table_lookup(reader->processes, program);

	if (!process) {
		process = fp_report_add_process(reader->in.report);
		process->executable = program;
		g_hash_table_insert(reader->processes, (gpointer)program, process);
	}
	return process;
}

static void add_entry(struct reader *reader, struct entry *entry, const char *text, size_t size)
{
	struct fp_report *report = reader->in.report;
	struct fp_report_finding *finding = &entry->finding;
	enum fp_stack_role role =
		entry->signature->paths[FP_ROLE_ERROR] ? FP_ROLE_ERROR : FP_ROLE_ALLOC;

	if (!finding->fingerprint) {
		g_autofree char *sum =
			g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, (gssize)size);

		finding->fingerprint = fp_report_printf(report, "%.*s", FINGERPRINT_DIGITS, sum);
	}
	entry->location.user = true;
	if (entry->location.function || entry->location.file)
		finding->stacks[role] = fp_report_stack(report, &entry->location, 1);
	entry->signature->size = finding->block.size;

	struct fp_report_finding *added = fp_report_add_finding(report, finding, NULL);

	for (const char *const *program = entry->programs; program && *program; program++)
		g_ptr_array_add(added->processes, process_for(reader, *program));
	g_hash_table_insert(reader->signatures, (gpointer)finding->fingerprint,
			    g_steal_pointer(&entry->signature));
}

static void read_entry(struct reader *reader)
{
	struct fp_cursor *in = &reader->in;
	const char *start = fp_cursor_position(in);
	struct entry entry = { .finding.judged = true,
			       .signature = g_new0(struct fp_signature, 1) };

	fp_cursor_object(in, fp_baseline_fields, &entry, read_entry_member);
	/* Without its number of blocks, a leak could grow unremarked. */
	if (entry.finding.kind == FP_KIND_LEAK && !entry.finding.leak.blocks)
		fp_cursor_fail(in, start, "a leak needs its number of \"blocks\"");
	if (!in->error)
		add_entry(reader, &entry, start, (size_t)(in->next - start));
	fp_signature_free(entry.signature);
}

static void read_entries(struct reader *reader)
{
	struct fp_cursor *in = &reader->in;

	for (fp_cursor_open(in, '['); fp_cursor_element(in);) {
		/* Whoever deletes the last finding by hand leaves a comma before the bracket. */
		if (*fp_cursor_position(in) != ']')
			read_entry(reader);
	}
}

bool fp_baseline_file_parse(struct fp_report *report, GHashTable *signatures, const char *path,
			    const GString *text, GError **error)
{
	g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
	struct reader reader = { fp_cursor_start(report, path, text), signatures, processes };
	struct fp_cursor *in = &reader.in;
	bool has_version = false, has_findings = false;

	for (fp_cursor_open(in, '{'); fp_cursor_member(in);) {
		if (fp_cursor_at(in, "version")) {
			fp_cursor_version(in, VERSION_WRITTEN);
			has_version = true;
		} else if (fp_cursor_at(in, "findings")) {
			read_entries(&reader);
			has_findings = true;
		} else {
			fp_cursor_skip(in);
		}
	}
	if (fp_cursor_position(in) != in->end)
		fp_cursor_fail(in, in->next, "more text follows the baseline");
	if (!has_version || !has_findings)
		fp_cursor_fail(in, in->start, "a baseline needs \"version\" and \"findings\"");
	if (in->error)
		g_propagate_error(error, in->error);
	return !in->error;
}

void fp_baseline_file_describe(struct fp_report *report, struct fp_report_finding *finding)
{
	g_autoptr(GString) message = g_string_new(NULL);

	if (finding->kind == FP_KIND_LEAK)
		fp_append_count(message, finding->leak.blocks, "block");
	else
		g_string_append(message, fp_kind_descriptions[finding->kind]);
	message->str[0] = g_ascii_tolower(message->str[0]);
	finding->message = fp_report_string(report, message->str);
}
