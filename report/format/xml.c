/* xml.c - Valgrind's XML, protocol 4. One document stands for the whole process tree. */
#include "report/format/describe.h"
#include "report/format/format.h"
#include "report/format/markup.h"
#include "report/format/memcheck.h"
#include "report/suppress/suppress.h"

#include <inttypes.h>
#include <string.h>

#define EMPTY_STACK "  <stack><frame><ip>0x0</ip></frame></stack>\n"

struct document {
	FILE *out;
	GString *xml;
	GHashTable *frames; /* struct fp_report_frame -> its element, since stacks share most */
	guint errors;	    /* written so far; the next one's <unique> */
	bool suppressions;  /* each error has one */
};

/* NULL leaves the element out. */
static void append_element(GString *xml, const char *name, const char *bytes)
{
	if (!bytes)
		return;
	g_string_append_printf(xml, "<%s>", name);
	fp_append_text(xml, bytes);
	g_string_append_printf(xml, "</%s>", name);
}

static void append_line(GString *xml, const char *name, const char *bytes)
{
	g_string_append(xml, "  ");
	append_element(xml, name, bytes);
	g_string_append_c(xml, '\n');
}

static char *frame_element(const struct fp_report_frame *frame)
{
	GString *xml = g_string_new(NULL);

	g_string_printf(xml, "    <frame><ip>0x%" PRIX64 "</ip>", frame->offset);
	append_element(xml, "obj", frame->module);
	append_element(xml, "fn", frame->function);
	if (frame->file) {
		g_autofree char *directory = g_path_get_dirname(frame->file);
		g_autofree char *name = g_path_get_basename(frame->file);

		append_element(xml, "dir", directory);
		append_element(xml, "file", name);
		g_string_append_printf(xml, "<line>%u</line>", frame->line);
	}
	g_string_append(xml, "</frame>\n");
	return g_string_free(xml, false);
}

static void append_stack(struct document *document, const struct fp_report_stack *stack)
{
	g_string_append(document->xml, "  <stack>\n");
	for (size_t i = 0; i < stack->depth; i++) {
		const struct fp_report_frame *frame = &stack->frames[i];
		char *element = g_hash_table_lookup(document->frames, frame);

		if (!element) {
			element = frame_element(frame);
			g_hash_table_insert(document->frames, (void *)frame, element);
		}
		g_string_append(document->xml, element);
	}
	g_string_append(document->xml, "  </stack>\n");
}

static void open_error(struct document *document, const char *kind)
{
	g_string_append_printf(document->xml,
			       "<error>\n  <unique>0x%x</unique>\n  <tid>1</tid>\n"
			       "  <kind>%s</kind>\n",
			       document->errors++, kind);
}

static void close_error(struct document *document)
{
	g_string_append(document->xml, "</error>\n\n");
	fp_flush(document->out, document->xml);
}

static void append_stacks(struct document *document, const struct fp_report_finding *finding)
{
	enum fp_stack_role first = fp_memcheck_first_role(finding);
	g_autoptr(GString) text = g_string_new(NULL);

	/* Every error needs a stack, which is where readers place it. */
	if (finding->stacks[first] || finding->stacks[FP_ROLE_ALLOC])
		append_stack(document,
			     finding->stacks[finding->stacks[first] ? first : FP_ROLE_ALLOC]);
	else
		g_string_append(document->xml, EMPTY_STACK);
	if (finding->kind != FP_KIND_LEAK) {
		fp_append_title(text, finding);
		append_line(document->xml, "auxwhat", text->str);
	}
	for (enum fp_stack_role role = 0; role < FP_ROLE_COUNT; role++) {
		if (role == first || !finding->stacks[role])
			continue;
		g_string_truncate(text, 0);
		fp_memcheck_append_heading(text, finding, role);
		append_line(document->xml, "auxwhat", text->str);
		append_stack(document, finding->stacks[role]);
	}
}

/* Readers show its raw text, and build on its parts. */
static void append_suppression(struct document *document, const struct fp_report_finding *finding)
{
	if (!document->suppressions)
		return;

	g_autofree char *entry = fp_suppression_for(finding);
	g_auto(GStrv) lines = g_strsplit(entry, "\n", -1);
	GString *xml = document->xml;

	g_string_append(xml, "  <suppression>\n");
	append_line(xml, "sname", g_strchug(lines[1]));
	append_line(xml, "skind", g_strchug(lines[2]));
	for (char **line = lines + 3; **line != '}'; line++) {
		const char *text = g_strchug(*line);
		bool function = g_str_has_prefix(text, "fun:");

		if (function || g_str_has_prefix(text, "obj:")) {
			g_string_append(xml, "  <sframe>");
			append_element(xml, function ? "fun" : "obj", text + strlen("fun:"));
			g_string_append(xml, "</sframe>\n");
		} else {
			append_line(xml, "skaux", text);
		}
	}
	g_string_append(xml, "  <rawtext>\n");
	for (char **line = lines; **line; line++) {
		g_string_append(xml, line > lines && *line[1] ? "   " : "");
		fp_append_text(xml, *line);
		g_string_append_c(xml, '\n');
	}
	g_string_append(xml, "</rawtext>\n  </suppression>\n");
}

