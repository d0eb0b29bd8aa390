#include "report/format/frames.h"

#include "report/text/safe.h"

#include <inttypes.h>
#include <string.h>

/* A longer name loses its template arguments. */
#define LONG_NAME 100
#define STRING_IN_FULL \
	"std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
/* A longer run of equal frames, or of frames that are not the user's, is abridged. */
#define MAX_RUN 3
/* The most functions in a recursion that is still recognised. */
#define MAX_PERIOD 12
/* How much is shown of the top of a stack that has none of the user's code. */
#define SYSTEM_FRAMES_SHOWN 10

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
	g_autoptr(GString) name = g_string_new(frame->function ? frame->function : "???");

	g_string_replace(name, STRING_IN_FULL, "std::string", 0);

	g_autofree char *brief =
		name->len > LONG_NAME ? without_template_arguments(name->str) : NULL;

	fp_append_safe(out, brief ? brief : name->str);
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

static G_GNUC_PRINTF(3, 4) void append_omission(GString *out, bool color, const char *format, ...)
{
	va_list arguments;

	fp_append_style(out, FP_STYLE_DIM, color);
	g_string_append(out, "    ... ");
	va_start(arguments, format);
	g_string_append_vprintf(out, format, arguments);
	va_end(arguments);
	fp_append_style(out, FP_STYLE_PLAIN, color);
	g_string_append_c(out, '\n');
}

/* A stack, while it is being written. */
struct listing {
	GString *out;
	const struct fp_report_frame *next, *end, *highlighted;
	bool color;
};

static void append_next(struct listing *list, size_t times)
{
	append_line(list->out, list->next, list->next == list->highlighted, times, list->color);
	list->next += times;
}

/* How often the next period frames occur in a row. */
static size_t count_rounds(const struct listing *list, size_t period)
{
	size_t length = period;

	while (list->next + length < list->end &&
	       fp_frame_equal(list->next + length, list->next + length - period))
		length++;
	return length / period;
}

static bool abridge_recursion(struct listing *list)
{
	for (size_t period = 1; period <= MAX_PERIOD && list->next + period < list->end; period++) {
		size_t rounds = count_rounds(list, period);

		if (rounds <= (period == 1 ? MAX_RUN : 2))
			continue;
		if (period == 1) {
			append_next(list, rounds);
			return true;
		}
		for (size_t i = 0; i < period; i++)
			append_next(list, 1);
		append_omission(list->out, list->color, "the last %zu frames %zu more times",
				period, rounds - 1);
		list->next += (rounds - 1) * period;
		return true;
	}
	return false;
}

/* An interpreter outside the system's directories, or a static library, counts as the user's. But
 * unlike the user's own code it has no lines, or its sources are not at hand. */
static bool is_foreign(const struct listing *list, const struct fp_report_frame *frame)
{
	const struct fp_report_frame *own = list->highlighted;

	return !frame->user || (own && own->file && !frame->file) ||
	       (own && own->source && !frame->source && frame->module != own->module);
}

/* Where the frames from first up to last lie, for g_free(). */
static char *name_run(const struct listing *list, const struct fp_report_frame *first,
		      const struct fp_report_frame *last)
{
	for (const struct fp_report_frame *frame = first; frame < last; frame++)
		if (!frame->module || frame->module != first->module)
			return g_strdup("libraries");
	if (list->highlighted && first->module == list->highlighted->module)
		return g_strdup(first->user ? "code without debug information" : "system headers");
	return fp_safe(basename(first->module));
}

/* The ends of a run are kept: they show what the user's code called, and what called it. */
static bool abridge_foreign(struct listing *list)
{
	size_t shown = list->highlighted ? 1 : SYSTEM_FRAMES_SHOWN, length = 0;

	while (list->next + length < list->end && is_foreign(list, list->next + length))
		length++;
	if (list->next->entry || length < shown + MAX_RUN)
		return false;

	const struct fp_report_frame *last = list->next + length - 1;
	g_autofree char *place = name_run(list, list->next + shown, last);

	while (shown--)
		append_next(list, 1);
	append_omission(list->out, list->color, "%td more in %s", last - list->next, place);
	list->next = last;
	return true;
}

/* How many of the outermost frames of stack, after highlighted, are also those of earlier. */
static size_t count_shared_callers(const struct fp_report_stack *stack,
				   const struct fp_report_frame *highlighted,
				   const struct fp_report_stack *earlier)
{
	size_t most = stack->depth - 1 - (highlighted ? (size_t)(highlighted - stack->frames) : 0);
	size_t count = 0;

	while (earlier && count < MIN(most, earlier->depth) &&
	       fp_frame_equal(&stack->frames[stack->depth - 1 - count],
			      &earlier->frames[earlier->depth - 1 - count]))
		count++;
	return count > MAX_RUN ? count : 0;
}

void fp_append_stack(GString *out, const struct fp_report_stack *stack,
		     const struct fp_report_frame *highlighted,
		     const struct fp_report_stack *earlier, bool color)
{
	size_t shared = count_shared_callers(stack, highlighted, earlier);
	struct listing list = { out, stack->frames, stack->frames + stack->depth - shared,
				highlighted, color };

	while (list.next < list.end)
		if (!abridge_foreign(&list) && !abridge_recursion(&list))
			append_next(&list, 1);
	if (shared)
		append_omission(out, color, "the same %zu callers as above", shared);
}
