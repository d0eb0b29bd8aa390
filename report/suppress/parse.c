/* parse.c - read Valgrind's and LeakSanitizer's suppression syntax, which one file may mix. */
#include "report/suppress/entry.h"
#include "report/suppress/names.h"
#include "report/text/file.h"

#include <string.h>

#define LEAK_KINDS "match-leak-kinds:"
#define ALL_LEAK_CLASSES ((1U << FP_LEAK_COUNT) - 1)
#define KIND(id) (1U << FP_KIND_##id)
#define BAD_ACCESS (KIND(OVERFLOW) | KIND(UNDERFLOW) | KIND(USE_AFTER_FREE))
/* Twice what Valgrind takes. Matching recurses once for each. */
#define MAX_FRAME_LINES 1000
/* How deep glibc goes inside a call that we check. */
#define LIBC_DEPTH 16
/* As generate.c names an entry: its kind, function and fingerprint. */
#define GENERATED_NAME " in .* \\([0-9a-f]{16}\\)$"
/* How much of a bad line a message repeats. */
#define QUOTED "'%.60s'"

static const struct memcheck_kind {
	const char *glob;
	unsigned kinds;
	guint inner_lines; /* at most; see struct fp_entry */
} memcheck_kinds[] = {
	{ "Leak", KIND(LEAK), 1 },
	{ "Free", KIND(DOUBLE_FREE) | KIND(INVALID_FREE) | KIND(MISMATCHED_FREE), 1 },
	{ "Mempool", KIND(DOUBLE_FREE) | KIND(INVALID_FREE), 0 },
	{ "Overlap", KIND(OVERLAP), 0 },
	/* Any size matches: a guard page does not tell it, and Valgrind splits wide stores. */
	{ "Addr?", BAD_ACCESS | KIND(CRASH), LIBC_DEPTH },
	{ "Addr??", BAD_ACCESS | KIND(CRASH), LIBC_DEPTH },
	{ "Param", BAD_ACCESS | KIND(UNINITIALIZED), LIBC_DEPTH },
	{ "Cond", KIND(UNINITIALIZED), LIBC_DEPTH },
	{ "Value?", KIND(UNINITIALIZED), LIBC_DEPTH },
	{ "Value??", KIND(UNINITIALIZED), LIBC_DEPTH },
	{ "Jump", KIND(CRASH), 0 },
	{ "FishyValue", KIND(BAD_ARGUMENT), 0 },
	{ "ReallocZero", KIND(BAD_ARGUMENT), 0 },
	{ "BadAlign", KIND(BAD_ARGUMENT), 0 },
	{ "BadSize", KIND(BAD_ARGUMENT), 0 },
	{ "UnsafeZeroSize", KIND(BAD_ARGUMENT), 0 },
	{ "SizeMismatch", KIND(SIZE_MISMATCH), 0 },
	{ "AlignMismatch", KIND(SIZE_MISMATCH), 0 },
	{ "User", 0, 0 },
	{ "CoreMem", 0, 0 },
};

struct parser {
	struct fp_suppressions *set;
	const char *path;
	char *rest;	 /* the lines not yet read */
	char *line;	 /* the current one, stripped; NULL at the end */
	unsigned number; /* of that line */
	GError **error;
};

static G_GNUC_PRINTF(2, 3) bool fail(const struct parser *parser, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *cause = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_set_error(parser->error, FP_ERROR, 0, "%s:%u: %s", parser->path, parser->number, cause);
	return false;
}

static const char *keep(const struct parser *parser, const char *text)
{
	return g_string_chunk_insert_const(parser->set->strings, text);
}

/* The rest of the current line after prefix, or NULL if it starts otherwise. */
static char *after(const struct parser *parser, const char *prefix)
{
	if (!g_str_has_prefix(parser->line, prefix))
		return NULL;
	return g_strchug(parser->line + strlen(prefix));
}

/* Moves to the next line that is neither blank nor a comment. */
static bool advance(struct parser *parser)
{
	while (*parser->rest) {
		char *line = parser->rest;
		char *end = line + strcspn(line, "\r\n");

		parser->rest = end + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
		parser->number++;
		*end = '\0';
		/* Files that were joined with cat have these in the middle. */
		line = fp_skip_byte_order_mark(line);
		parser->line = g_strstrip(line);
		if (*line != '\0' && *line != '#')
			return true;
	}
	parser->line = NULL;
	return false;
}

static bool advance_within(struct parser *parser, const struct fp_entry *entry)
{
	if (advance(parser) && strcmp(parser->line, "{") != 0)
		return true;
	return fail(parser, "the entry that starts on line %u has no closing '}'", entry->line);
}

static bool at_close(const struct parser *parser)
{
	return strcmp(parser->line, "}") == 0;
}

static bool at_frame(const struct parser *parser)
{
	return after(parser, "fun:") || after(parser, "obj:") || after(parser, "src:") ||
	       strcmp(parser->line, "...") == 0;
}

