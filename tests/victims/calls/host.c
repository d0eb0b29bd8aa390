/* A C program that runs the main() of a C++ plugin, found beside it and loaded locally. */
#include <dlfcn.h>

int main(int argc, char **argv)
{
	int (*run)(int, char **) = dlsym(dlopen(argv[1], RTLD_NOW | RTLD_LOCAL), "main");

	return run(argc - 1, argv + 1);
}
