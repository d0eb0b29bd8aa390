/* check.c - assertions on a run, its text and its JSON report. */
#include "tests/support/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fail_run_at(const char *file, int line, const struct run *run, const char *format, ...)
{
	va_list arguments;

	/* cmocka's own printing cuts long text short. */
	fprintf(stderr, "$ %s\n--- stdout\n%s--- stderr\n%s--- status %d\n", run->script, run->out,
		run->err, run->status);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	_fail(file, line);
	abort();
}

void assert_status(const struct run *run, int status)
{
	if (run->status != status)
		fail_run(run, "expected status %d", status);
}

void assert_in_order(const char *text, const char *const *parts)
{
	for (const char *rest = text; *parts; parts++) {
		rest = strstr(rest, *parts);
		if (!rest) {
			fputs(text, stderr);
			fail_msg("\"%s\" is missing above, or out of order", *parts);
			return;
		}
		rest += strlen(*parts);
	}
}

void assert_lacks(const char *text, const char *part)
{
	if (strstr(text, part)) {
		fputs(text, stderr);
		fail_msg("\"%s\" should not appear above", part);
	}
}

void assert_clean(const struct run *run)
{
	assert_status(run, 0);
	if (run->json && strcmp(json_text_at(run->json, "verdict"), "clean") != 0)
		fail_run(run, "expected the verdict \"clean\"");
}

json_t *json_at(const json_t *root, const char *path)
{
	g_auto(GStrv) steps = g_strsplit(path, ".", -1);

	for (char **step = steps; *step; step++)
		root = json_is_array(root) ? json_array_get(root, g_ascii_strtoull(*step, NULL, 0))
					   : json_object_get(root, *step);
	return (json_t *)root;
}

json_int_t json_int_at(const json_t *root, const char *path)
{
	const json_t *value = json_at(root, path);

	return json_is_integer(value) ? json_integer_value(value) : -1;
}

const char *json_text_at(const json_t *root, const char *path)
{
	const char *text = json_string_value(json_at(root, path));

	return text ? text : "";
}

static bool finding_matches(const json_t *finding, const char *kind)
{
	return kind ? strcmp(json_text_at(finding, "kind"), kind) == 0
		    : json_is_true(json_at(finding, "gating"));
}

size_t count_findings(const struct run *run, const char *kind)
{
	const json_t *findings = json_at(run->json, "findings");
	size_t count = 0;

	for (size_t i = 0; i < json_array_size(findings); i++)
		count += finding_matches(json_array_get(findings, i), kind);
	return count;
}

json_t *assert_finding(const struct run *run, const char *kind)
{
	const json_t *findings = json_at(run->json, "findings");

	for (size_t i = 0; i < json_array_size(findings); i++)
		if (finding_matches(json_array_get(findings, i), kind))
			return json_array_get(findings, i);
	fail_run(run, "expected a finding of kind %s", kind);
}

static char **read_lines(const char *source)
{
	g_autofree char *text = NULL;

	if (!g_file_get_contents(format_text("%s/%s", test_path("SRCDIR"), source), &text, NULL,
				 NULL))
		fail_msg("cannot read %s", source);
	return keep_for_case(g_strsplit(text, "\n", -1), (GDestroyNotify)g_strfreev);
}

static bool has_marker(const char *line, const char *marker)
{
	return strstr(format_text("%s ", line), format_text("@%s ", marker));
}

int marker_line(const char *source, const char *marker)
{
	char **lines = read_lines(source);

	for (int i = 0; lines[i]; i++)
		if (has_marker(lines[i], marker))
			return i + 1;
	fail_msg("%s has no marker @%s", source, marker);
	return 0;
}

bool stack_is_at(const json_t *finding, const char *stack, const char *marker)
{
	const json_t *frames = json_at(json_at(finding, "stacks"), stack);

	for (size_t i = 0; i < json_array_size(frames); i++) {
		const json_t *frame = json_array_get(frames, i);
		const char *source = g_strrstr(json_text_at(frame, "file"), "tests/victims/");

		if (source) {
			char **lines = read_lines(source);
			json_int_t line = json_int_at(frame, "line");

			return line > 0 && line <= g_strv_length(lines) &&
			       has_marker(lines[line - 1], marker);
		}
	}
	return false;
}

void assert_stack_at(const struct run *run, const json_t *finding, const char *stack,
		     const char *marker)
{
	if (!stack_is_at(finding, stack, marker))
		fail_run(run, "expected the %s stack at the line marked @%s", stack, marker);
}
