#include "report/format/causes.h"

#include "report/format/describe.h"
#include "report/format/frames.h"
#include "report/text/words.h"

#define MAX_PATHS_NAMED 6

/* How a finding differs from the first of its cause, the most important first. */
enum difference { OTHER_LINE, OTHER_ORIGIN, OTHER_CALLER, DIFFERENCES };

static bool is_telling(const struct fp_report_frame *frame)
{
	return frame->user && !frame->wrapper;
}

/* The innermost of the user's frames at which stack leaves the path of first, or NULL. */
static const struct fp_report_frame *find_fork(const struct fp_report_stack *stack,
					       const struct fp_report_stack *first)
{
	for (size_t i = 0, j = 0; stack && first && i < stack->depth; i++) {
		if (!is_telling(&stack->frames[i]))
			continue;
		while (j < first->depth && !is_telling(&first->frames[j]))
			j++;
		if (j == first->depth ||
		    fp_line_key(&stack->frames[i]) != fp_line_key(&first->frames[j++]))
			return &stack->frames[i];
	}
	return NULL;
}

static const struct fp_report_frame *if_other(const struct fp_report_frame *frame,
					      const struct fp_report_frame *first)
{
	return fp_line_key(frame) != fp_line_key(first) ? frame : NULL;
}

/* Returns the frame that shows the difference, or NULL if the user's frames show none. */
static const struct fp_report_frame *compare(const struct fp_report_finding *finding,
					     const struct fp_report_finding *first,
					     enum difference *how)
{
	const struct fp_report_frame *frame =
		if_other(fp_finding_location(finding), fp_finding_location(first));

	*how = OTHER_LINE;
	if (frame)
		return frame;
	*how = OTHER_ORIGIN;
	frame = if_other(fp_finding_user_frame(finding, FP_ROLE_ALLOC),
			 fp_finding_user_frame(first, FP_ROLE_ALLOC));
	if (frame)
		return frame;
	*how = OTHER_CALLER;
	for (size_t role = fp_finding_is_late(finding); !frame && role < FP_ROLE_ORIGIN; role++)
		frame = find_fork(finding->stacks[role], first->stacks[role]);
	return frame;
}

static void append_paths(GString *out, const GPtrArray *findings)
{
	static const char *const labels[DIFFERENCES] = { "also in ", "with a block from ",
							 "through " };
	g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);

	for (enum difference wanted = 0; wanted < DIFFERENCES; wanted++) {
		for (guint i = 1; i < findings->len; i++) {
			enum difference how;
			const struct fp_report_frame *frame =
				compare(findings->pdata[i], findings->pdata[0], &how);

			if (!frame || how != wanted ||
			    !g_hash_table_add(named, GSIZE_TO_POINTER(fp_line_key(frame))))
				continue;
			if (g_hash_table_size(named) > MAX_PATHS_NAMED) {
				g_string_append(out, "    ...\n");
				return;
			}
			g_string_append_printf(out, "    %s", labels[how]);
			fp_append_frame(out, frame);
			g_string_append_c(out, '\n');
		}
	}
}

void fp_append_cause(GString *out, const struct fp_report_cause *cause, bool color)
{
	fp_append_finding(out, &cause->total, color);
	if (cause->findings->len == 1)
		return;
	g_string_append(out, "  ");
	fp_append_count(out, cause->findings->len - 1, "other path");
	g_string_append(out, " to the same cause (--json and --html show each)\n");
	append_paths(out, cause->findings);
}

void fp_append_cause_briefly(GString *out, const struct fp_report_cause *cause)
{
	const struct fp_report_finding *total = &cause->total;
	const struct fp_report_frame *location = fp_finding_location(total);

	g_string_append(out, fp_kind_names[total->kind]);
	if (total->kind == FP_KIND_LEAK) {
		g_string_append(out, " of ");
		fp_append_count(out, total->leak.bytes, "byte");
	}
	if (location) {
		g_string_append(out, fp_finding_is_late(total) ? " of a block from " : " in ");
		fp_append_frame(out, location);
	}
	if (cause->findings->len > 1)
		g_string_append_printf(out, " (%u paths)", cause->findings->len);
	if (!total->gating)
		g_string_append(out, " (for information)");
}
