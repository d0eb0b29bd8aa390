#include "report/snapshot/snapshot.h"

#include "lib/os/signals.h"
#include "lib/record/snapshot.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { ASK_EVERY_MS = 50, PATIENCE_SECONDS = 10, READ_SIZE = 64 * 1024 };

static bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
static bool fail(GError **error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_propagate_error(error, g_error_new_valist(FP_ERROR, 0, format, arguments));
	va_end(arguments);
	return false;
}

/* A file of the first thread that has it: the main thread's are empty once it has ended. */
static char *read_proc(pid_t pid, const char *name)
{
	g_autofree char *tasks = g_strdup_printf("/proc/%d/task", pid);
	g_autoptr(GDir) threads = g_dir_open(tasks, 0, NULL);

	for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
		g_autofree char *path = g_build_filename(tasks, thread, name, NULL);
		g_autofree char *text = NULL;

		if (g_file_get_contents(path, &text, NULL, NULL) && *text)
			return g_steal_pointer(&text);
	}
	return NULL;
}

static guint64 read_status(pid_t pid, const char *label, unsigned base)
{
	g_autofree char *status = read_proc(pid, "status");
	const char *field = status ? strstr(status, label) : NULL;

	return field ? g_ascii_strtoull(field + strlen(label), NULL, base) : 0;
}

/* The signal would end a process that has no handler for it. */
static bool check_listening(pid_t pid, GError **error)
{
	if (kill(pid, 0) != 0)
		return errno == EPERM ? fail(error, "process %d belongs to another user", pid)
				      : fail(error, "there is no process %d", pid);

	g_autofree char *maps = read_proc(pid, "maps");
	if (!maps)
		return fail(error, "process %d has ended, or may be inspected only by root", pid);
	if (!strstr(maps, "/libfencepost"))
		return fail(error, "process %d is not running under fencepost", pid);
	if (!(read_status(pid, "\nSigCgt:", 16) & FP_SIGNAL(FP_SNAPSHOT_SIGNAL)))
		return fail(error, "process %d is not being checked: see --only and --skip", pid);
	return true;
}

static bool runs_our_executable(pid_t pid)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/exe", pid);
	g_autofree char *executable = g_file_read_link(link, NULL);
	g_autofree char *ours = g_file_read_link("/proc/self/exe", NULL);

	return executable && g_strcmp0(executable, ours) == 0;
}

/* After `fencepost -- server &`, the id that the user has is that of fencepost itself. */
static pid_t process_meant(pid_t pid)
{
	g_autofree char *children = runs_our_executable(pid) ? read_proc(pid, "children") : NULL;
	char *rest = children;

	/* Forks of its own, which copy the input or serve --debug, start before the program. */
	for (pid_t child; rest && (child = (pid_t)g_ascii_strtoll(rest, &rest, 10));)
		if (!runs_our_executable(child))
			return child;

	/* The id of a thread stands for its process. */
	pid_t group = (pid_t)read_status(pid, "\nTgid:", 10);
	return group ? group : pid;
}

/* An abstract socket has no permissions, so the peer is checked: anyone could send a false reply.
 */
static int accept_from(int listener, pid_t pid)
{
	int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	struct ucred peer;

	if (connection < 0 || (fp_snapshot_peer(connection, &peer) && peer.pid == pid))
		return connection;
	close(connection);
	return -1;
}

static int ask(pid_t pid, int listener, uint64_t token, GError **error)
{
	gint64 deadline = g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND;

	while (g_get_monotonic_time() < deadline) {
		if (!check_listening(pid, error))
			return -1;
		sigqueue(pid, FP_SNAPSHOT_SIGNAL, (union sigval){ .sival_ptr = (void *)token });
		poll(&(struct pollfd){ .fd = listener, .events = POLLIN }, 1, ASK_EVERY_MS);

		int connection = accept_from(listener, pid);
		if (connection >= 0)
			return connection;
	}
	fail(error,
	     "process %d did not answer in %d seconds: it may be stopped, out of descriptors or in "
	     "another network namespace",
	     pid, PATIENCE_SECONDS);
	return -1;
}

static int connect_to(pid_t pid, const struct fp_options *options, GError **error)
{
	union fp_snapshot_request request = { .id = (uint64_t)g_random_int() << 24 |
						    (uint64_t)getpid(),
					      .leaks = options->leaks,
					      .show_leaks = options->show_leaks };
	struct sockaddr_un address = fp_snapshot_address(request.token);
	int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	int connection = -1;

	if (listener >= 0 && bind(listener, (struct sockaddr *)&address, sizeof(address)) == 0 &&
	    listen(listener, SOMAXCONN) == 0)
		connection = ask(pid, listener, request.token, error);
	else
		fail(error, "cannot listen for a snapshot: %s", g_strerror(errno));
	if (listener >= 0)
		close(listener);
	return connection;
}

static GByteArray *read_all(int connection)
{
	GByteArray *bytes = g_byte_array_new();
	g_autofree guint8 *part = g_malloc(READ_SIZE);

	for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(connection, part, READ_SIZE))) > 0;)
		g_byte_array_append(bytes, part, (guint)got);
	return bytes;
}

static void describe(struct fp_report *report, const struct fp_options *options,
		     const struct fp_snapshot_reply *reply)
{
	struct fp_report_process *process = report->processes->pdata[0];

	process->reachable_listed = options->show_leaks & 1U << FP_LEAK_REACHABLE;
	process->leak_scan = reply->totals.scan;
	memcpy(process->leak_bytes, reply->totals.bytes, sizeof(process->leak_bytes));
	memcpy(process->leak_blocks, reply->totals.blocks, sizeof(process->leak_blocks));
	process->allocations = reply->usage.total_blocks;
	process->guarded = reply->usage.guarded_blocks;
	process->usage = fp_report_copy(report, &reply->usage, sizeof(reply->usage));
}

static bool read_reply(struct fp_reader *reader, struct fp_report *report,
		       const struct fp_options *options, pid_t pid, const GByteArray *bytes,
		       GError **error)
{
	const struct fp_snapshot_reply *reply = (const void *)bytes->data;

	if (bytes->len < sizeof(*reply))
		return fail(error, "process %d broke off the snapshot", pid);
	if (reply->version != FP_SNAPSHOT_VERSION)
		return fail(error, "process %d runs another version of fencepost", pid);
	if (reply->totals.scan != FP_SCAN_COMPLETE && reply->totals.scan != FP_SCAN_PARTIAL)
		return fail(error, "process %d has too little memory left for a snapshot", pid);

	fp_reader_select_snapshot(reader, reply->number);
	fp_reader_add_bytes(reader, fp_report_printf(report, "the snapshot of process %d", pid),
			    reply + 1, bytes->len - sizeof(*reply));
	if (report->processes->len)
		describe(report, options, reply);
	return true;
}

bool fp_snapshot_take(struct fp_reader *reader, struct fp_report *report,
		      const struct fp_options *options, const char *pid, GError **error)
{
	guint64 number;

	if (!g_ascii_string_to_unsigned(pid, 10, 1, INT_MAX, &number, NULL))
		return fail(error, "'%s' is not a process id", pid);

	pid_t process = process_meant((pid_t)number);
	int connection = connect_to(process, options, error);
	if (connection < 0)
		return false;

	g_autoptr(GByteArray) bytes = read_all(connection);
	close(connection);
	return read_reply(reader, report, options, process, bytes, error);
}
