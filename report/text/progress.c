#include "report/text/progress.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum { FIRST_DELAY_US = 500 * 1000, INTERVAL_US = 100 * 1000 };

static gint64 next_time; /* 0 before the work starts */
static bool shown;

void fp_progress_show(const char *what, size_t done, size_t total)
{
	gint64 now = g_get_monotonic_time();

	if (!next_time)
		next_time = now + FIRST_DELAY_US;
	if (now < next_time)
		return;
	next_time = now + INTERVAL_US;
	shown = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
	if (shown)
		fprintf(stderr, ERASE_LINE "fencepost: %s %zu", what, done);
	if (shown && total)
		fprintf(stderr, " of %zu", total);
}

void fp_progress_clear(void)
{
	if (shown)
		fputs(ERASE_LINE, stderr);
	shown = false;
	next_time = 0;
}
