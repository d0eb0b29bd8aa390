/* The reader and the matcher of suppressions, on stacks made by hand. */
#include "report/suppress/suppress.h"
#include "report/suppress/entry.h"
#include "report/suppress/names.h"
#include "tests/support/harness.h"

#include <fnmatch.h>
#include <string.h>

#define LEAK(lines) "{\nname\nMemcheck:Leak\n" lines "\n}\n"
#define ENTRY(kind, lines) "{\nname\n" kind "\n" lines "\n}\n"

/* Frames are parted by ';', and each is SYMBOL or SYMBOL=DEMANGLED after a mark: '!' for the entry
 * point, '+' for an inlined function, '~' for one in libc, '@' for one in an oddly named module.
 * "?" has no name. */
static const struct fp_report_stack *make_stack(struct fp_report *report, const char *text)
{
	g_auto(GStrv) words = g_strsplit(text, ";", -1);
	struct fp_report_frame *frames =
		keep_for_case(g_new0(struct fp_report_frame, g_strv_length(words)), g_free);

	for (size_t i = 0; words[i]; i++) {
		struct fp_report_frame *frame = &frames[i];
		const char *module = strchr(words[i], '~') ? "/x/libc.so.6" : "/x/app";
		g_auto(GStrv) names = g_strsplit(words[i] + strspn(words[i], "!+~@"), "=", 2);

		frame->entry = words[i][0] == '!';
		frame->inlined = words[i][0] == '+';
		frame->module =
			fp_report_string(report, words[i][0] == '@' ? "/x/vgpreload_app" : module);
		if (strcmp(names[0], "?") == 0)
			continue;
		frame->symbol = fp_report_string(report, names[0]);
		frame->function = fp_report_string(report, names[1] ? names[1] : names[0]);
		frame->file = fp_report_string(report, "/x/src/app.c");
		frame->line = (unsigned)i + 10;
	}
	return fp_report_stack(report, frames, g_strv_length(words));
}

static struct fp_report *make_report(enum fp_kind kind, const char *stack)
{
	struct fp_report *report = keep_for_case(fp_report_new(), (GDestroyNotify)fp_report_free);
	struct fp_report_finding finding = { .kind = kind, .detected = FP_DETECTED_CALL };

	finding.stacks[kind == FP_KIND_LEAK ? FP_ROLE_ALLOC : FP_ROLE_ERROR] =
		make_stack(report, stack);
	fp_report_add_finding(report, &finding, NULL);
	return report;
}

static struct fp_suppressions *new_set(void)
{
	return keep_for_case(fp_suppressions_new(), (GDestroyNotify)fp_suppressions_free);
}

/* The name of the entry that matches the report's finding, or NULL. */
static const char *apply(const char *text, struct fp_report *report)
{
	struct fp_suppressions *set = new_set();
	GError *error = NULL;

	if (!fp_suppressions_parse(set, "file", text, strlen(text), &error))
		fail_msg("%s", error->message);
	fp_suppressions_apply(set, report);
	return ((struct fp_report_finding *)report->findings->pdata[0])->suppression;
}

