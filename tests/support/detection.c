#include "tests/support/detection.h"

static void clear_detection(void *element)
{
	struct detection *row = element;

	g_free(row->victim);
	g_free(row->name);
	g_free(row->kind);
	g_free(row->options);
}

GArray *new_detections(void)
{
	GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct detection));

	g_array_set_clear_func(rows, clear_detection);
	return rows;
}

void list_detections(GArray *rows, const char *victim)
{
	const struct run *run = RUN(.victim = victim, .mode = RUN_NATIVE);
	g_auto(GStrv) lines = g_strsplit(run->out, "\n", -1);

	assert_status(run, 0);
	for (char **line = lines; **line; line++) {
		g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);

		if (strcmp(fields[2], "unseen") == 0)
			continue;

		struct detection row = { g_strjoin(" ", victim, fields[0], NULL),
					 g_strdup(fields[0]), g_strdup(fields[1]),
					 g_strdup(fields[2]) };

		g_array_append_val(rows, row);
	}
	end_case(NULL);
}
