/* translate.c - turn Valgrind's options into fencepost's. */
#include "report/valgrind/translate.h"

#include "report/valgrind/inert.h"
#include "report/valgrind/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define STRING_CHUNK 256
#define TOOL_PREFIX "--memcheck:"

/* Options that differ from fencepost's only in name. */
static const struct {
	const char *valgrind, *fencepost;
} renamed[] = {
	{ "--errors-for-leak-kinds=", "--leaks=" },
	{ "--show-leak-kinds=", "--show-leaks=" },
	{ "--undef-value-errors=", "--unset=" },
	{ "--freelist-vol=", "--quarantine=" },
};

static G_GNUC_PRINTF(3, 4) bool apply(struct fp_translation *translation, GError **error,
				      const char *format, ...)
{
	struct fp_option_error cause;
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *word = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	const char *words[] = { g_string_chunk_insert(translation->strings, word), NULL };

	if (fp_options_apply(&translation->options, words, &cause))
		return true;
	g_set_error_literal(error, FP_ERROR, 0, cause.text);
	return false;
}

/* Returns the index of value among the NULL-ended choices, or -1 with an error. */
static int choose(const char *value, const char *const *choices, GError **error)
{
	for (int i = 0; choices[i]; i++) {
		if (strcmp(value, choices[i]) == 0)
			return i;
	}

	g_autofree char *list = g_strjoinv(", ", (char **)choices);

	g_set_error(error, FP_ERROR, 0, "the value must be one of %s", list);
	return -1;
}

static bool parse_switch(const char *value, bool *on, GError **error)
{
	int choice = choose(value, (const char *const[]){ "no", "yes", NULL }, error);

	*on = choice > 0;
	return choice >= 0;
}

/* Expands what only Valgrind knows in a file name, %q{VARIABLE} and %n. NULL on error. */
static const char *expand(struct fp_translation *translation, const char *name, GError **error)
{
	g_autoptr(GString) path = g_string_new(NULL);

	while (*name) {
		const char *end = g_str_has_prefix(name, "%q{") ? strchr(name, '}') : NULL;

		if (end) {
			name += strlen("%q{");

			g_autofree char *variable = g_strndup(name, (size_t)(end - name));
			const char *value = g_getenv(variable);

			if (!value) {
				g_set_error(error, FP_ERROR, 0, "%s is not set", variable);
				return NULL;
			}
			for (; *value; value++)
				g_string_append_len(path, *value == '%' ? "%%" : value,
						    1 + (*value == '%'));
			name = end + 1;
		} else {
			gssize length = name[0] == '%' && name[1] ? 2 : 1;

			if (g_str_has_prefix(name, "%n"))
				g_string_append_c(path, '1');
			else
				g_string_append_len(path, name, length);
			name += length;
		}
	}
	return g_string_chunk_insert(translation->strings, path->str);
}

/* The file name for a descriptor. */
static const char *name_descriptor(struct fp_translation *translation, int fd)
{
	g_autofree char *path = g_strdup_printf("/dev/fd/%d", fd);

	return fd == STDOUT_FILENO ? "-" : g_string_chunk_insert(translation->strings, path);
}

/* NULL on error. */
static const char *descriptor(struct fp_translation *translation, const char *value, GError **error)
{
	guint64 number = 0;

	if (!g_ascii_string_to_unsigned(value, 10, 0, G_MAXINT, &number, error))
		return NULL;
	if (fcntl((int)number, F_GETFD) >= 0)
		return name_descriptor(translation, (int)number);
	g_set_error_literal(error, FP_ERROR, 0, g_strerror(errno));
	return NULL;
}

/* Likewise for a connection, which is made at once: its listener is waiting for it. */
static const char *connection(struct fp_translation *translation, const char *value, GError **error)
{
	int fd = fp_valgrind_connect(value, error);

	return fd < 0 ? NULL : name_descriptor(translation, fd);
}

typedef bool handler(struct fp_translation *translation, const char *value, GError **error);

static bool tool(G_GNUC_UNUSED struct fp_translation *translation, const char *value,
		 GError **error)
{
	if (strcmp(value, "memcheck") == 0)
		return true;
	g_set_error(error, FP_ERROR, 0, "fencepost stands in for memcheck only");
	return false;
}

static bool leak_check(struct fp_translation *translation, const char *value, GError **error)
{
	static const char *const choices[] = { "yes", "full", "summary", "no", NULL };

	translation->leaks_off = strcmp(value, "summary") == 0 || strcmp(value, "no") == 0;
	return choose(value, choices, error) >= 0;
}