static const struct match_case {
	const char *name, *text;
	enum fp_kind kind;
	const char *matching, *other; /* stacks */
} matches[] = {
	{ "prefix", LEAK("fun:malloc\nfun:f"), FP_KIND_LEAK, "!malloc;f;main", "!malloc;g;f" },
	{ "anchored", LEAK("fun:f"), FP_KIND_LEAK, "f;main", "!malloc;f" },
	{ "too long", LEAK("fun:malloc\nfun:*"), FP_KIND_LEAK, "!malloc;f", "!malloc" },
	{ "ellipsis", LEAK("...\nfun:f\n...\nfun:main"), FP_KIND_LEAK, "!malloc;f;main",
	  "!malloc;main;f" },
	{ "glob", LEAK("fun:*alloc\nfun:f?o*"), FP_KIND_LEAK, "!calloc;food", "!calloc;fo" },
	{ "unnamed", LEAK("fun:malloc\nfun:???"), FP_KIND_LEAK, "!malloc;?", "!malloc;main" },
	{ "module", LEAK("...\nobj:*/libc.so*"), FP_KIND_LEAK, "!malloc;~?", "!~malloc;f" },
	{ "source", LEAK("...\nsrc:app.c:12"), FP_KIND_LEAK, "!malloc;f;g", "!malloc;f" },
	{ "preload", LEAK("obj:*/vgpreload_memcheck-amd64-linux.so\nfun:f"), FP_KIND_LEAK,
	  "!malloc;f", "g;f" },
	{ "a module like the preload", LEAK("fun:malloc\nobj:*/vgpreload_app"), FP_KIND_LEAK,
	  "!malloc;@?", "!malloc;?" },
	{ "realloc of NULL", LEAK("fun:malloc\nfun:f"), FP_KIND_LEAK, "!realloc;f", "!calloc;f" },
	{ "inside the entry point", LEAK("fun:memalign\nfun:posix_memalign\nfun:f"), FP_KIND_LEAK,
	  "!posix_memalign;f", "!malloc;f" },
	{ "wrapped caller", LEAK("fun:malloc\nfun:__vasprintf_internal\nfun:asprintf\nfun:f"),
	  FP_KIND_LEAK, "!malloc;~__vasprintf_internal;f", "!malloc;~__vasprintf_internal;g;f" },
	{ "versioned", LEAK("...\nfun:dlopen@@GLIBC_2.2.5"), FP_KIND_LEAK,
	  "!malloc;~dlopen@@GLIBC_2.34", "!malloc;~dlsym" },
	{ "any version", LEAK("...\nfun:*@GLIBC*"), FP_KIND_LEAK, "!malloc;~dlopen@GLIBC_2.1",
	  "!malloc;f" },
	{ "libc alias", LEAK("fun:malloc\nfun:strdup"), FP_KIND_LEAK, "!malloc;~__GI___strdup",
	  "!malloc;__strdup" },
	{ "clone", LEAK("fun:malloc\nfun:f.part.0"), FP_KIND_LEAK, "!malloc;f.constprop.3",
	  "!malloc;f.g" },
	{ "below main", LEAK("fun:malloc\nobj:*/app\nfun:(below main)"), FP_KIND_LEAK, "!malloc;?",
	  "!malloc;?;?" },
	{ "thread", LEAK("fun:malloc\nfun:f\nfun:start_thread\nfun:clone"), FP_KIND_LEAK,
	  "!malloc;f;~start_thread;~__clone3", "!malloc;f;main" },
	{ "inlined counts", LEAK("fun:malloc\nfun:f"), FP_KIND_LEAK, "!malloc;+~g;f",
	  "!malloc;+g;f" },
	{ "inlined template", LEAK("fun:_Znwm\nfun:make<long unsigned int>"), FP_KIND_LEAK,
	  "!_Znwm;+make<unsigned long>", "!_Znwm;+maker<int>" },
	{ "unknown inlined", LEAK("fun:malloc\nfun:UnknownInlinedFun"), FP_KIND_LEAK, "!malloc;+f",
	  "!malloc;f" },
	{ "mangled", LEAK("...\nfun:*new*"), FP_KIND_LEAK, "!_Znwm;renew", "!_Znwm=operator new" },
	{ "demangled", LEAK("...\nfun:a::b*"), FP_KIND_LEAK, "!_Znwm;_ZN1a1bEv=a::b()",
	  "!_Znwm;b" },
	{ "class", LEAK("match-leak-kinds: possible, definite\nfun:malloc"), FP_KIND_LEAK,
	  "!malloc", NULL },
	{ "other class", LEAK("match-leak-kinds: reachable\nfun:malloc"), FP_KIND_LEAK, NULL,
	  "!malloc" },
	{ "other kind", LEAK("fun:free"), FP_KIND_DOUBLE_FREE, NULL, "!free" },
	{ "other tool", ENTRY("Helgrind:Race", "anything\nfun:*"), FP_KIND_LEAK, NULL, "!malloc" },
	{ "tool list", ENTRY("Memcheck,Addrcheck:Free", "fun:_ZdlPv"), FP_KIND_MISMATCHED_FREE,
	  "!_ZdlPvm", "!_ZdaPv" },
	{ "access", ENTRY("Memcheck:Addr16", "fun:f"), FP_KIND_USE_AFTER_FREE, "f", "g;f" },
	{ "checked call", ENTRY("Memcheck:Addr1", "fun:__vsnprintf_internal\nfun:snprintf\nfun:f"),
	  FP_KIND_OVERFLOW, "!__snprintf_chk;f", "!sprintf;f" },
	{ "system call", ENTRY("Memcheck:Param", "socketcall.sendto(msg)\n...\nfun:f"),
	  FP_KIND_OVERFLOW, "!send;f", "!memcpy;f" },
	{ "our tool", ENTRY("Fencepost:use-after-free", "fun:f"), FP_KIND_USE_AFTER_FREE, "f",
	  "g" },
	{ "our tool, other kind", ENTRY("Fencepost:Underflow", "fun:f"), FP_KIND_OVERFLOW, NULL,
	  "f" },
	{ "lsan substring", "leak:a::b\n", FP_KIND_LEAK, "!malloc;f;_Z=na::bc()", "!malloc;f" },
	{ "lsan anchors", "leak:^f*g$\n", FP_KIND_LEAK, "!malloc;fog", "!malloc;fogs;afog" },
	{ "lsan file", "leak:src/app.c", FP_KIND_LEAK, "!malloc;f", "!malloc;?" },
	{ "lsan module", "leak:libc.so", FP_KIND_LEAK, "!malloc;~?", "!~malloc;f" },
	{ "lsan is for leaks", "leak:free", FP_KIND_DOUBLE_FREE, NULL, "!free" },
	{ "as Windows saves it",
	  "\xef\xbb\xbf# x\r\n\r\n{\r\n\tname\r\n\tMemcheck:Leak \r\n\t# y\r\n\tfun:malloc\r\n}",
	  FP_KIND_LEAK, "!malloc", "!calloc" },
};

