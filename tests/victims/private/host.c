/* Usage: host SONAME [bug]. Loads its own library of that name, through its RUNPATH. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	void *library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
	char *block = malloc(8); /* @block */

	puts(library && dlsym(library, "own_copy") ? "own" : "displaced");
	block[argc > 2 ? 8 : 7] = 1;
	free(block);
	return 0;
}