static bool show_classes(struct fp_translation *translation, const char *value, unsigned added,
			 unsigned removed, GError **error)
{
	g_autoptr(GString) list = g_string_new(NULL);
	unsigned shown = translation->options.also_shown;
	bool on = false;

	if (!parse_switch(value, &on, error))
		return false;
	shown = on ? shown | added : shown & ~removed;
	for (unsigned i = 0; i < FP_LEAK_COUNT; i++) {
		if (shown & 1U << i)
			g_string_append_printf(list, ",%s", fp_leak_class_names[i]);
	}
	return apply(translation, error, "--show-leaks=%s", shown ? list->str + 1 : "none");
}

static bool show_reachable(struct fp_translation *translation, const char *value, GError **error)
{
	return show_classes(translation, value, ~0U, 1U << FP_LEAK_REACHABLE, error);
}

static bool show_possible(struct fp_translation *translation, const char *value, GError **error)
{
	unsigned possible = 1U << FP_LEAK_POSSIBLE;

	return show_classes(translation, value, possible, possible, error);
}

static bool num_callers(struct fp_translation *translation, const char *value, GError **error)
{
	guint64 number = 0;

	return g_ascii_string_to_unsigned(value, 10, 1, G_MAXINT, &number, error) &&
	       apply(translation, error, "--frames=%d", (int)MIN(number, FP_MAX_FRAMES));
}

/* Valgrind takes any number, of which a process can return the lowest byte. */
static bool error_exitcode(struct fp_translation *translation, const char *value, GError **error)
{
	gint64 number = 0;

	return g_ascii_string_to_signed(value, 10, G_MININT, G_MAXINT, &number, error) &&
	       apply(translation, error, "--error-exitcode=%d", (uint8_t)number);
}

static bool malloc_fill(struct fp_translation *translation, const char *value, GError **error)
{
	return apply(translation, error, "--fill=%s%s", strpbrk(value, "xX") ? "" : "0x", value);
}

static bool first_error(struct fp_translation *translation, const char *value, GError **error)
{
	return parse_switch(value, &translation->options.halt_on_error, error);
}

static bool error_list(struct fp_translation *translation, const char *value, GError **error)
{
	int choice = choose(value, (const char *const[]){ "no", "yes", "all", NULL }, error);

	translation->style.list_used = choice > 0;
	return choice >= 0;
}

static bool skip_children(struct fp_translation *translation, const char *value, GError **error)
{
	g_auto(GStrv) globs = g_strsplit(value, ",", -1);

	for (char **glob = globs; *glob; glob++) {
		if (**glob && !apply(translation, error, "--skip=%s", *glob))
			return false;
	}
	return true;
}

static bool log_file(struct fp_translation *translation, const char *value, GError **error)
{
	const char *path = expand(translation, value, error);

	return path && apply(translation, error, "--log-file=%s", path);
}

static bool log_fd(struct fp_translation *translation, const char *value, GError **error)
{
	bool standard_error = strcmp(value, G_STRINGIFY(STDERR_FILENO)) == 0;

	translation->options.log_file =
		standard_error ? NULL : descriptor(translation, value, error);
	return standard_error || translation->options.log_file;
}

static bool xml_file(struct fp_translation *translation, const char *value, GError **error)
{
	translation->xml_file = expand(translation, value, error);
	return translation->xml_file != NULL;
}

static bool xml_fd(struct fp_translation *translation, const char *value, GError **error)
{
	translation->xml_file = descriptor(translation, value, error);
	return translation->xml_file != NULL;
}

static bool log_socket(struct fp_translation *translation, const char *value, GError **error)
{
	translation->options.log_file = connection(translation, value, error);
	return translation->options.log_file != NULL;
}

static bool xml_socket(struct fp_translation *translation, const char *value, GError **error)
{
	translation->xml_file = connection(translation, value, error);
	return translation->xml_file != NULL;
}

/* This and the next are fencepost's options too, where their value is a file. */
static bool xml(struct fp_translation *translation, const char *value, GError **error)
{
	return parse_switch(value, &translation->xml, NULL) ||
	       apply(translation, error, "--xml=%s", value);
}

static bool gen_suppressions(struct fp_translation *translation, const char *value, GError **error)
{
	int choice = choose(value, (const char *const[]){ "no", "yes", "all", NULL }, NULL);

	translation->options.inline_suppressions = choice > 0;
	return choice >= 0 || apply(translation, error, "--gen-suppressions=%s", value);
}

