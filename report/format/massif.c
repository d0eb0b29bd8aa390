/* massif.c - the profile that matters most, as Valgrind's Massif writes it and ms_print reads it.
 */
#include "report/format/format.h"
#include "report/format/markup.h"
#include "report/model/profile.h"
#include "report/text/safe.h"

#include <inttypes.h>
#include <string.h>

#define MILLISECONDS_PER_SECOND 1000
#define ROOT_LABEL "(heap allocation functions) malloc/new/new[], --alloc-fns, etc."

/* Callers lie under the function that they called. */
struct node {
	const struct fp_report_frame *frame; /* NULL at the root */
	uint64_t bytes;
	GPtrArray *callers;
};

static void free_node(gpointer data)
{
	struct node *node = data;

	g_ptr_array_unref(node->callers);
	g_free(node);
}

static struct node *new_node(const struct fp_report_frame *frame)
{
	struct node *node = g_new(struct node, 1);

	*node = (struct node){ frame, 0, g_ptr_array_new_with_free_func(free_node) };
	return node;
}

static struct node *caller_of(struct node *node, const struct fp_report_frame *frame)
{
	for (guint i = 0; i < node->callers->len; i++) {
		struct node *caller = node->callers->pdata[i];

		if (fp_frame_equal(caller->frame, frame))
			return caller;
	}
	g_ptr_array_add(node->callers, new_node(frame));
	return node->callers->pdata[node->callers->len - 1];
}

static struct node *build_tree(const struct fp_report_ranking *peak)
{
	struct node *root = new_node(NULL);

	root->bytes = peak->total.bytes;
	for (size_t i = 0; i < peak->count; i++) {
		const struct fp_report_stack *stack = peak->shares[i].alloc;
		struct node *node = root;

		for (size_t depth = 0; stack && depth < stack->depth; depth++) {
			if (stack->frames[depth].entry)
				continue;
			node = caller_of(node, &stack->frames[depth]);
			node->bytes += peak->shares[i].amount.bytes;
		}
	}
	return root;
}

static gint compare_nodes(gconstpointer left, gconstpointer right)
{
	const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;

	return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

/* ms_print drops the rest of a line from '#' on, which is in the name of every lambda. */
static void append_text(GString *out, const char *text)
{
	size_t start = out->len;

	fp_append_safe(out, text);
	g_strdelimit(out->str + start, "#", '_');
}

static void append_label(GString *out, const struct fp_report_frame *frame)
{
	const char *place = frame->file ? basename(frame->file) : frame->module;

	g_string_append_printf(out, "0x%" PRIX64 ": ", frame->offset);
	append_text(out, frame->function ? frame->function : "???");
	if (!place)
		return;
	g_string_append(out, frame->file ? " (" : " (in ");
	append_text(out, place);
	if (frame->file)
		g_string_append_printf(out, ":%u", frame->line);
	g_string_append_c(out, ')');
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a stack */
static void append_tree(GString *out, struct node *node, int depth)
{
	uint64_t rest = node->bytes;

	for (guint i = 0; i < node->callers->len; i++)
		rest -= MIN(rest, ((struct node *)node->callers->pdata[i])->bytes);

	/* Stacks that were too light to keep are missing, and the root must still add up. */
	bool has_rest = depth == 0 && rest > 0;

	g_string_append_printf(out, "%*sn%u: %" PRIu64 " ", depth, "",
			       node->callers->len + has_rest, node->bytes);
	if (node->frame)
		append_label(out, node->frame);
	g_string_append(out, node->frame ? "\n" : ROOT_LABEL "\n");
	g_ptr_array_sort(node->callers, compare_nodes);
	for (guint i = 0; i < node->callers->len; i++)
		append_tree(out, node->callers->pdata[i], depth + 1);
	if (has_rest)
		g_string_append_printf(out, " n0: %" PRIu64 " in other places, too small to keep\n",
				       rest);
}

/* peak is NULL for a snapshot without a tree. */
static void append_snapshot(GString *out, size_t number, struct fp_report_point point,
			    const struct fp_report_ranking *peak)
{
	g_string_append_printf(out,
			       "#-----------\nsnapshot=%zu\n#-----------\ntime=%.0f\n"
			       "mem_heap_B=%" PRIu64 "\nmem_heap_extra_B=0\nmem_stacks_B=0\n"
			       "heap_tree=%s\n",
			       number, point.seconds * MILLISECONDS_PER_SECOND,
			       peak ? peak->total.bytes : point.bytes, peak ? "peak" : "empty");
	if (peak) {
		struct node *root = build_tree(peak);

		append_tree(out, root, 0);
		free_node(root);
	}
}

bool fp_write_massif(FILE *out, const struct fp_report *report,
		     G_GNUC_UNUSED const struct fp_options *options)
{
	g_autoptr(GPtrArray) profiled = fp_report_profiled(report);
	g_autoptr(GString) text = g_string_new("desc: fencepost");
	g_autoptr(GString) command = g_string_new(NULL);
	const struct fp_report_process *process = profiled->len ? profiled->pdata[0] : NULL;
	const struct fp_report_point *peak = process ? fp_profile_peak(process->profile) : NULL;

	if (process)
		fp_append_command(command, process->argv);
	g_string_append(text, peak ? " --profile\ncmd: " : ", which recorded no profile\ncmd: ");
	append_text(text, command->str);
	g_string_append(text, "\ntime_unit: ms\n");
	if (!peak)
		append_snapshot(text, 0, (struct fp_report_point){ 0 }, NULL);
	for (size_t i = 0; peak && i < process->profile->points; i++) {
		const struct fp_report_point *point = &process->profile->timeline[i];

		append_snapshot(text, i, *point,
				point == peak ? &process->profile->rankings[FP_RANKING_PEAK]
					      : NULL);
	}
	fp_flush(out, text);
	return true;
}
