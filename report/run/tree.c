#include "report/run/tree.h"

#include "lib/exec/preload.h"
#include "report/text/file.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* Among the fields of /proc/PID/stat that follow the command's name. */
enum { FIELD_PARENT = 1, FIELD_START_TIME = 19 };

static bool is_preloaded(int pid)
{
	size_t size = 0;
	g_autofree char *variables = fp_read_proc(pid, "environ", &size);

	for (size_t i = 0; i < size; i += strlen(variables + i) + 1)
		if (g_str_has_prefix(variables + i, FP_PRELOAD_VARIABLE "="))
			return strstr(variables + i, FP_LIBRARY_NAME);
	return false;
}

char *fp_tree_name(int pid)
{
	g_autofree char *status = fp_read_proc(pid, "stat", NULL);
	const char *end_of_name = status ? g_strrstr(status, ") ") : NULL;
	g_auto(GStrv) fields = g_strsplit(end_of_name ? end_of_name + strlen(") ") : "", " ", -1);

	if (g_strv_length(fields) <= FIELD_START_TIME)
		return NULL;

	int parent = (int)strtol(fields[FIELD_PARENT], NULL, 10);

	return is_preloaded(parent) ? fp_tree_name(parent)
				    : g_strdup_printf("%d@%s", pid, fields[FIELD_START_TIME]);
}