static const struct {
	const char *prefix;
	handler *handle;
} handled[] = {
	{ "--tool=", tool },
	{ "--leak-check=", leak_check },
	{ "--show-reachable=", show_reachable },
	{ "--show-possibly-lost=", show_possible },
	{ "--num-callers=", num_callers },
	{ "--malloc-fill=", malloc_fill },
	{ "--exit-on-first-error=", first_error },
	{ "--show-error-list=", error_list },
	{ "--trace-children-skip=", skip_children },
	{ "--log-file=", log_file },
	{ "--log-fd=", log_fd },
	{ "--xml-file=", xml_file },
	{ "--xml-fd=", xml_fd },
	{ "--log-socket=", log_socket },
	{ "--xml-socket=", xml_socket },
	{ "--error-exitcode=", error_exitcode },
	{ "--xml=", xml },
	{ "--gen-suppressions=", gen_suppressions },
};

static bool take_flag(struct fp_translation *translation, const char *word)
{
	if (strcmp(word, "-q") == 0 || strcmp(word, "--quiet") == 0)
		translation->style.quiet = true;
	else if (strcmp(word, "-v") == 0 || strcmp(word, "--verbose") == 0)
		translation->style.quiet = false;
	else if (strcmp(word, "-s") == 0)
		translation->style.list_used = true;
	else if (strcmp(word, "-h") == 0 || g_str_has_prefix(word, "--help"))
		translation->action = FP_VALGRIND_HELP;
	else if (strcmp(word, "--version") == 0)
		translation->action = FP_VALGRIND_VERSION;
	else
		return false;
	return true;
}

static bool translate(struct fp_translation *translation, const char *word, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(handled); i++) {
		if (g_str_has_prefix(word, handled[i].prefix))
			return handled[i].handle(translation, word + strlen(handled[i].prefix),
						 error);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++) {
		if (g_str_has_prefix(word, renamed[i].valgrind))
			return apply(translation, error, "%s%s", renamed[i].fencepost,
				     word + strlen(renamed[i].valgrind));
	}

	enum fp_inert inert = fp_valgrind_inert(word);

	if (take_flag(translation, word) || inert == FP_INERT_HARMLESS)
		return true;
	if (inert == FP_INERT_UNKNOWN)
		return apply(translation, error, "%s", word);

	char *kept = g_string_chunk_insert_const(translation->strings, word);

	if (!g_ptr_array_find(translation->ignored, kept, NULL))
		g_ptr_array_add(translation->ignored, kept);
	return true;
}

bool fp_translation_add(struct fp_translation *translation, const char *word, GError **error)
{
	g_autofree char *plain = g_str_has_prefix(word, TOOL_PREFIX)
					 ? g_strconcat("--", word + strlen(TOOL_PREFIX), NULL)
					 : g_strdup(word);
	size_t name_length = strcspn(plain, ":=");

	/* As "--helgrind:history-level=none": meant for another tool. */
	if (plain[name_length] == ':' || translate(translation, plain, error))
		return true;
	g_prefix_error(error, "%s: ", word);
	return false;
}

bool fp_translation_finish(struct fp_translation *translation, GError **error)
{
	if (translation->ignored->len > 0) {
		g_ptr_array_add(translation->ignored, NULL);

		g_autofree char *words = g_strjoinv(" ", (char **)translation->ignored->pdata);

		translation->style.ignored = g_string_chunk_insert(translation->strings, words);
	}
	translation->style.quiet |= translation->options.quiet;
	translation->options.as_valgrind = true;
	/* As in Valgrind, whose XML has no summary of leaks. Qt Creator relies on it. */
	translation->leaks_off &= !translation->xml;
	if (translation->leaks_off && !(apply(translation, error, "--leaks=none") &&
					apply(translation, error, "--show-leaks=none")))
		return false;
	if (translation->xml && !translation->xml_file) {
		g_set_error(error, FP_ERROR, 0,
			    "--xml=yes needs --xml-file, --xml-fd or --xml-socket");
		return false;
	}

	const char *log = translation->options.log_file;

	/* Text in the same stream would spoil the document. */
	if (translation->xml &&
	    strcmp(translation->xml_file,
		   log ? log : name_descriptor(translation, STDERR_FILENO)) == 0)
		translation->options.log_file = "/dev/null";
	return !translation->xml || apply(translation, error, "--xml=%s", translation->xml_file);
}

void fp_translation_init(struct fp_translation *translation, const struct fp_options *options)
{
	*translation = (struct fp_translation){ .options = *options,
						.strings = g_string_chunk_new(STRING_CHUNK),
						.ignored = g_ptr_array_new() };
}

void fp_translation_clear(struct fp_translation *translation)
{
	g_string_chunk_free(translation->strings);
	g_ptr_array_unref(translation->ignored);
}
