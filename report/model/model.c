#include "report/model/model.h"

#include "lib/base/base.h"
#include "lib/base/sigset.h"
#include "report/model/fingerprint.h"
#include "report/model/fold.h"
#include "report/text/words.h"

#include <stdlib.h>
#include <string.h>

#define STRING_CHUNK (64 * FP_KIB)

struct fp_report_store {
	GStringChunk *strings;
	GHashTable *stacks;	     /* a set, which owns them */
	GHashTable *folded;	     /* the findings as a set, by fp_fold_equal(); it owns them */
	GHashTable *notes, *reasons; /* sets */
	GHashTable *programs;	     /* see fp_report_programs_before() */
	guint programs_end;
	GPtrArray *copies;
	GPtrArray *no_processes;
};

const char *const fp_role_names[] = { "error", "free", "alloc", "origin" };
const char *const fp_lack_names[] = { "none", "debug-info", "symbols", "debug-file", "zstd" };
const char *const fp_leak_fates[] = { "definitely lost", "indirectly lost", "possibly lost",
				      "still reachable" };
const char *const fp_verdict_names[] = { "clean", "findings", "unchecked" };

GQuark fp_error_quark(void)
{
	return g_quark_from_static_string("fencepost");
}

guint fp_frame_hash(gconstpointer key)
{
	const struct fp_report_frame *frame = key;
	uint64_t hash = fp_hash_mix(frame->offset, (uintptr_t)frame->module);

	hash = fp_hash_mix(hash, (uintptr_t)frame->function);
	return (guint)fp_hash_mix(hash, (uintptr_t)frame->file + frame->line);
}

gboolean fp_frame_equal(gconstpointer left, gconstpointer right)
{
	const struct fp_report_frame *a = left, *b = right;

	return a->offset == b->offset && a->module == b->module && a->function == b->function &&
	       a->symbol == b->symbol && a->file == b->file && a->source == b->source &&
	       a->line == b->line && a->column == b->column && a->inlined == b->inlined &&
	       a->entry == b->entry && a->user == b->user && a->anchor == b->anchor &&
	       a->wrapper == b->wrapper && a->lacks == b->lacks;
}

static guint hash_stack(gconstpointer key)
{
	const struct fp_report_stack *stack = key;
	uint64_t hash = 0;

	for (size_t i = 0; i < stack->depth; i++)
		hash = fp_hash_mix(hash, fp_frame_hash(&stack->frames[i]));
	return (guint)hash;
}

static gboolean same_stack(gconstpointer left, gconstpointer right)
{
	const struct fp_report_stack *a = left, *b = right;

	if (a->depth != b->depth)
		return false;
	for (size_t i = 0; i < a->depth; i++)
		if (!fp_frame_equal(&a->frames[i], &b->frames[i]))
			return false;
	return true;
}

static void free_finding(gpointer data)
{
	struct fp_report_finding *finding = data;

	g_ptr_array_unref(finding->processes);
	g_free(finding);
}

static void free_cause(gpointer data)
{
	struct fp_report_cause *cause = data;

	g_ptr_array_unref(cause->total.processes);
	g_ptr_array_unref(cause->findings);
	g_free(cause);
}

struct fp_report *fp_report_new(void)
{
	struct fp_report *report = g_new0(struct fp_report, 1);

	report->processes = g_ptr_array_new_with_free_func(g_free);
	report->findings = g_ptr_array_new();
	report->causes = g_ptr_array_new_with_free_func(free_cause);
	report->hidden = g_ptr_array_new();
	report->fixed = g_ptr_array_new();
	report->unchecked = g_ptr_array_new();
	report->notes = g_ptr_array_new();
	report->suppressions = g_array_new(false, true, sizeof(struct fp_report_suppression));
	report->store = g_new(struct fp_report_store, 1);
	*report->store = (struct fp_report_store){
		.strings = g_string_chunk_new(STRING_CHUNK),
		.stacks = g_hash_table_new_full(hash_stack, same_stack, g_free, NULL),
		.folded = g_hash_table_new_full(fp_fold_hash, fp_fold_equal, free_finding, NULL),
		.notes = g_hash_table_new(NULL, NULL),
		.reasons = g_hash_table_new(NULL, NULL),
		.programs = g_hash_table_new(g_str_hash, g_str_equal),
		.copies = g_ptr_array_new_with_free_func(g_free),
		.no_processes = g_ptr_array_new(),
	};
	return report;
}

void fp_report_free(struct fp_report *report)
{
	if (!report)
		return;
	fp_report_free(report->baseline);
	g_ptr_array_unref(report->processes);
	g_ptr_array_unref(report->findings);
	g_ptr_array_unref(report->causes);
	g_ptr_array_unref(report->hidden);
	g_ptr_array_unref(report->fixed);
	g_ptr_array_unref(report->unchecked);
	g_ptr_array_unref(report->notes);
	g_array_unref(report->suppressions);
	g_hash_table_unref(report->store->folded);
	g_hash_table_unref(report->store->stacks);
	g_hash_table_unref(report->store->notes);
	g_hash_table_unref(report->store->reasons);
	g_hash_table_unref(report->store->programs);
	g_ptr_array_unref(report->store->copies);
	g_ptr_array_unref(report->store->no_processes);
	g_string_chunk_free(report->store->strings);
	g_free(report->store);
	g_free(report);
}

