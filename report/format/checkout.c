/* checkout.c - name source files as the repository does, which is how CI services find them. */
#include "report/format/checkout.h"

#include "lib/base/text.h"

#include <stdlib.h>
#include <string.h>

struct fp_checkout {
	char *top;
	GHashTable *paths; /* the report's string -> our name for it */
};

static char *resolve(const char *path)
{
	char *real = realpath(path, NULL);

	return real ? real : g_canonicalize_filename(path, NULL);
}

static bool holds(const char *directory, const char *name)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);

	return g_file_test(path, G_FILE_TEST_EXISTS);
}

static char *repository_above(const char *start)
{
	g_autofree char *path = resolve(start);

	while (*path && !holds(path, ".git"))
		*strrchr(path, '/') = '\0';
	return *path ? g_steal_pointer(&path) : NULL;
}

static char *find_top(const struct fp_report *report)
{
	const char *job = g_getenv("GITHUB_WORKSPACE");
	char *top = repository_above(".");

	if (!top && report->findings->len > 0) {
		const struct fp_report_frame *frame =
			fp_finding_location(report->findings->pdata[0]);

		if (frame && frame->user && frame->file)
			top = repository_above(frame->file);
	}
	if (!job)
		job = g_getenv("CI_PROJECT_DIR");
	return top ? top : resolve(job ? job : ".");
}

struct fp_checkout *fp_checkout_new(const struct fp_report *report)
{
	struct fp_checkout *checkout = g_new(struct fp_checkout, 1);

	checkout->top = find_top(report);
	checkout->paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return checkout;
}

void fp_checkout_free(struct fp_checkout *checkout)
{
	g_hash_table_unref(checkout->paths);
	g_free(checkout->top);
	g_free(checkout);
}

const char *fp_checkout_top(const struct fp_checkout *checkout)
{
	return checkout->top;
}

static char *relative_path(const struct fp_checkout *checkout, const char *path, bool user)
{
	/* -fdebug-prefix-map leaves paths that are relative to the top of some tree already. */
	g_autofree char *whole = g_canonicalize_filename(path, checkout->top);
	g_autofree char *real = resolve(g_path_is_absolute(path) ? path : whole);
	size_t length = strcmp(checkout->top, "/") == 0 ? 0 : strlen(checkout->top);

	if (fp_path_is_under(real, checkout->top))
		return g_strdup(real + length + 1);
	if (!user || g_file_test(real, G_FILE_TEST_EXISTS))
		return g_steal_pointer(&real);
	/* The report was made in a checkout elsewhere: take the longest tail that exists in ours.
	 */
	for (const char *tail = real; (tail = strchr(tail, '/')) && *++tail;) {
		if (holds(checkout->top, tail))
			return g_strdup(tail);
	}
	return g_steal_pointer(&real);
}

const char *fp_checkout_path(struct fp_checkout *checkout, const struct fp_report_frame *frame)
{
	const char *path = frame->file ? frame->file : frame->module;

	if (!path || !*path)
		return NULL;

	char *name = g_hash_table_lookup(checkout->paths, path);

	if (!name) {
		name = relative_path(checkout, path, frame->user);
		g_hash_table_insert(checkout->paths, (char *)path, name);
	}
	return name;
}

static bool in_checkout(struct fp_checkout *checkout, const struct fp_report_frame *frame)
{
	const char *path = frame->user && frame->file ? fp_checkout_path(checkout, frame) : NULL;

	return path && !g_path_is_absolute(path);
}

const struct fp_report_frame *fp_checkout_location(struct fp_checkout *checkout,
						   const struct fp_report_finding *finding)
{
	const struct fp_report_frame *usual = fp_finding_location(finding);

	if (!usual || in_checkout(checkout, usual))
		return usual;
	for (size_t role = fp_finding_is_late(finding); role < FP_ROLE_COUNT; role++) {
		const struct fp_report_stack *stack = finding->stacks[role];

		for (size_t i = 0; stack && i < stack->depth; i++) {
			if (in_checkout(checkout, &stack->frames[i]))
				return &stack->frames[i];
		}
	}
	return usual;
}