static bool parse_leak_classes(struct parser *parser, const char *list, struct fp_entry *entry)
{
	g_auto(GStrv) words = g_strsplit(list, ",", -1);

	if (!*words)
		return fail(parser, LEAK_KINDS " lists nothing");
	entry->leak_classes = 0;
	for (char **word = words; *word; word++) {
		unsigned classes = strcmp(g_strstrip(*word), "all") == 0 ? ALL_LEAK_CLASSES : 0;

		for (unsigned i = 0; i < FP_LEAK_COUNT; i++)
			classes |= strcmp(*word, fp_leak_class_names[i]) == 0 ? 1U << i : 0;
		if (!classes && strcmp(*word, "none") != 0)
			return fail(parser,
				    "unknown leak kind " QUOTED
				    "; use definite, indirect, possible, reachable, all or none",
				    *word);
		entry->leak_classes |= classes;
	}
	return true;
}

static void describe_function(const struct parser *parser, struct fp_pattern *pattern)
{
	pattern->stem = fp_name_stem(parser->set->strings, pattern->glob);
	pattern->demangled = strpbrk(pattern->stem, ":( ") != NULL;

	const char *key = fp_name_key(parser->set->strings, pattern->stem);

	pattern->startup = fp_name_is_startup(key);
	if (strcmp(key, "UnknownInlinedFun") == 0)
		pattern->type = FP_PATTERN_INLINED;
	else if (!pattern->startup && !pattern->demangled && !strpbrk(pattern->stem, "*?"))
		pattern->key = key;
}

static bool parse_frame(struct parser *parser)
{
	struct fp_pattern pattern = { .type = FP_PATTERN_ELLIPSIS };
	char *text = NULL;

	if (!at_frame(parser))
		return fail(parser, "expected fun:, obj:, src:, '...' or '}', not " QUOTED,
			    parser->line);
	if ((text = after(parser, "fun:"))) {
		pattern.type = FP_PATTERN_FUNCTION;
	} else if ((text = after(parser, "obj:"))) {
		pattern.type = FP_PATTERN_MODULE;
		pattern.preload = strstr(text, "vgpreload") != NULL;
	} else if ((text = after(parser, "src:"))) {
		char *colon = strrchr(text, ':');
		guint64 line = 0;

		if (colon) {
			if (!g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT, &line, NULL))
				return fail(parser, QUOTED " is not a line number", colon + 1);
			*colon = '\0';
		}
		pattern.type = FP_PATTERN_SOURCE;
		pattern.preload = strstr(text, "vg_replace_") != NULL;
		pattern.line = (unsigned)line;
	}
	if (text && *text == '\0')
		return fail(parser, QUOTED " names nothing", parser->line);
	if (text)
		pattern.glob = keep(parser, text);
	if (pattern.type == FP_PATTERN_FUNCTION)
		describe_function(parser, &pattern);
	g_array_append_val(parser->set->patterns, pattern);
	return true;
}

static bool parse_frames(struct parser *parser, struct fp_entry *entry)
{
	bool specific = false;

	entry->first_pattern = parser->set->patterns->len;
	for (; !at_close(parser); entry->pattern_count++) {
		if (entry->pattern_count == MAX_FRAME_LINES)
			return fail(parser, "an entry may have at most %d frames", MAX_FRAME_LINES);
		specific |= strcmp(parser->line, "...") != 0;
		if (!parse_frame(parser) || !advance_within(parser, entry))
			return false;
	}
	entry->inner_lines = MIN(entry->inner_lines, entry->pattern_count - 1);
	return specific || fail(parser, "the entry needs a fun:, obj: or src: line");
}

/* Takes "use-after-free" and, as Valgrind would spell it, "UseAfterFree". */
static bool spells(const char *word, const char *name)
{
	for (; *name; name++) {
		if (g_ascii_tolower(*word) == *name)
			word++;
		else if (*name != '-')
			return false;
	}
	return *word == '\0';
}

static bool lists_tool(const char *tools, const char *wanted)
{
	g_auto(GStrv) names = g_strsplit(tools, ",", -1);

	for (char **name = names; *name; name++) {
		if (g_ascii_strcasecmp(g_strstrip(*name), wanted) == 0)
			return true;
	}
	return false;
}

static bool find_kinds(const char *tools, const char *kind, struct fp_entry *entry)
{
	for (size_t i = 0; i < G_N_ELEMENTS(memcheck_kinds); i++) {
		if (fp_glob(memcheck_kinds[i].glob, kind)) {
			entry->kinds = memcheck_kinds[i].kinds;
			entry->inner_lines = memcheck_kinds[i].inner_lines;
			return true;
		}
	}
	for (unsigned i = 0; i < FP_KIND_COUNT; i++) {
		if (spells(kind, fp_kind_names[i]) && lists_tool(tools, FP_SUPPRESS_TOOL)) {
			entry->kinds = 1U << i;
			return true;
		}
	}
	return false;
}

