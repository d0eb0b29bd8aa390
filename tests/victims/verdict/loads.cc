// Usage: loads deep|namespace LIBRARY [bug]
#include <cstring>
#include <dlfcn.h>

int main(int argc, char **argv)
{
	void *library = std::strcmp(argv[1], "deep") == 0
				? dlopen(argv[2], RTLD_NOW | RTLD_DEEPBIND)
				: dlmopen(LM_ID_NEWLM, argv[2], RTLD_NOW);

	if (library)
		dlclose(library);

	int *numbers = new int[4];
	// NOLINTBEGIN(clang-analyzer-unix.MismatchedDeallocator,clang-diagnostic-mismatched-new-delete)
	if (argc > 3)
		delete numbers;
	// NOLINTEND(clang-analyzer-unix.MismatchedDeallocator,clang-diagnostic-mismatched-new-delete)
	else
		delete[] numbers;
}