static void check_match(void **state)
{
	const struct match_case *row = *state;

	if (row->matching)
		assert_non_null(apply(row->text, make_report(row->kind, row->matching)));
	if (row->other)
		assert_null(apply(row->text, make_report(row->kind, row->other)));
}

static const struct error_case {
	const char *message, *text;
} errors[] = {
	{ "file:2: expected '{' or 'leak:PATTERN', not 'race:f'", "leak:f\nrace:f\n" },
	{ "file:1: 'leak:' names nothing", "leak:" },
	{ "file:4: the entry that starts on line 1 has no closing",
	  "{\nn\nMemcheck:Leak\nfun:f\n" },
	{ "file:4: the entry that starts on line 1 has no closing", "{\nn\ndrd:X\n{\nn\n" },
	{ "file:2: the entry is empty", "{\n}\n" },
	{ "file:3: expected the entry's name", "{\nMemcheck:Leak\nfun:malloc\n}\n" },
	{ "file:3: unknown kind 'Laek'", ENTRY("Memcheck:Laek", "fun:f") },
	{ "file:3: unknown kind 'overflow'", ENTRY("Memcheck:overflow", "fun:f") },
	{ "file:4: unknown leak kind 'lost'", LEAK("match-leak-kinds: lost\nfun:f") },
	{ "file:4: expected fun:", LEAK("func:f") },
	{ "file:4: 'fun:' names nothing", LEAK("fun:") },
	{ "file:4: 'x' is not a line number", LEAK("src:a.c:x") },
	{ "file:5: the entry needs a fun:", LEAK("...") },
	{ "file:4: Param needs a line such as", ENTRY("Memcheck:Param", "fun:write") },
};

static void check_error(void **state)
{
	const struct error_case *row = *state;
	g_autoptr(GError) error = NULL;

	assert_false(
		fp_suppressions_parse(new_set(), "file", row->text, strlen(row->text), &error));
	assert_contains(error->message, row->message);
}

