/* case.c - what lives as long as one test case: its scratch directory and its memory. */
#include "tests/support/harness.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>

enum { WALK_DESCRIPTORS = 16 };

struct kept {
	void *object;
	GDestroyNotify destroy;
	struct kept *next;
};

static struct kept *kept;
static const char *scratch;

void *keep_for_case(void *object, GDestroyNotify destroy)
{
	struct kept *entry = g_new(struct kept, 1);

	*entry = (struct kept){ object, destroy, kept };
	kept = entry;
	return object;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
			int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
	return remove(path);
}

int end_case(void **state G_GNUC_UNUSED)
{
	if (scratch)
		nftw(scratch, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
	scratch = NULL;
	while (kept) {
		struct kept *entry = kept;

		kept = entry->next;
		entry->destroy(entry->object);
		g_free(entry);
	}
	return 0;
}

const char *format_text(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return keep_for_case(text, g_free);
}

static const char *scratch_directory(void)
{
	if (!scratch)
		scratch = keep_for_case(g_dir_make_tmp("fencepost-test-XXXXXX", NULL), g_free);
	assert_non_null(scratch);
	return scratch;
}

const char *test_path(const char *variable)
{
	/* `make installcheck` overrides a path through the environment. */
	static const struct {
		const char *variable, *path;
	} paths[] = {
		{ "SRCDIR", TEST_SRCDIR },
		{ "BUILDDIR", TEST_BUILDDIR },
		{ "BINDIR", TEST_BUILDDIR },
		{ "VICTIMS", TEST_BUILDDIR "/tests/victims" },
		{ "LIBFENCEPOST", TEST_BUILDDIR "/.libs/libfencepost.so" },
		{ "FENCEPOST_INCLUDE", TEST_SRCDIR "/include" },
	};
	const char *path = g_getenv(format_text("INSTALLED_%s", variable));

	if (strcmp(variable, "SCRATCH") == 0)
		return scratch_directory();
	for (size_t i = 0; !path && i < G_N_ELEMENTS(paths); i++)
		if (strcmp(variable, paths[i].variable) == 0)
			path = paths[i].path;
	assert_non_null(path);
	return path;
}

const char *scratch_path(const char *name)
{
	return format_text("%s/%s", scratch_directory(), name);
}

void write_scratch(const char *name, const char *text)
{
	assert_true(g_file_set_contents(scratch_path(name), text, -1, NULL));
}

const char *read_scratch(const char *name)
{
	char *text = NULL;

	if (!g_file_get_contents(scratch_path(name), &text, NULL, NULL))
		fail_msg("%s was not written", name);
	return keep_for_case(text, g_free);
}

static void release_json(void *json)
{
	json_decref(json);
}

json_t *read_scratch_json(const char *name)
{
	json_error_t error;
	json_t *json = json_loads(read_scratch(name), JSON_ALLOW_NUL, &error);

	if (!json)
		fail_msg("%s:%d: %s", name, error.line, error.text);
	return keep_for_case(json, release_json);
}

void require_program(const char *program)
{
	if (!keep_for_case(g_find_program_in_path(program), g_free))
		skip();
}

bool under_valgrind(void)
{
	const char *preload = g_getenv("LD_PRELOAD");

	return preload && strstr(preload, "vgpreload");
}
