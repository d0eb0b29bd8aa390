/* The user's code inside a system program: it leaks as it is loaded, and then gets SIGHUP. */
#include <signal.h>
#include <stdlib.h>

__attribute__((constructor)) static void start(void)
{
	for (int i = 0; i < 10; i++) {
		void *volatile block = malloc(100);

		if (!getenv("LEAK"))
			free(block);
		block = NULL;
	} /* NOLINT(clang-analyzer-unix.Malloc): the planted bug */
	raise(SIGHUP);
}
