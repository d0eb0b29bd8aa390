#include "report/output/output.h"

#include "report/baseline/file.h"
#include "report/output/shared_file.h"
#include "report/suppress/suppress.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct output {
	fp_writer *write;
	const char *pattern; /* NULL for standard error */
	bool appendable;
};

static bool write_suppressions(FILE *out, const struct fp_report *report,
			       const struct fp_options *options G_GNUC_UNUSED)
{
	fp_suppressions_generate(out, report);
	return true;
}

static bool write_baseline(FILE *out, const struct fp_report *report,
			   const struct fp_options *options G_GNUC_UNUSED)
{
	fp_baseline_file_write(out, report);
	return true;
}

static GArray *list_outputs(const struct fp_options *options, fp_writer *write_log)
{
	GArray *outputs = g_array_new(false, false, sizeof(struct output));
	struct output output = { write_log, options->log_file, true };

	g_array_append_val(outputs, output);
	for (const struct fp_format *format = fp_formats; format->write; format++) {
		struct fp_list paths = format->paths(options);

		for (size_t i = 0; i < paths.count; i++) {
			output = (struct output){ format->write, paths.items[i], false };
			g_array_append_val(outputs, output);
		}
	}
	output = (struct output){ write_suppressions, options->gen_suppressions, true };
	if (output.pattern)
		g_array_append_val(outputs, output);
	output = (struct output){ write_baseline, options->write_baseline, false };
	if (output.pattern)
		g_array_append_val(outputs, output);
	return outputs;
}

/* NULL for a standard stream. */
static char *expand(const char *pattern, int pid)
{
	if (!pattern || strcmp(pattern, "-") == 0)
		return NULL;

	GString *path = g_string_new(NULL);

	for (const char *next = pattern; *next; next++) {
		bool escape = next[0] == '%' && (next[1] == 'p' || next[1] == '%');

		next += escape;
		if (escape && *next == 'p')
			g_string_append_printf(path, "%d", pid);
		else
			g_string_append_c(path, *next);
	}
	return g_string_free(path, false);
}

/* The open descriptor that an output names, or -1. */
static int descriptor_of(const char *pattern)
{
	static const char directory[] = "/dev/fd/";
	guint64 fd;

	if (!pattern || strcmp(pattern, "/dev/stderr") == 0)
		return STDERR_FILENO;
	if (strcmp(pattern, "-") == 0 || strcmp(pattern, "/dev/stdout") == 0)
		return STDOUT_FILENO;
	if (g_str_has_prefix(pattern, directory) &&
	    g_ascii_string_to_unsigned(pattern + strlen(directory), 10, 0, INT_MAX, &fd, NULL))
		return (int)fd;
	return -1;
}

/* Only the first failure is kept. */
static bool fail(GError **error, const char *name, const char *cause)
{
	if (error && !*error)
		g_set_error(error, FP_ERROR, 0, "cannot write %s: %s", name, cause);
	return false;
}

/* Returns 0 or an errno. An existing file is not opened: a named pipe's reader would see its end.
 */
static int probe(const char *path)
{
	struct stat status;

	if (stat(path, &status) == 0) {
		if (S_ISDIR(status.st_mode))
			return EISDIR;
		return eaccess(path, W_OK) == 0 ? 0 : errno;
	}
	if (errno != ENOENT || !*path)
		return errno;

	g_autofree char *directory = g_path_get_dirname(path);

	return eaccess(directory, W_OK | X_OK) == 0 ? 0 : errno;
}

/* Returns 0 or an errno. A number that is free now could be that of a file of ours by the end. */
static int probe_descriptor(int fd)
{
	int flags = fcntl(fd, F_GETFL);

	return flags < 0 || (flags & O_ACCMODE) == O_RDONLY ? EBADF : 0;
}

static bool holds_suppressions(const struct fp_options *options, const char *path)
{
	struct stat output, input;

	if (stat(path, &output) != 0)
		return false;
	for (size_t i = 0; i < options->suppressions.count; i++)
		if (stat(options->suppressions.items[i], &input) == 0 &&
		    output.st_dev == input.st_dev && output.st_ino == input.st_ino)
			return true;
	return false;
}

bool fp_output_check(const struct fp_options *options, GError **error)
{
	g_autoptr(GArray) outputs = list_outputs(options, NULL);
	g_autoptr(GHashTable) writers =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (guint i = 0; i < outputs->len; i++) {
		struct output *output = &g_array_index(outputs, struct output, i);
		g_autofree char *path = expand(output->pattern, getpid());

		if (!path)
			continue;

		int fd = descriptor_of(path);
		int failure = fd < 0 ? probe(path) : probe_descriptor(fd);

		if (failure)
			return fail(error, output->pattern, g_strerror(failure));
		if (g_str_has_prefix(path, "/dev/"))
			continue;
		/* Entries are generated only for what is not suppressed, so the others would go. */
		if (holds_suppressions(options, path))
			return fail(error, output->pattern,
				    "its suppressions are in use, and would be lost");

		char *plain = g_canonicalize_filename(path, NULL);
		const struct output *rival = g_hash_table_lookup(writers, plain);

		g_hash_table_insert(writers, plain, output);
		if (rival && rival->write != output->write)
			return fail(error, output->pattern, "two different reports would go to it");
	}
	return true;
}

/* A buffered stream of our own, whose closing reports every error. Opening a descriptor by its
 * path would empty the file that the program's output went to. */
static FILE *open_output(const char *pattern, const char *path,
			 const struct fp_pending_report *pending)
{
	int fd = descriptor_of(pattern);

	if (fd < 0)
		return pending->tree ? fp_shared_file_open(path, pending) : fopen(path, "we");
	fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");

	if (!out && fd >= 0)
		close(fd);
	return out;
}

static bool write_output(const struct output *output, const struct fp_report *report,
			 const struct fp_options *options, struct fp_output_owner owner,
			 GError **error)
{
	g_autofree char *path = expand(output->pattern, owner.pid);
	bool clean = report->verdict == FP_VERDICT_CLEAN && !report->findings->len;
	struct fp_pending_report pending = { owner.tree, owner.pid, clean, output->appendable };
	const char *stream = output->pattern ? "standard output" : "standard error";
	FILE *out = open_output(output->pattern, path, &pending);

	if (!out && !output->pattern && errno == EBADF)
		return true; /* whoever closed standard error wants no log */
	if (!out)
		return fail(error, path ? path : stream, g_strerror(errno));
	errno = 0;

	bool written = output->write(out, report, options) && !ferror(out);
	int failure = errno;

	if (fclose(out) != 0)
		failure = errno;
	else if (written)
		return true;
	return fail(error, path ? path : stream, g_strerror(failure ? failure : EIO));
}

bool fp_output_write(const struct fp_report *report, const struct fp_options *options,
		     fp_writer *write_log, struct fp_output_owner owner, GError **error)
{
	g_autoptr(GArray) outputs = list_outputs(options, write_log);
	/* A closed pipe or a file size limit must not cost the other outputs and the verdict. */
	struct sigaction ignore = { .sa_handler = SIG_IGN }, on_pipe, on_limit;
	bool written = true;

	sigaction(SIGPIPE, &ignore, &on_pipe);
	sigaction(SIGXFSZ, &ignore, &on_limit);
	for (guint i = 0; i < outputs->len; i++)
		written &= write_output(&g_array_index(outputs, struct output, i), report, options,
					owner, error);
	sigaction(SIGPIPE, &on_pipe, NULL);
	sigaction(SIGXFSZ, &on_limit, NULL);
	return written;
}