/* The line that some kinds have before their frames. */
static bool parse_detail(struct parser *parser, const char *kind, struct fp_entry *entry)
{
	const char *classes = after(parser, LEAK_KINDS);
	bool is_param = strcmp(kind, "Param") == 0;

	if (classes && entry->kinds == KIND(LEAK))
		return parse_leak_classes(parser, classes, entry) && advance_within(parser, entry);
	if (!is_param && strcmp(kind, "FishyValue") != 0)
		return true;
	if (at_frame(parser) || at_close(parser))
		return fail(parser, "%s needs a line such as 'write(buf)' before the frames", kind);
	if (is_param) {
		parser->line[strcspn(parser->line, "(")] = '\0';
		entry->system_call = keep(parser, parser->line);
	}
	return advance_within(parser, entry);
}

static bool skip_entry(struct parser *parser, const struct fp_entry *entry)
{
	while (advance_within(parser, entry)) {
		if (at_close(parser))
			return true;
	}
	return false;
}

/* Entries that were written when loads and stores were not checked must excuse the same bugs now.
 * One of Valgrind's that starts with a wildcard is about the access, and could otherwise match the
 * stack of any block that a library has allocated. */
static void find_reach(const struct parser *parser, const char *tools, struct fp_entry *entry)
{
	const struct fp_pattern *first =
		&g_array_index(parser->set->patterns, struct fp_pattern, entry->first_pattern);
	bool ours = !lists_tool(tools, "Memcheck");

	entry->names_block =
		ours || (first->type == FP_PATTERN_FUNCTION && strcmp(first->glob, "*") != 0);
	entry->covers_block =
		ours && g_regex_match_simple(GENERATED_NAME, entry->name, G_REGEX_RAW, 0);
}

static bool parse_valgrind_entry(struct parser *parser, struct fp_entry *entry)
{
	if (!advance_within(parser, entry))
		return false;
	if (at_close(parser))
		return fail(parser, "the entry is empty");
	entry->name = keep(parser, parser->line);
	if (!advance_within(parser, entry))
		return false;

	char *tools = parser->line;
	char *kind = strchr(tools, ':');

	if (!kind || at_frame(parser) || after(parser, LEAK_KINDS))
		return fail(parser,
			    "expected the entry's name, then a line such as 'Memcheck:Leak', "
			    "not " QUOTED,
			    parser->line);
	*kind = '\0';
	kind = g_strchug(kind + 1);
	if (!lists_tool(tools, "Memcheck") && !lists_tool(tools, FP_SUPPRESS_TOOL))
		return skip_entry(parser, entry);
	if (!find_kinds(tools, kind, entry))
		return fail(parser, "unknown kind " QUOTED " for %.60s", kind, tools);
	if (!advance_within(parser, entry) || !parse_detail(parser, kind, entry) ||
	    !parse_frames(parser, entry))
		return false;
	find_reach(parser, tools, entry);
	g_array_append_val(parser->set->entries, *entry);
	return true;
}

/* LeakSanitizer's patterns match anywhere in a name, unless ^ or $ ties them to an end. */
static bool parse_sanitizer_entry(struct parser *parser, struct fp_entry *entry)
{
	const char *text = after(parser, "leak:");

	if (!text)
		return fail(parser, "expected '{' or 'leak:PATTERN', not " QUOTED, parser->line);

	bool at_start = text[0] == '^';
	bool at_end = g_str_has_suffix(text, "$");
	int length = (int)strlen(text) - at_start - at_end;

	if (length == 0)
		return fail(parser, "'leak:' names nothing");

	g_autofree char *glob = g_strdup_printf("%s%.*s%s", at_start ? "" : "*", length,
						text + at_start, at_end ? "" : "*");

	entry->name = keep(parser, parser->line);
	entry->kinds = KIND(LEAK);
	entry->anywhere = keep(parser, glob);
	g_array_append_val(parser->set->entries, *entry);
	return true;
}

bool fp_suppressions_parse(struct fp_suppressions *set, const char *path, const char *text,
			   size_t size, GError **error)
{
	g_autofree char *lines = g_strndup(text, size);
	struct parser parser = { .set = set, .path = path, .rest = lines, .error = error };

	if (strlen(lines) < size) {
		parser.number = 1;
		for (const char *at = lines; *at; at++)
			parser.number += *at == '\n';
		return fail(&parser, "a NUL byte; the file must be text in UTF-8");
	}
	while (advance(&parser)) {
		struct fp_entry entry = { .file = keep(&parser, path),
					  .line = parser.number,
					  .leak_classes = ALL_LEAK_CLASSES };
		bool valgrind = strcmp(parser.line, "{") == 0;

		if (!(valgrind ? parse_valgrind_entry : parse_sanitizer_entry)(&parser, &entry))
			return false;
	}
	return true;
}