const char *fp_report_string(struct fp_report *report, const char *text)
{
	return text ? g_string_chunk_insert_const(report->store->strings, text) : NULL;
}

const char *fp_report_printf(struct fp_report *report, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return fp_report_string(report, text);
}

void *fp_report_copy(struct fp_report *report, const void *bytes, size_t size)
{
	void *copy = g_memdup2(bytes, size);

	g_ptr_array_add(report->store->copies, copy);
	return copy;
}

const struct fp_report_stack *fp_report_stack(struct fp_report *report,
					      const struct fp_report_frame *frames, size_t depth)
{
	if (depth == 0)
		return NULL;

	struct fp_report_stack *stack = g_malloc(sizeof(*stack) + depth * sizeof(*frames));

	stack->depth = depth;
	memcpy(stack->frames, frames, depth * sizeof(*frames));

	const struct fp_report_stack *known = g_hash_table_lookup(report->store->stacks, stack);

	if (known) {
		g_free(stack);
		return known;
	}
	g_hash_table_add(report->store->stacks, stack);
	return stack;
}

void fp_report_note(struct fp_report *report, const char *note)
{
	if (g_hash_table_add(report->store->notes, (gpointer)note))
		g_ptr_array_add(report->notes, (gpointer)note);
}

void fp_report_add_reason(struct fp_report *report, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	gpointer reason = (gpointer)fp_report_string(report, text);

	if (g_hash_table_add(report->store->reasons, reason))
		g_ptr_array_add(report->unchecked, reason);
}

struct fp_report_process *fp_report_add_process(struct fp_report *report)
{
	static const char *const no_words[] = { NULL };
	struct fp_report_process *process = g_new0(struct fp_report_process, 1);

	process->argv = no_words;
	g_ptr_array_add(report->processes, process);
	return process;
}

struct fp_report_finding *fp_report_add_finding(struct fp_report *report,
						const struct fp_report_finding *finding,
						struct fp_report_process *process)
{
	struct fp_report_finding added = *finding;

	added.count = MAX(added.count, 1);
	if (!added.fingerprint)
		added.fingerprint = fp_fingerprint(report, &added);

	struct fp_report_finding *kept = g_hash_table_lookup(report->store->folded, &added);

	if (kept) {
		fp_fold(report, kept, &added);
	} else {
		kept = g_memdup2(&added, sizeof(added));
		kept->processes = g_ptr_array_new();
		if (kept->kind == FP_KIND_LEAK)
			kept->message = fp_leak_message(report, kept);
		g_hash_table_add(report->store->folded, kept);
		g_ptr_array_add(report->findings, kept);
	}
	if (process)
		g_ptr_array_add(kept->processes, process);
	return kept;
}

void fp_report_add_fixed(struct fp_report *report, const struct fp_report_finding *finding)
{
	struct fp_report_finding *copy = fp_report_copy(report, finding, sizeof(*finding));

	copy->processes = report->store->no_processes;
	g_ptr_array_add(report->fixed, copy);
}

void fp_process_set_coverage(struct fp_report *report, struct fp_report_process *process,
			     const GArray *coverage)
{
	process->coverage =
		fp_report_copy(report, coverage->data, coverage->len * sizeof(*process->coverage));
	process->coverage_count = coverage->len;
}

bool fp_process_died(const struct fp_report_process *process)
{
	return fp_signals_have(FP_CRASH_SIGNALS, process->signal);
}

const char *fp_process_death(struct fp_report *report, const struct fp_report_process *process)
{
	const char *name = sigabbrev_np(process->signal), *program = fp_process_program(process);

	return name ? fp_report_printf(report, "%s was killed by SIG%s", program, name)
		    : fp_report_printf(report, "%s was killed by signal %d", program,
				       process->signal);
}

const char **fp_finding_programs(const struct fp_report_finding *finding)
{
	g_autoptr(GHashTable) set = g_hash_table_new(g_str_hash, g_str_equal);
	guint count;

	for (guint i = 0; i < finding->processes->len; i++)
		g_hash_table_add(set, basename(fp_process_program(finding->processes->pdata[i])));

	const char **names = (const char **)g_hash_table_get_keys_as_array(set, &count);

	qsort((void *)names, count, sizeof(*names), fp_compare_strings);
	return names;
}

GHashTable *fp_report_programs_before(struct fp_report *report, guint end)
{
	struct fp_report_store *store = report->store;

	for (; store->programs_end < end; store->programs_end++)
		g_hash_table_add(store->programs,
				 basename(fp_process_program(
					 report->processes->pdata[store->programs_end])));
	return store->programs;
}

const char *fp_process_program(const struct fp_report_process *process)
{
	if (process->executable)
		return process->executable;
	return process->argv[0] ? process->argv[0] : "";
}
