/* More bugs for tests/data/legacy/, for which release 0.1.0 named no block or another line. As in
 * legacy.c, edit neither the functions' names nor their lines. */
// NOLINTBEGIN(clang-analyzer-unix.Malloc,clang-analyzer-core.*,clang-analyzer-security.*)
#include <stdlib.h>
#include <string.h>

static char *kept;

static void stray_write(void)
{
	kept = malloc(200);
	kept[400] = 1;
	free(kept);
}

static void call_unset(void)
{
	void (**hook)(void) = malloc(sizeof(*hook));

	if (*hook)
		(*hook)();
	free((void *)hook);
}

int main(int argc, char **argv)
{
	if (argc > 1 && strcmp(argv[1], "write") == 0)
		stray_write();
	if (argc > 1 && strcmp(argv[1], "call") == 0)
		call_unset();
	return 0;
}
// NOLINTEND(clang-analyzer-unix.Malloc,clang-analyzer-core.*,clang-analyzer-security.*)
