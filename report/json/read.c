#include "report/json/read.h"

#include "lib/base/base.h"
#include "report/json/process.h"
#include "report/text/file.h"

#include <string.h>

#define MAX_FILE_SIZE (4096 * FP_MIB)

/* A finding as read. It waits for the end of the file, since its processes may follow it. */
struct entry {
	struct fp_report_finding finding; /* first, so that tables of fields apply */
	const char *position;
	GArray *indexes, *pids; /* of int, or NULL */
	bool has_leak;
};

struct reader {
	struct fp_cursor in;	 /* first, so that member readers can get here */
	guint first_process;	 /* of this file, in the report */
	GArray *entries, *fixed; /* struct entry */
	GHashTable *frames;	 /* GBytes of a frame's text to the frame */
	bool has_format, has_version, has_findings, has_reason;
	enum fp_verdict verdict;
};

/* Most frames are in many stacks, so their text is parsed once. */
static void read_frame(struct reader *reader, struct fp_report_frame *frame)
{
	struct fp_cursor *in = &reader->in;
	const char *start = fp_cursor_position(in);
	const char *end = start;

	/* The likely end; only a text that proves to be the whole frame is remembered. */
	for (bool quoted = false; end < in->end && (quoted || *end != '}'); end++) {
		quoted ^= *end == '"';
		end += *end == '\\' && end + 1 < in->end;
	}
	end += end < in->end;

	g_autoptr(GBytes) text = g_bytes_new_static(start, (size_t)(end - start));
	const struct fp_report_frame *known = g_hash_table_lookup(reader->frames, text);

	if (known) {
		*frame = *known;
		in->next = end;
		return;
	}
	*frame = (struct fp_report_frame){ 0 };
	fp_cursor_object(in, fp_frame_fields, frame, NULL);
	if (in->next == end)
		g_hash_table_insert(reader->frames, g_steal_pointer(&text),
				    g_memdup2(frame, sizeof(*frame)));
}

const struct fp_report_stack *fp_json_read_stack(struct fp_cursor *in)
{
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct fp_report_frame));

	for (fp_cursor_open(in, '['); fp_cursor_element(in);) {
		struct fp_report_frame frame;

		read_frame((struct reader *)in, &frame);
		g_array_append_val(frames, frame);
	}
	return fp_report_stack(in->report, (void *)frames->data, frames->len);
}

static bool read_link_member(struct fp_cursor *in, void *link)
{
	if (!fp_cursor_at(in, "alloc"))
		return false;
	((struct fp_report_link *)link)->alloc = fp_json_read_stack(in);
	return true;
}

static bool read_leak_member(struct fp_cursor *in, void *finding)
{
	if (!fp_cursor_at(in, "chain"))
		return false;

	struct fp_report_leak *leak = &((struct fp_report_finding *)finding)->leak;
	g_autoptr(GArray) chain = g_array_new(false, false, sizeof(struct fp_report_link));

	for (fp_cursor_open(in, '['); fp_cursor_element(in);) {
		struct fp_report_link link = { 0 };

		fp_cursor_object(in, fp_link_fields, &link, read_link_member);
		g_array_append_val(chain, link);
	}
	leak->chain = fp_report_copy(in->report, chain->data, chain->len * sizeof(*leak->chain));
	leak->chain_length = chain->len;
	return true;
}

static void read_stacks(struct fp_cursor *in, struct fp_report_finding *finding)
{
	for (fp_cursor_open(in, '{'); fp_cursor_member(in);) {
		int role = fp_cursor_among(in, fp_role_names, FP_ROLE_COUNT);

		if (role < 0)
			fp_cursor_skip(in);
		else
			finding->stacks[role] = fp_json_read_stack(in);
	}
}

