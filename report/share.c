#include "report/share.h"

#include <glib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <unistd.h>

#define MARK "user.fencepost.tree"

static bool is_marked(int fd, const char *tree)
{
	size_t size = strlen(tree);
	g_autofree char *mark = g_malloc0(size + 1);

	return fgetxattr(fd, MARK, mark, size) > 0 && strcmp(mark, tree) == 0;
}

static FILE *open_beside(const char *path, const struct fp_share *share)
{
	const char *dot = strrchr(basename(path), '.');
	const char *extension = dot ? dot : strchr(path, '\0');
	g_autofree char *beside =
		g_strdup_printf("%.*s.%d%s", (int)(extension - path), path, share->pid, extension);

	return fp_share_open(beside, share);
}

FILE *fp_share_open(const char *path, const struct fp_share *share)
{
	FILE *file = fopen(path, "ae");

	if (!file)
		return NULL;

	int fd = fileno(file);

	flock(fd, LOCK_EX);
	if (!is_marked(fd, share->tree)) {
		/* Both fail on a pipe or a device, which needs neither. */
		(void)!ftruncate(fd, 0);
		if (!share->clean)
			fsetxattr(fd, MARK, share->tree, strlen(share->tree), 0);
		return file;
	}
	if (share->appendable && !share->clean)
		return file;
	fclose(file);
	return share->clean ? fopen("/dev/null", "we") : open_beside(path, share);
}