static void utf16_is_refused(G_GNUC_UNUSED void **state)
{
	static const char text[] = "\xff\xfe{\0\n\0";
	g_autoptr(GError) error = NULL;

	assert_false(fp_suppressions_parse(new_set(), "file", text, sizeof(text), &error));
	assert_contains(error->message, "file:1:", "UTF-8");
}

static void endless_entry_is_refused(G_GNUC_UNUSED void **state)
{
	g_autoptr(GString) text = g_string_new("{\nname\nMemcheck:Leak\n");
	g_autoptr(GError) error = NULL;

	for (int i = 0; i < 2000; i++)
		g_string_append(text, "...\n");
	assert_false(fp_suppressions_parse(new_set(), "file", text->str, text->len, &error));
	assert_contains(error->message, "file:1004: an entry may have at most 1000 frames");
}

static void first_entry_wins(G_GNUC_UNUSED void **state)
{
	struct fp_report *report = make_report(FP_KIND_LEAK, "!malloc;f;main");
	const struct fp_report_suppression *rows = NULL;

	assert_string_equal(apply("leak:nothing\n" LEAK("...\nfun:main") "leak:f\n", report),
			    "name");
	assert_int_equal(report->suppressions->len, 3);
	rows = &g_array_index(report->suppressions, struct fp_report_suppression, 0);
	assert_int_equal(rows[0].uses + rows[2].uses, 0);
	assert_int_equal(rows[1].uses, 1);
	assert_int_equal(rows[1].line, 2);
}

/* A matcher that backtracks would never end here. */
static void wildcards_do_not_explode(G_GNUC_UNUSED void **state)
{
	g_autoptr(GString) lines = g_string_new(NULL);
	g_autoptr(GString) stack = g_string_new("!malloc");
	g_autoptr(GString) stars = g_string_new(NULL);
	g_autofree char *letters = g_strnfill(1000, 'a');

	for (int i = 0; i < 60; i++) {
		g_string_append(lines, "...\nfun:a*\n");
		g_string_append(stack, ";a;a;a");
		g_string_append(stars, "*a");
	}
	assert_null(apply(format_text(LEAK("%sfun:b*"), lines->str),
			  make_report(FP_KIND_LEAK, stack->str)));
	assert_false(fp_glob(format_text("%sb", stars->str), letters));
}

static void glob_agrees_with_fnmatch(G_GNUC_UNUSED void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 20000; round++) {
		char pattern[8] = { 0 };
		char text[8] = { 0 };

		for (int i = g_rand_int_range(random, 0, sizeof(pattern)); i-- > 0;)
			pattern[i] = "ab*?"[g_rand_int_range(random, 0, 4)];
		for (int i = g_rand_int_range(random, 0, sizeof(text)); i-- > 0;)
			text[i] = "ab"[g_rand_boolean(random)];
		if (fp_glob(pattern, text) != (fnmatch(pattern, text, 0) == 0))
			fail_msg("'%s' against '%s'", pattern, text);
	}
}

/* The control character that terminals take for ESC [. */
#define CSI "\xc2\x9b"

static void generated_entries_match(G_GNUC_UNUSED void **state)
{
	static const char *const stacks[] = { "!malloc;+f;?;main;~start", "?",
					      " a\n}\xff b ;operator<;*@;main",
					      "clear" CSI "2J;main" };

	for (size_t i = 0; i < G_N_ELEMENTS(stacks) * FP_KIND_COUNT; i++) {
		struct fp_report *report =
			make_report(i % FP_KIND_COUNT, stacks[i / FP_KIND_COUNT]);
		g_autofree char *text = NULL;
		size_t size = 0;
		FILE *out = open_memstream(&text, &size);

		fp_suppressions_generate(out, report);
		assert_int_equal(fclose(out), 0);
		assert_true(g_utf8_validate(text, -1, NULL));
		assert_null(strstr(text, CSI));
		assert_non_null(apply(text, report));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(utf16_is_refused),		harness_test(endless_entry_is_refused),
		harness_test(first_entry_wins),		harness_test(wildcards_do_not_explode),
		harness_test(glob_agrees_with_fnmatch), harness_test(generated_entries_match),
	};

	return RUN_TABLE(matches, check_match) + RUN_TABLE(errors, check_error) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