static void read_numbers(struct fp_cursor *in, GArray **numbers)
{
	if (!*numbers)
		*numbers = g_array_new(false, false, sizeof(int));
	for (fp_cursor_open(in, '['); fp_cursor_element(in);) {
		int number = (int)fp_cursor_integer(in, 0, INT_MAX);

		g_array_append_val(*numbers, number);
	}
}

static bool read_finding_member(struct fp_cursor *in, void *owner)
{
	struct entry *entry = owner;

	if (fp_cursor_at(in, "stacks")) {
		read_stacks(in, &entry->finding);
	} else if (fp_cursor_at(in, "block")) {
		fp_cursor_object(in, fp_block_fields, &entry->finding, NULL);
		entry->finding.block.present = true;
	} else if (fp_cursor_at(in, "leak")) {
		fp_cursor_object(in, fp_leak_fields, &entry->finding, read_leak_member);
		entry->has_leak = true;
	} else if (fp_cursor_at(in, "programs")) {
		entry->finding.programs = fp_cursor_strings(in);
	} else if (fp_cursor_at(in, "pids")) {
		read_numbers(in, &entry->pids);
	} else if (fp_cursor_at(in, "process_indexes")) {
		read_numbers(in, &entry->indexes);
	} else {
		return false;
	}
	return true;
}

static void read_findings(struct fp_cursor *in, GArray *entries, bool listed)
{
	for (fp_cursor_open(in, '['); fp_cursor_element(in);) {
		struct entry entry = { .finding = { .judged = listed, .gating = listed },
				       .position = fp_cursor_position(in) };
		struct fp_report_finding *finding = &entry.finding;
		const struct fp_report_leak *leak = &finding->leak;

		fp_cursor_object(in, fp_finding_fields, &entry, read_finding_member);
		if (entry.has_leak != (finding->kind == FP_KIND_LEAK))
			fp_cursor_fail(
				in, entry.position,
				"a finding has a \"leak\" member if, and only if, it is a leak");
		if (leak->held_bytes > leak->bytes || leak->held_blocks > leak->blocks)
			fp_cursor_fail(in, entry.position, "this leak holds more than its total");
		/* Of these kinds some gate and some do not, and "advisory" may be left out. */
		if (listed && !finding->gating && !finding->baselined &&
		    (finding->kind == FP_KIND_UNINITIALIZED || finding->kind == FP_KIND_CRASH))
			finding->advisory = true;
		g_array_append_val(entries, entry);
	}
}

static void clear_entry(gpointer data)
{
	struct entry *entry = data;

	g_clear_pointer(&entry->indexes, g_array_unref);
	g_clear_pointer(&entry->pids, g_array_unref);
}

static void add_entries(struct reader *reader)
{
	struct fp_report *report = reader->in.report;
	guint count = report->processes->len - reader->first_process;
	g_autoptr(GHashTable) by_pid = g_hash_table_new(NULL, NULL);

	for (guint i = reader->first_process; i < report->processes->len; i++) {
		struct fp_report_process *process = report->processes->pdata[i];

		g_hash_table_insert(by_pid, GINT_TO_POINTER(process->pid), process);
	}
	for (guint i = 0; i < reader->entries->len; i++) {
		const struct entry *entry = &g_array_index(reader->entries, struct entry, i);
		struct fp_report_finding *added =
			fp_report_add_finding(report, &entry->finding, NULL);
		const GArray *owners = entry->pids;

		for (guint j = 0; owners && j < owners->len; j++) {
			int pid = g_array_index(owners, int, j);
			guint index = entry->indexes && j < entry->indexes->len
					      ? g_array_index(entry->indexes, guint, j)
					      : count;
			struct fp_report_process *process =
				index < count
					? report->processes->pdata[reader->first_process + index]
					: NULL;

			/* A script that filters or joins reports leaves the indexes stale. */
			if (!process || process->pid != pid)
				process = g_hash_table_lookup(by_pid, GINT_TO_POINTER(pid));
			if (process)
				g_ptr_array_add(added->processes, process);
		}
	}
}

