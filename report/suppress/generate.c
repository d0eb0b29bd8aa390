/* generate.c - write suppressions for findings. */
#include "report/suppress/entry.h"
#include "report/suppress/suppress.h"
#include "report/text/safe.h"

#include <string.h>

#define INDENT "   "
/* Older Valgrind releases refuse longer entries. */
#define MAX_LINES 24

/* A byte that would not survive as part of a line, or that a terminal would act on, becomes a
 * wildcard. */
static void append_line(GString *text, const char *prefix, const char *name)
{
	g_string_append_printf(text, INDENT "%s", prefix);
	for (const char *at = name; *at;) {
		for (const char *end = at + fp_safe_length(at); at < end; at++) {
			bool stripped = *at == ' ' && (at == name || at[1] == '\0');

			g_string_append_c(text, stripped ? '?' : *at);
		}
		if (*at) {
			g_string_append_c(text, '?');
			at++;
		}
	}
	g_string_append_c(text, '\n');
}

/* "AddrN" for an instruction whose size Memcheck has a kind for, or NULL. */
static const char *address_kind(const struct fp_report_finding *finding)
{
	if (finding->detected != FP_DETECTED_ACCESS)
		return NULL;
	switch (finding->access_size) {
	case 1:
		return "Addr1";
	case 2:
		return "Addr2";
	case 4:
		return "Addr4";
	case 8:
		return "Addr8";
	case 16:
		return "Addr16";
	case 32:
		return "Addr32";
	default:
		return NULL;
	}
}

/* The kind under which Memcheck would report the finding, or NULL if that is not known. */
static const char *memcheck_kind(const struct fp_report_finding *finding)
{
	switch (finding->kind) {
	case FP_KIND_OVERFLOW:
	case FP_KIND_UNDERFLOW:
	case FP_KIND_USE_AFTER_FREE:
		return address_kind(finding);
	case FP_KIND_UNINITIALIZED:
		if (finding->use == FP_USE_ADDRESS)
			return "Value8";
		return finding->use == FP_USE_BRANCH || finding->use == FP_USE_CALL ? "Cond" : NULL;
	case FP_KIND_DOUBLE_FREE:
	case FP_KIND_INVALID_FREE:
	case FP_KIND_MISMATCHED_FREE:
		return "Free";
	case FP_KIND_OVERLAP:
		return "Overlap";
	case FP_KIND_LEAK:
		return "Leak";
	default:
		return NULL;
	}
}

/* Memcheck's own kind where there is one, so that the entry serves both tools. */
static void append_kind(GString *text, const struct fp_report_finding *finding)
{
	const char *kind = memcheck_kind(finding);

	if (kind)
		append_line(text, "Memcheck:", kind);
	else
		append_line(text, FP_SUPPRESS_TOOL ":", fp_kind_names[finding->kind]);
	if (finding->kind == FP_KIND_LEAK)
		append_line(text,
			    "match-leak-kinds: ", fp_leak_class_names[finding->leak.leak_class]);
}

static void append_frames(GString *text, const struct fp_report_stack *stack)
{
	if (!stack)
		append_line(text, "obj:", "???");
	for (size_t i = 0; stack && i < MIN(stack->depth, MAX_LINES); i++) {
		const struct fp_report_frame *frame = &stack->frames[i];
		const char *symbol = frame->symbol ? frame->symbol : frame->function;

		if (symbol && *symbol) {
			append_line(text, "fun:", symbol);
		} else if (frame->module && strchr(frame->module, '/') && !frame->entry) {
			/* The directory is another in the next checkout. */
			append_line(text, "obj:*", strrchr(frame->module, '/'));
		} else {
			append_line(text, "obj:", "*");
		}
		if (g_strcmp0(symbol, "main") == 0)
			break;
	}
}

char *fp_suppression_for(const struct fp_report_finding *finding)
{
	const struct fp_report_frame *place = fp_finding_location(finding);
	g_autofree char *name = g_strdup_printf(
		"%s in %s (%s)", fp_kind_names[finding->kind],
		place && place->function ? place->function : "unnamed code", finding->fingerprint);
	GString *text = g_string_new("{\n");

	append_line(text, "", name);
	append_kind(text, finding);
	append_frames(text, fp_suppressed_stack(finding));
	return g_string_free(g_string_append(text, "}\n"), false);
}

void fp_suppressions_generate(FILE *out, const struct fp_report *report)
{
	g_autoptr(GHashTable) written =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (guint i = 0; i < report->findings->len; i++) {
		g_autofree char *entry = fp_suppression_for(report->findings->pdata[i]);
		const char *after_name = strchr(entry + strlen("{\n"), '\n');

		/* Findings that differ only in their lines get one entry. */
		if (g_hash_table_add(written, g_strdup(after_name)))
			fputs(entry, out);
	}
}