static void write_error(struct document *document, const struct fp_report_finding *finding)
{
	open_error(document, fp_memcheck_kind(finding));
	g_string_append(document->xml, "  <what>");
	fp_memcheck_append_error(document->xml, finding);
	g_string_append(document->xml, "</what>\n");
	append_stacks(document, finding);
	append_suppression(document, finding);
	close_error(document);
}

static void write_leak(struct document *document, const struct fp_memcheck_list *list, guint index)
{
	const struct fp_report_finding *finding = list->leaks->pdata[index];

	open_error(document, fp_memcheck_kind(finding));
	g_string_append(document->xml, "  <xwhat>\n    <text>");
	fp_memcheck_append_leak(document->xml, list, index);
	g_string_append_printf(document->xml,
			       "</text>\n    <leakedbytes>%" PRIu64 "</leakedbytes>\n"
			       "    <leakedblocks>%" PRIu64 "</leakedblocks>\n  </xwhat>\n",
			       finding->leak.bytes,
			       finding->leak.blocks - finding->leak.held_blocks);
	append_stacks(document, finding);
	append_suppression(document, finding);
	close_error(document);
}

/* The protocol has no word for this, and its readers count errors only. */
static void write_unchecked(struct document *document, const char *reason)
{
	g_autofree char *what = g_strconcat("Not checked: ", reason, NULL);

	open_error(document, "ClientCheck");
	append_line(document->xml, "what", what);
	g_string_append(document->xml, EMPTY_STACK);
	close_error(document);
}

static void append_status(GString *xml, const char *state, double seconds)
{
	enum { THOUSAND = 1000, SIXTY = 60, HOURS = 24 };
	uint64_t milliseconds = (uint64_t)(CLAMP(seconds, 0, G_MAXUINT) * THOUSAND);
	unsigned whole = (unsigned)(milliseconds / THOUSAND);
	unsigned hours = whole / SIXTY / SIXTY;

	g_string_append_printf(xml,
			       "<status>\n  <state>%s</state>\n"
			       "  <time>%02u:%02u:%02u:%02u.%03u</time>\n</status>\n\n",
			       state, hours / HOURS, hours % HOURS, whole / SIXTY % SIXTY,
			       whole % SIXTY, (unsigned)(milliseconds % THOUSAND));
}

static void append_prologue(GString *xml, const struct fp_report_process *process,
			    const GPtrArray *notes)
{
	const char *const *word = process->argv;

	g_string_append(
		xml,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\n<valgrindoutput>\n\n"
		"<protocolversion>4</protocolversion>\n<protocoltool>memcheck</protocoltool>\n\n"
		"<preamble>\n  <line>" PACKAGE_STRING ", in the format of Memcheck</line>\n");
	for (guint i = 0; i < notes->len; i++)
		append_line(xml, "line", notes->pdata[i]);
	g_string_append_printf(
		xml,
		"</preamble>\n\n<pid>%d</pid>\n<ppid>%d</ppid>\n<tool>memcheck</tool>\n\n"
		"<args>\n<vargv>\n  <exe>fencepost</exe>\n</vargv>\n<argv>\n",
		process->pid, process->ppid);
	append_line(xml, "exe", *word ? *word++ : "");
	for (; *word; word++)
		append_line(xml, "arg", *word);
	g_string_append(xml, "</argv>\n</args>\n\n");
	append_status(xml, "RUNNING", 0);
}

static void append_counts(GString *xml, const struct fp_report *report, const GPtrArray *errors)
{
	g_string_append(xml, "<errorcounts>\n");
	for (guint i = 0; i < errors->len; i++) {
		const struct fp_report_finding *finding = errors->pdata[i];

		g_string_append_printf(
			xml, "  <pair><count>%" PRIu64 "</count><unique>0x%x</unique></pair>\n",
			finding->count, i);
	}
	g_string_append(xml, "</errorcounts>\n\n<suppcounts>\n");
	for (guint i = 0; i < report->suppressions->len; i++) {
		const struct fp_report_suppression *row =
			&g_array_index(report->suppressions, struct fp_report_suppression, i);

		if (row->uses == 0)
			continue;
		g_string_append_printf(xml, "  <pair><count>%" PRIu64 "</count>", row->uses);
		append_element(xml, "name", row->name);
		g_string_append(xml, "</pair>\n");
	}
	g_string_append(xml, "</suppcounts>\n\n");
}

bool fp_write_xml(FILE *out, const struct fp_report *report, const struct fp_options *options)
{
	const struct fp_report_process *process = fp_memcheck_process(report);
	struct fp_memcheck_list list = fp_memcheck_list(report);
	g_autoptr(GString) xml = g_string_new(NULL);
	g_autoptr(GHashTable) frames =
		g_hash_table_new_full(fp_frame_hash, fp_frame_equal, NULL, g_free);
	struct document document = { out, xml, frames, 0, options->inline_suppressions };

	append_prologue(xml, process, report->notes);
	for (guint i = 0; i < list.errors->len; i++)
		write_error(&document, list.errors->pdata[i]);
	for (guint i = 0; i < report->unchecked->len; i++)
		write_unchecked(&document, report->unchecked->pdata[i]);
	append_status(xml, "FINISHED", process->seconds);
	for (guint i = 0; i < list.leaks->len; i++)
		write_leak(&document, &list, i);
	append_counts(xml, report, list.errors);
	g_string_append(xml, "</valgrindoutput>\n");
	fp_flush(out, xml);
	fp_memcheck_list_clear(&list);
	return true;
}