/* The set of the file names of the programs of the processes from first on. */
static GHashTable *programs_from(const struct fp_report *report, guint first)
{
	GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);

	for (guint i = first; i < report->processes->len; i++)
		g_hash_table_add(names, basename(fp_process_program(report->processes->pdata[i])));
	return names;
}

/* Could a job that ran these programs have had the finding? */
static bool could_have(GHashTable *programs, const struct fp_report_finding *finding)
{
	for (const char *const *name = finding->programs; name && *name; name++)
		if (g_hash_table_contains(programs, *name))
			return true;
	return !finding->programs && g_hash_table_size(programs);
}

/* What one job lacks, another may have: a finding is fixed only if every report that ran one of its
 * programs says so. */
static void merge_fixed(const struct reader *reader)
{
	struct fp_report *report = reader->in.report;
	g_autoptr(GPtrArray) earlier = report->fixed;
	GHashTable *ran_earlier = fp_report_programs_before(report, reader->first_process);
	g_autoptr(GHashTable) ran_here = programs_from(report, reader->first_process);
	g_autoptr(GHashTable) here = g_hash_table_new(NULL, NULL); /* by fingerprint */

	report->fixed = g_ptr_array_new();
	for (guint i = 0; i < reader->fixed->len; i++)
		g_hash_table_add(here, (gpointer)g_array_index(reader->fixed, struct entry, i)
					       .finding.fingerprint);
	for (guint i = 0; i < earlier->len; i++) {
		struct fp_report_finding *finding = earlier->pdata[i];

		if (g_hash_table_remove(here, finding->fingerprint) ||
		    !could_have(ran_here, finding))
			g_ptr_array_add(report->fixed, finding);
	}
	for (guint i = 0; i < reader->fixed->len; i++) {
		const struct fp_report_finding *finding =
			&g_array_index(reader->fixed, struct entry, i).finding;

		if (g_hash_table_contains(here, finding->fingerprint) &&
		    !could_have(ran_earlier, finding))
			fp_report_add_fixed(report, finding);
	}
}

static void read_reasons(struct reader *reader)
{
	struct fp_cursor *in = &reader->in;

	for (fp_cursor_open(in, '['); fp_cursor_element(in);) {
		const char *reason = fp_cursor_string(in);

		if (reason)
			fp_report_add_reason(in->report, "%s", reason);
		reader->has_reason = true;
	}
}

static void read_notes(struct fp_cursor *in)
{
	for (fp_cursor_open(in, '['); fp_cursor_element(in);) {
		const char *note = fp_cursor_string(in);

		if (note)
			fp_report_note(in->report, note);
	}
}

static const char *suppression_key(struct fp_report *report,
				   const struct fp_report_suppression *entry)
{
	return fp_report_printf(report, "%u:%s", entry->line, entry->file);
}

/* Uses add up, since a suppression is only unused if no job used it. */
static void read_suppressions(struct fp_cursor *in)
{
	GArray *all = in->report->suppressions;
	g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL); /* key to index */

	for (guint i = 0; i < all->len; i++)
		g_hash_table_insert(
			earlier,
			(gpointer)suppression_key(
				in->report, &g_array_index(all, struct fp_report_suppression, i)),
			GUINT_TO_POINTER(i));
	for (fp_cursor_open(in, '['); fp_cursor_element(in);) {
		struct fp_report_suppression entry = { 0 };
		gpointer index;

		fp_cursor_object(in, fp_suppression_fields, &entry, NULL);
		if (in->error)
			return;
		if (g_hash_table_lookup_extended(earlier, suppression_key(in->report, &entry), NULL,
						 &index))
			g_array_index(all, struct fp_report_suppression, GPOINTER_TO_UINT(index))
				.uses += entry.uses;
		else
			g_array_append_val(all, entry);
	}
}

