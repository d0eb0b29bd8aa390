#include "report/baseline/path.h"

#include "lib/base/base.h"

#include <string.h>

#define NAMELESS "?"

enum { FILE_DIGITS = 4, TEXT_DIGITS = 6, DIGIT_BITS = 4 };

/* Spacing does not count. Never 0, but for NULL. */
static uint32_t hash_text(const char *text, unsigned digits)
{
	uint64_t hash = 1;

	if (!text)
		return 0;
	for (; *text; text++)
		if (!g_ascii_isspace(*text))
			hash = fp_hash_mix(hash, (unsigned char)*text);
	return (uint32_t)(1 + hash % ((1U << digits * DIGIT_BITS) - 1));
}

/* An inlined C++ function is often known only by its qualified name, and otherwise by its whole
 * signature. Both give the last word outside brackets. */
static const char *bare_name(const char *function)
{
	g_autoptr(GString) name = g_string_new(NULL);
	bool ended = false;
	int depth = 0;

	if (!function)
		return g_intern_static_string(NAMELESS);
	/* Their brackets need not pair up. */
	if (g_str_has_prefix(function, "operator ") || strstr(function, "operator<") ||
	    strstr(function, "operator>") || strstr(function, "operator->"))
		return g_intern_static_string("operator");
	for (const char *next = function; *next; next++) {
		depth += strchr("(<[{", *next) != NULL;
		/* After the parameters come only qualifiers, unless a local name follows. */
		ended |= depth == 1 && *next == '(';
		if (depth == 0 && (*next == ':' || (*next == ' ' && !ended))) {
			g_string_truncate(name, 0);
			ended = false;
		} else if (depth == 0 && !ended) {
			g_string_append_c(name,
					  g_ascii_isgraph(*next) && *next != '#' ? *next : '_');
		}
		depth -= depth && strchr(")>]}", *next);
	}
	return g_intern_string(name->len ? name->str : NAMELESS);
}

GArray *fp_path_new(const struct fp_report_stack *stack)
{
	if (!stack)
		return NULL;

	GArray *path = g_array_new(false, false, sizeof(struct fp_step));
	const struct fp_report_frame *own = fp_stack_user_frame(stack);

	for (size_t i = 0; i < stack->depth; i++) {
		const struct fp_report_frame *frame = &stack->frames[i];
		/* The user may rename a binary, but the system's keep their names. */
		const char *file = own ? frame->file : frame->module;

		if (own ? !frame->user : frame->entry || frame->inlined)
			continue;
		/* Callers without debug information, as in a test framework that was linked in
		 * statically, would make the whole path count as known by name only. */
		if (own && own->file && frame > own && !frame->file)
			continue;

		struct fp_step step = { bare_name(frame->function),
					hash_text(file ? basename(file) : NULL, FILE_DIGITS),
					hash_text(frame->source, TEXT_DIGITS) };

		g_array_append_val(path, step);
	}
	return path;
}

char *fp_path_format(const GArray *path)
{
	GString *text = g_string_new(NULL);

	for (guint i = 0; i < path->len; i++) {
		const struct fp_step *step = &g_array_index(path, struct fp_step, i);

		g_string_append_printf(text, "%s%s#%0*x%0*x", i ? " " : "", step->name, FILE_DIGITS,
				       step->file, TEXT_DIGITS, step->text);
	}
	return g_string_free(text, false);
}

GArray *fp_path_parse(const char *text)
{
	g_autoptr(GArray) path = g_array_new(false, false, sizeof(struct fp_step));
	g_autofree char *copy = g_strdup(text);

	for (char *rest = *copy ? copy : NULL, *digits; (digits = strsep(&rest, " "));) {
		const char *name = strsep(&digits, "#");
		guint64 hashes;

		if (!*name || !digits || strlen(digits) != FILE_DIGITS + TEXT_DIGITS ||
		    !g_ascii_string_to_unsigned(digits, 16, 0, G_MAXUINT64, &hashes, NULL))
			return NULL;

		struct fp_step step = { g_intern_string(name),
					(uint32_t)(hashes >> TEXT_DIGITS * DIGIT_BITS),
					hashes & ((1U << TEXT_DIGITS * DIGIT_BITS) - 1) };

		g_array_append_val(path, step);
	}
	return g_steal_pointer(&path);
}

bool fp_steps_agree(const struct fp_step *a, const struct fp_step *b)
{
	return a->name == b->name && (!a->file || !b->file || a->file == b->file) &&
	       (!a->text || !b->text || a->text == b->text);
}

/* Is part what is left of whole, once some frames are gone? */
static unsigned find_in(const GArray *part, const GArray *whole)
{
	const struct fp_step *wanted = (void *)part->data, *step = (void *)whole->data;
	unsigned likeness = 0;
	bool last_found = false;
	guint found = 0;

	for (guint i = 0; i < whole->len; i++, step++) {
		last_found = found < part->len && fp_steps_agree(&wanted[found], step);
		/* Nameless frames agree with each other, so only their number says anything. */
		if (!last_found && *step->name == *NAMELESS)
			return FP_UNLIKE;
		if (!last_found)
			likeness |= FP_LIKE_SHORTENED;
		else if (!wanted[found++].text || !step->text)
			likeness |= FP_LIKE_BY_NAME;
	}
	if (found == part->len)
		return likeness;
	/* Both were cut off at --frames, and part reaches further because it lacks some. */
	return last_found && found > 1 && strcmp(step[-1].name, "main") != 0 &&
			       *step[-1].name != *NAMELESS
		       ? likeness | FP_LIKE_SHORTENED
		       : FP_UNLIKE;
}

unsigned fp_paths_compare(const GArray *a, const GArray *b)
{
	unsigned one_way = find_in(a, b), other_way = find_in(b, a);

	return MIN(one_way, other_way);
}
