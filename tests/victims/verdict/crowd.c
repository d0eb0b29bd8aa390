/* Usage: crowd LIBRARY COUNT. Loads that many copies of the library. */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { LARGEST_LIBRARY = 1 << 20 };

int main(int argc, char **argv)
{
	int library = argc == 3 ? open(argv[1], O_RDONLY) : -1;

	if (library < 0 || signal(SIGHUP, SIG_IGN) == SIG_ERR)
		return 2;
	for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
		char name[64];

		(void)snprintf(name, sizeof(name), "./%ld.so", left);

		int copy = creat(name, 0700);
		if (sendfile(copy, library, &(off_t){ 0 }, LARGEST_LIBRARY) <= 0 ||
		    close(copy) != 0 || !dlopen(name, RTLD_NOW) || unlink(name) != 0)
			return 1;
	}
	return 0;
}
