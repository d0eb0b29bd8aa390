#include "report/format/frames.h"

#include "report/text/safe.h"

#include <inttypes.h>
#include <string.h>

/* A longer name loses its template arguments. */
#define LONG_NAME 100
/* A longer run of equal frames, or of frames in system headers, is abridged. */
#define MAX_RUN 3

void fp_append_style(GString *out, enum fp_style style, bool color)
{
	static const char *const codes[] = {
		[FP_STYLE_PLAIN] = "\033[0m",	   [FP_STYLE_BOLD] = "\033[1m",
		[FP_STYLE_DIM] = "\033[2m",	   [FP_STYLE_BAD] = "\033[1;31m",
		[FP_STYLE_WARNING] = "\033[1;33m", [FP_STYLE_GOOD] = "\033[32m",
		[FP_STYLE_SOURCE] = "\033[36m",
	};

	if (color)
		g_string_append(out, codes[style]);
}

/* What follows the current directory in path, or NULL if path does not start with it. */
static const char *after_current_directory(const char *path)
{
	static char *directory;

	if (!directory)
		directory = g_get_current_dir();
	return g_str_has_prefix(path, directory) ? path + strlen(directory) : NULL;
}

bool fp_is_current_directory(const char *path)
{
	return g_strcmp0(after_current_directory(path), "") == 0;
}

void fp_append_path(GString *out, const char *path)
{
	const char *rest = after_current_directory(path);

	fp_append_safe(out, rest && *rest == '/' ? rest + 1 : path);
}

/* name with "<...>" for each list of template arguments; NULL if its brackets do not pair up, as
 * in operator<<. */
static char *without_template_arguments(const char *name)
{
	GString *brief = g_string_new(NULL);
	int depth = 0;

	for (; *name && depth >= 0; name++) {
		if (*name == '<' && depth++ == 0)
			g_string_append(brief, "<...");
		else if (*name == '>')
			depth--;
		if (depth == 0)
			g_string_append_c(brief, *name);
	}
	return g_string_free(brief, depth != 0);
}

void fp_append_frame(GString *out, const struct fp_report_frame *frame)
{
	const char *name = frame->function ? frame->function : "???";
	g_autofree char *brief = strlen(name) > LONG_NAME ? without_template_arguments(name) : NULL;

	fp_append_safe(out, brief ? brief : name);
	if (frame->file) {
		g_string_append(out, " at ");
		fp_append_path(out, frame->file);
	}
	if (frame->file && frame->line) {
		g_string_append_printf(out, ":%u", frame->line);
	} else if (frame->module) {
		g_string_append(out, " (");
		fp_append_path(out, frame->user ? frame->module : basename(frame->module));
		g_string_append_printf(out, "+0x%" PRIx64 ")", frame->offset);
	} else if (frame->offset) {
		g_string_append_printf(out, " (0x%" PRIx64 ")", frame->offset);
	}
}

static void append_line(GString *out, const struct fp_report_frame *frame, bool highlighted,
			size_t times, bool color)
{
	bool styled = color && (highlighted || !frame->user);

	fp_append_style(out, highlighted ? FP_STYLE_BOLD : FP_STYLE_DIM, styled);
	g_string_append(out, highlighted ? "  > in " : "    in ");
	fp_append_frame(out, frame);
	if (times > 1)
		g_string_append_printf(out, " (%zu nested calls)", times);
	fp_append_style(out, FP_STYLE_PLAIN, styled);
	g_string_append_c(out, '\n');
	if (!highlighted || !frame->source)
		return;
	g_string_append_printf(out, "    %7u | ", frame->line);
	fp_append_style(out, FP_STYLE_SOURCE, color);
	fp_append_safe(out, frame->source);
	fp_append_style(out, FP_STYLE_PLAIN, color);
	g_string_append_c(out, '\n');
}

/* How many frames from this one on are equal to it. */
static size_t count_repeats(const struct fp_report_frame *frame, const struct fp_report_frame *end)
{
	size_t count = 1;

	while (frame + count < end && fp_frame_equal(frame, frame + count))
		count++;
	return count;
}

/* How many frames from this one on are a library's templates or inline functions in module. */
static size_t count_header_frames(const struct fp_report_frame *frame,
				  const struct fp_report_frame *end, const char *module)
{
	size_t count = 0;

	while (frame + count < end && !frame[count].user && frame[count].module == module)
		count++;
	return count;
}

void fp_append_stack(GString *out, const struct fp_report_stack *stack, bool color)
{
	const struct fp_report_frame *highlighted = fp_stack_user_frame(stack);
	const struct fp_report_frame *end = stack->frames + stack->depth;

	for (const struct fp_report_frame *frame = stack->frames; frame < end;) {
		size_t repeats = count_repeats(frame, end);
		size_t headers =
			highlighted ? count_header_frames(frame, end, highlighted->module) : 0;

		if (headers > MAX_RUN) {
			append_line(out, frame, false, 1, color);
			fp_append_style(out, FP_STYLE_DIM, color);
			g_string_append_printf(out, "    ... %zu more in system headers",
					       headers - 2);
			fp_append_style(out, FP_STYLE_PLAIN, color);
			g_string_append_c(out, '\n');
			frame += headers - 1;
			repeats = 1;
		} else if (repeats <= MAX_RUN) {
			repeats = 1;
		}
		append_line(out, frame, frame == highlighted, repeats, color);
		frame += repeats;
	}
}
