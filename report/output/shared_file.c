#include "report/output/shared_file.h"

#include <glib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <unistd.h>

#define TREE_ATTRIBUTE "user.fencepost.tree"

static bool belongs_to(int fd, const char *tree)
{
	size_t size = strlen(tree);
	g_autofree char *value = g_malloc0(size + 1);

	return fgetxattr(fd, TREE_ATTRIBUTE, value, size) > 0 && strcmp(value, tree) == 0;
}

static FILE *open_beside(const char *path, const struct fp_pending_report *pending)
{
	const char *dot = strrchr(basename(path), '.');
	const char *extension = dot ? dot : strchr(path, '\0');
	g_autofree char *beside = g_strdup_printf("%.*s.%d%s", (int)(extension - path), path,
						  pending->pid, extension);

	return fp_shared_file_open(beside, pending);
}

FILE *fp_shared_file_open(const char *path, const struct fp_pending_report *pending)
{
	FILE *file = fopen(path, "ae");

	if (!file)
		return NULL;

	int fd = fileno(file);

	flock(fd, LOCK_EX);
	if (!belongs_to(fd, pending->tree)) {
		/* Both fail on a pipe or a device, which needs neither. */
		(void)!ftruncate(fd, 0);
		if (!pending->clean)
			fsetxattr(fd, TREE_ATTRIBUTE, pending->tree, strlen(pending->tree), 0);
		return file;
	}
	if (pending->appendable && !pending->clean)
		return file;
	fclose(file);
	return pending->clean ? fopen("/dev/null", "we") : open_beside(path, pending);
}