static void read_report_member(struct reader *reader)
{
	struct fp_cursor *in = &reader->in;

	if (fp_cursor_at(in, "format")) {
		fp_cursor_name(in, (const char *const[]){ FP_JSON_FORMAT }, 1);
		reader->has_format = true;
	} else if (fp_cursor_at(in, "version")) {
		fp_cursor_version(in, FP_JSON_VERSION);
		reader->has_version = true;
	} else if (fp_cursor_at(in, "verdict")) {
		reader->verdict = fp_cursor_name(in, fp_verdict_names, FP_VERDICT_COUNT);
	} else if (fp_cursor_at(in, "processes")) {
		for (fp_cursor_open(in, '['); fp_cursor_element(in);)
			fp_json_read_process(in);
	} else if (fp_cursor_at(in, "findings")) {
		read_findings(in, reader->entries, true);
		reader->has_findings = true;
	} else if (fp_cursor_at(in, "hidden")) {
		read_findings(in, reader->entries, false);
	} else if (fp_cursor_at(in, "unchecked")) {
		read_reasons(reader);
	} else if (fp_cursor_at(in, "notes")) {
		read_notes(in);
	} else if (fp_cursor_at(in, "suppressions")) {
		read_suppressions(in);
	} else if (fp_cursor_at(in, "fixed")) {
		read_findings(in, reader->fixed, true);
	} else {
		fp_cursor_skip(in);
	}
}

static void read_report(struct reader *reader)
{
	struct fp_cursor *in = &reader->in;
	const char *position = fp_cursor_position(in);

	if (!strstr(position, "\"" FP_JSON_FORMAT "\""))
		fp_cursor_fail(in, position, "this is not a JSON report of fencepost's, in UTF-8");
	for (fp_cursor_open(in, '{'); fp_cursor_member(in);)
		read_report_member(reader);
	if (fp_cursor_position(in) != in->end)
		fp_cursor_fail(in, in->next, "more text follows the report");
	if (!reader->has_format || !reader->has_version || !reader->has_findings)
		fp_cursor_fail(in, position,
			       "a report needs \"format\", \"version\" and \"findings\"");
	if (in->error)
		return;
	add_entries(reader);
	merge_fixed(reader);
	/* Without a reason of its own, a job that checked nothing would pass once merged with
	 * others. */
	if (!reader->has_reason && (reader->verdict == FP_VERDICT_UNCHECKED ||
				    in->report->processes->len == reader->first_process))
		fp_report_add_reason(in->report, "%s is the report of an unchecked run", in->path);
}

GString *fp_json_load(const char *path, GError **error)
{
	g_autoptr(GString) file = g_string_new(NULL);
	int failure = fp_read_text_file(path, MAX_FILE_SIZE, file);

	if (failure)
		g_set_error(error, FP_ERROR, 0, "%s: %s", path, g_strerror(failure));
	else if (file->len == 0)
		g_set_error(error, FP_ERROR, 0, "%s:1: the file is empty", path);
	return failure || file->len == 0 ? NULL : g_steal_pointer(&file);
}

bool fp_json_parse(struct fp_report *report, const char *path, const GString *text, GError **error)
{
	g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct entry));
	g_autoptr(GArray) fixed = g_array_new(false, false, sizeof(struct entry));
	g_autoptr(GHashTable) frames = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
							     (GDestroyNotify)g_bytes_unref, g_free);
	struct reader reader = {
		.in = fp_cursor_start(report, path, text),
		.first_process = report->processes->len,
		.entries = entries,
		.fixed = fixed,
		.frames = frames,
	};

	g_array_set_clear_func(entries, clear_entry);
	g_array_set_clear_func(fixed, clear_entry);
	read_report(&reader);
	if (reader.in.error)
		g_propagate_error(error, reader.in.error);
	return !reader.in.error;
}

bool fp_json_read(struct fp_report *report, const char *path, GError **error)
{
	g_autoptr(GString) text = fp_json_load(path, error);

	return text && fp_json_parse(report, path, text, error);
}
