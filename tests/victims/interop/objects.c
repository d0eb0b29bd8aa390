/* GLib, which before 2.76 keeps objects and list nodes in slices of its own. Each case is correct
 * unless a second argument follows. */
#include "tests/victims/api/cases.h"

#include <glib-object.h>

static int bug;

static NOINLINE void object(void)
{
	GObject *instance = g_object_new(G_TYPE_OBJECT, NULL); /* @object */

	if (bug)
		g_object_ref(instance);
	g_object_unref(instance);
}

static NOINLINE void list(void)
{
	GList *head = g_list_prepend(g_list_prepend(NULL, "second"), "first"); /* @list */
	GList *rest = g_list_delete_link(head, head);

	show(g_list_length((bug ? head : rest)->next ? rest : NULL));
	g_list_free(rest);
}

static void variables(void)
{
	printf("%s %s", g_getenv("G_SLICE"), g_getenv("G_DEBUG"));
}

static const struct victim_case cases[] = {
	{ "object", object },
	{ "list", list },
	{ "variables", variables },
};

int main(int argc, char **argv)
{
	bug = argc > 2;
	return RUN_NAMED(cases, argv[1]);
}
