#include "report/launch/liveness.h"

#include "lib/base/sigset.h"
#include "report/text/file.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *field(const char *status, const char *label)
{
	const char *line = strstr(status, label);

	return line ? line + strlen(label) : "";
}

enum answer { NO, UNKNOWN, YES };

/* The list is closed to us if the process is another user's, and empty once its main thread has
 * ended. */
static enum answer maps_file(int pid, const char *records)
{
	g_autofree char *maps = fp_read_proc(pid, "maps", NULL);

	if (!maps || !*maps)
		return UNKNOWN;
	return strstr(maps, basename(records)) ? YES : NO;
}

static struct fp_liveness look_at(int pid)
{
	g_autofree char *status = fp_read_proc(pid, "status", NULL);

	if (!status)
		return (struct fp_liveness){ .pid = kill(pid, 0) == 0 || errno == EPERM ? pid : 0 };

	char state = *field(status, "\nState:\t");
	fp_signals caught = strtoull(field(status, "\nSigCgt:\t"), NULL, 16);
	bool gone = (state == 'Z' || state == 'X') &&
		    strtol(field(status, "\nThreads:\t"), NULL, 10) <= 1;

	return (struct fp_liveness){ gone ? 0 : pid, state == 'R' || state == 'D',
				     fp_signals_have(caught, FP_SIGNAL_SETXID) };
}

/* Its id in the innermost of several PID namespaces, or 0. */
static int inner_pid(int pid)
{
	g_autofree char *status = fp_read_proc(pid, "status", NULL);
	const char *ids = status ? field(status, "\nNSpid:\t") : "";
	const char *last = memrchr(ids, '\t', strcspn(ids, "\n"));

	return last ? (int)strtol(last, NULL, 10) : 0;
}

struct fp_liveness fp_liveness_of(int pid, const char *records, bool elsewhere)
{
	struct fp_liveness found = pid > 0 ? look_at(pid) : (struct fp_liveness){ 0 };

	if (!records)
		return found;

	enum answer maps = found.pid ? maps_file(pid, records) : NO;
	if (maps == YES)
		return found;

	g_autoptr(GDir) all = elsewhere ? g_dir_open("/proc", 0, NULL) : NULL;
	for (const char *name; all && (name = g_dir_read_name(all));) {
		int outer = (int)strtol(name, NULL, 10);

		if (outer > 0 && inner_pid(outer) == pid && maps_file(outer, records) == YES)
			return look_at(outer);
	}
	return maps == UNKNOWN ? found : (struct fp_liveness){ 0 };
}

bool fp_liveness_any(const char *records)
{
	g_autoptr(GDir) all = g_dir_open("/proc", 0, NULL);

	for (const char *name; all && (name = g_dir_read_name(all));) {
		int pid = (int)strtol(name, NULL, 10);

		if (pid > 0 && pid != getpid() && maps_file(pid, records) == YES)
			return true;
	}
	return false;
}
