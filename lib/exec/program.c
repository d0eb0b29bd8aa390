#include "lib/exec/program.h"

#include "lib/arch/x86_64/machine.h"
#include "lib/base/text.h"
#include "lib/exec/image.h"
#include "lib/options/select.h"
#include "lib/options/system.h"
#include "lib/os/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

/* The kernel's limits on "#!" lines. */
enum { SCRIPT_LINE = 256, SCRIPT_DEPTH = 5 };

static bool is_executable(const char *path, struct stat *status)
{
	return stat(path, status) == 0 && S_ISREG(status->st_mode) &&
	       faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) == 0;
}

static bool locate(struct fp_program *program, const struct fp_exec_target *target,
		   struct stat *status)
{
	const char *directories = "";

	if (target->search && !strchr(target->file, '/'))
		directories = getenv("PATH") ?: "/bin:/usr/bin";
	do {
		size_t length = strcspn(directories, ":");

		program->path[0] = '\0';
		fp_text_append(program->path, sizeof(program->path), "%.*s%s%s", (int)length,
			       directories, length ? "/" : "", target->file);
		if (is_executable(program->path, status))
			return true;
		directories += length;
	} while (*directories++);
	return false;
}

/* If fd is a script, makes path its interpreter. */
static bool follow_script(struct fp_program *program, int fd)
{
	char line[SCRIPT_LINE + 1] = "";

	fp_file_read(fd, line, SCRIPT_LINE, 0);
	if (line[0] != '#' || line[1] != '!')
		return false;

	const char *name = line + 2 + strspn(line + 2, " \t");
	program->path[0] = '\0';
	fp_text_append(program->path, sizeof(program->path), "%.*s", (int)strcspn(name, " \t\n"),
		       name);
	return true;
}

/* Will the loader run it in secure mode, where it ignores the library? */
static bool gains_privileges(const char *path, const struct stat *status)
{
	const mode_t set_group = S_ISGID | S_IXGRP;
	struct statvfs mount;

	if (!(status->st_mode & S_ISUID && status->st_uid != getuid()) &&
	    !((status->st_mode & set_group) == set_group && status->st_gid != getgid()) &&
	    !(getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0))
		return false;
	return prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1 &&
	       !(statvfs(path, &mount) == 0 && mount.f_flag & ST_NOSUID);
}

static void find_obstacle(struct fp_program *program, const struct fp_exec_target *target, int fd,
			  const struct stat *status)
{
	static const char *const obstacles[] = {
		[FP_IMAGE_STATIC] = "it is statically linked",
		[FP_IMAGE_32_BIT] = "it is a 32-bit program",
		[FP_IMAGE_FOREIGN] = ("it is not built for glibc on " FP_MACHINE_NAME),
		[FP_IMAGE_SANITIZED] = "it uses a sanitizer, which has its own malloc",
	};
	enum fp_image image = fp_image_classify(fd, (size_t)status->st_size, target->preload);

	program->obstacle = obstacles[image];
	program->refuses_preload = image != FP_IMAGE_PLAIN && image != FP_IMAGE_STATIC;
	if (program->obstacle)
		return;
	if (gains_privileges(program->path, status))
		program->obstacle = "it is set-uid, set-gid or has file capabilities";
	else if (getuid() != geteuid() || getgid() != getegid())
		program->obstacle = "its real and effective users or groups differ";
}

/* Without links, as the library names an executable. */
static void resolve(struct fp_program *program)
{
	char link[sizeof("/proc/self/fd/2147483647")] = "";
	int fd = fp_file_open(program->path, O_PATH);

	fp_text_append(link, sizeof(link), "/proc/self/fd/%d", fd);

	ssize_t length = readlink(link, program->path, sizeof(program->path) - 1);
	if (length > 0)
		program->path[length] = '\0';
	fp_file_close(fd);
}

static bool examine(struct fp_program *program, const struct fp_exec_target *target)
{
	struct stat status;
	bool runs = locate(program, target, &status);

	for (int depth = 0; runs && depth < SCRIPT_DEPTH; depth++) {
		int fd = fp_file_open(program->path, O_RDONLY);
		bool script = follow_script(program, fd);

		if (!script)
			find_obstacle(program, target, fd, &status);
		fp_file_close(fd);
		if (!script)
			return true;
		runs = is_executable(program->path, &status);
	}
	return false;
}

/* The loader drops LD_PRELOAD for a privileged program, and so for all that these go on to run. */
static bool runs_commands(const char *path)
{
	static const char *const names[] = { "doas", "newgrp", "pkexec", "sg", "su", "sudo" };

	for (size_t i = 0; i < FP_COUNT(names); i++)
		if (strcmp(basename(path), names[i]) == 0)
			return true;
	return false;
}

void fp_program_inspect(struct fp_program *program, const struct fp_exec_target *target,
			const struct fp_options *options)
{
	program->obstacle = NULL;
	program->refuses_preload = program->excused = false;
	program->found = examine(program, target);
	if (!program->found)
		return;

	bool hides_descendants = !program->obstacle && target->obstacle;
	if (hides_descendants)
		program->obstacle = target->obstacle;
	if (!program->obstacle)
		return;
	resolve(program);
	hides_descendants |= runs_commands(program->path);

	struct fp_program_names names = { program->path, target->file };
	program->excused = !fp_select_wanted(options, names) ||
			   (!hides_descendants && !fp_select_named(options, names) &&
			    fp_system_file(options, program->path));
}
