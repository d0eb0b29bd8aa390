/* crosscheck.c - Valgrind and fencepost agree on the detection suite: on the kinds of error, and on
 * the bytes and blocks in each class of leak.
 *
 * Valgrind is slow to start, so `make check` takes a sample and `make crosscheck` takes every case.
 */
#include "tests/support/detection.h"

enum { SAMPLE_STRIDE = 16 };

#define FRAMES "\n(==.*  (at|by) .*\n)+"

/* Memcheck's wording for our kinds. Version 3.19 has none for size-mismatch. */
static const struct {
	const char *kind, *pattern;
} wordings[] = {
	{ "double-free", "Invalid free.*" FRAMES ".* is 0 bytes inside .* free'd" },
	{ "invalid-free", "Invalid free.*" FRAMES ".* Address (?!.* 0 bytes inside .* free'd)" },
	{ "mismatched-free", "Mismatched free" },
	{ "overflow", "is [\\d,]+ bytes after a block of size [\\d,]+ alloc'd" },
	{ "overlap", "Source and destination overlap" },
	{ "underflow", "is [\\d,]+ bytes before a block of size [\\d,]+ alloc'd" },
	{ "uninitialized", "uninitialised" },
	{ "use-after-free", "(Invalid (read|write)|Syscall param).*" FRAMES ".* inside .* free'd" },
};

/* Where the two differ, what fencepost says. */
static const struct {
	const char *name, *summary;
} differences[] = {
	/* Past its 16-byte red zone, Valgrind sees the access but names no block. */
	{ "far_index", "overflow" },
	{ "large_read", "overflow" },
	{ "member_of_next_element", "overflow" },
	{ "parentheses_for_brackets", "overflow" },
	{ "shrunk_by_realloc", "overflow" },
	{ "swapped_dimensions", "overflow" },
	{ "wrapped_size", "overflow" },
	/* Valgrind places an access by its first byte, which these have inside the block. */
	{ "pixel_read_as_word", "overflow" },
	{ "unaligned_vector_load", "overflow" },
	/* Under Valgrind the read lands in another mapping, and passes. */
	{ "row_above_image", "underflow" },
	/* Valgrind 3.19 takes memcpy for memmove, because glibc gives both one address. */
	{ "memcpy_removes_element", "overlap" },
	/* We recognise the array and release it. To Valgrind the same bug is also a leak. */
	{ "array_with_cookie", "invalid-free" },
};

static void append_leaks(GString *summary, const char *leak_class, json_int_t bytes,
			 json_int_t blocks)
{
	if (blocks > 0)
		g_string_append_printf(summary, "%s:%lld/%lld ", leak_class, bytes, blocks);
}

static const char *finish(GString *summary)
{
	return g_strchomp(keep_for_case(g_string_free(summary, FALSE), g_free));
}

static json_int_t number_in(const GMatchInfo *match, int group)
{
	g_autofree char *text = g_match_info_fetch(match, group);
	g_autoptr(GString) digits = g_string_new(text);

	g_string_replace(digits, ",", "", 0);
	return g_ascii_strtoll(digits->str, NULL, 10);
}

/* Adds up the leak summaries of all processes. */
static void append_valgrind_leaks(GString *summary, const char *log, const char *leak_class)
{
	g_autoptr(GRegex) line = g_regex_new(
		format_text("%sly lost: ([\\d,]+) bytes in ([\\d,]+) blocks", leak_class), 0, 0,
		NULL);
	g_autoptr(GMatchInfo) match = NULL;
	json_int_t bytes = 0;
	json_int_t blocks = 0;

	for (g_regex_match(line, log, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		bytes += number_in(match, 1);
		blocks += number_in(match, 2);
	}
	append_leaks(summary, leak_class, bytes, blocks);
}

static const char *summarize_valgrind(const char *victim)
{
	const char *log =
		run_shell("exec valgrind --read-inline-info=no \"$VICTIMS\"/%s", victim)->err;
	GString *summary = g_string_new("");

	for (size_t i = 0; i < G_N_ELEMENTS(wordings); i++)
		if (g_regex_match_simple(wordings[i].pattern, log, 0, 0))
			g_string_append_printf(summary, "%s ", wordings[i].kind);
	append_valgrind_leaks(summary, log, "definite");
	append_valgrind_leaks(summary, log, "indirect");
	return finish(summary);
}

static json_int_t sum_of_leaks(const struct run *run, const char *member)
{
	const json_t *findings = json_at(run->json, "findings");
	json_int_t sum = 0;

	for (size_t i = 0; i < json_array_size(findings); i++) {
		const json_t *leak = json_at(json_array_get(findings, i), "leak");

		if (strcmp(json_text_at(leak, "class"), "definite") == 0)
			sum += json_integer_value(json_at(leak, member));
	}
	return sum;
}

static const char *summarize_fencepost(const struct run *run)
{
	GString *summary = g_string_new("");
	json_int_t held_bytes = sum_of_leaks(run, "held_bytes");
	json_int_t held_blocks = sum_of_leaks(run, "held_blocks");

	for (size_t i = 0; i < G_N_ELEMENTS(wordings); i++)
		if (count_findings(run, wordings[i].kind) > 0)
			g_string_append_printf(summary, "%s ", wordings[i].kind);
	append_leaks(summary, "definite", sum_of_leaks(run, "bytes") - held_bytes,
		     sum_of_leaks(run, "blocks") - held_blocks);
	append_leaks(summary, "indirect", held_bytes, held_blocks);
	return finish(summary);
}

static void agrees_with_valgrind(void **state)
{
	const struct detection *row = *state;
	const char *victim = format_text("%s bug", row->victim);

	require_program("valgrind");

	const char *theirs = summarize_valgrind(victim);
	const char *ours = summarize_fencepost(run_victim(victim, row->options));

	for (size_t i = 0; i < G_N_ELEMENTS(differences); i++) {
		if (strcmp(differences[i].name, row->name) == 0) {
			assert_string_equal(ours, differences[i].summary);
			return;
		}
	}
	assert_string_equal(ours, theirs);
}

int main(int argc, char **argv)
{
	bool all = argc > 1 && strcmp(argv[1], "--all") == 0;
	g_autoptr(GArray) rows = new_detections();

	list_detections(rows, "detection/c");
	list_detections(rows, "detection/cxx");

	size_t stride = all ? 1 : SAMPLE_STRIDE;

	return run_table("valgrind", rows->data, rows->len / stride,
			 stride * sizeof(struct detection), agrees_with_valgrind) > 0;
}
