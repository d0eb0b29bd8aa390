#include "report/rerun/input.h"

#include "report/model/model.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

int fp_scratch_file(GError **error)
{
	g_autofree char *path = NULL;
	int fd = g_file_open_tmp("fencepost-XXXXXX", &path, error);

	if (fd >= 0) {
		unlink(path);
		fcntl(fd, F_SETFD, FD_CLOEXEC);
	}
	return fd;
}

static bool write_all(int fd, const char *bytes, ssize_t size)
{
	for (ssize_t written; size > 0; bytes += written, size -= written) {
		written = write(fd, bytes, (size_t)size);
		if (written < 0)
			return false;
	}
	return true;
}

/* Ends with the input, or when the program has closed its end. */
static _Noreturn void copy_through(int program, int copy)
{
	struct pollfd ends[] = { { .fd = STDIN_FILENO, .events = POLLIN }, { .fd = program } };
	char bytes[1 << 16];

	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	while (poll(ends, G_N_ELEMENTS(ends), -1) > 0 && !ends[1].revents) {
		ssize_t size = read(STDIN_FILENO, bytes, sizeof(bytes));

		write_all(copy, bytes, size);
		if (size <= 0 || !write_all(program, bytes, size))
			break;
	}
	/* The copier is no part of the run, should the CLI itself be under a checker. */
	raise(SIGKILL);
	_exit(0);
}

static bool start_copier(struct fp_input *input, GError **error)
{
	int ends[2];

	input->copy = fp_scratch_file(error);
	if (input->copy < 0)
		return false;

	pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
	if (pid < 0) {
		g_set_error(error, FP_ERROR, 0, "cannot copy standard input: %s",
			    g_strerror(errno));
		return false;
	}
	if (pid == 0) {
		close(ends[0]);
		copy_through(ends[1], input->copy);
	}
	close(ends[1]);
	input->first = ends[0];
	return true;
}

bool fp_input_begin(struct fp_input *input, GError **error)
{
	struct stat status = { 0 };

	*input = (struct fp_input){ .copy = -1 };
	fstat(STDIN_FILENO, &status);
	if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))
		return start_copier(input, error);
	if (S_ISREG(status.st_mode)) {
		input->copy = STDIN_FILENO;
		input->offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
	}
	return true;
}

void fp_input_connect(void *input)
{
	dup2(((const struct fp_input *)input)->first, STDIN_FILENO);
}

int fp_input_replay(const struct fp_input *input)
{
	/* Opened anew, not duplicated, so that each run has its own position. */
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", input->copy);
	int fd = open(input->copy < 0 ? "/dev/null" : path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		lseek(fd, input->offset, SEEK_SET);
	return fd;
}
