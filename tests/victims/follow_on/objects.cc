/* objects.cc - C++ bugs whose first bad step leads to a second. `objects CASE bug` has the bug. */
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDelete)
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks)
// NOLINTBEGIN(clang-analyzer-unix.MismatchedDeallocator)
#include <cstdio>
#include <cstring>
#include <new>

struct Named {
	virtual ~Named()
	{
		std::puts(name);
	}
	const char *name = "named";
};

struct Counted {
	~Counted()
	{
		std::printf("%ld\n", count);
	}
	long count = 0;
};

struct Sized {
	long size = 0;
};

struct Both : Sized, Counted {
};

int main(int argc, char **argv)
{
	const bool bug = argc > 2;

	if (std::strcmp(argv[1], "twice") == 0) {
		Named *object = new Named;
		delete object;
		if (bug)
			delete object; /* @twice */
	} else if (std::strcmp(argv[1], "brackets") == 0) {
		Counted *object = bug ? new Counted : new Counted[1]; /* @brackets */
		delete[] object;
	} else if (std::strcmp(argv[1], "second-base") == 0) {
		Both *object = new Both;
		if (bug)
			delete static_cast<Counted *>(object); /* @second-base */
		else
			delete object;
	} else {
		return new (std::nothrow) char[1UL << 41] != nullptr;
	}
	return 0;
}
// NOLINTEND(clang-analyzer-unix.MismatchedDeallocator)
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
// NOLINTEND(clang-analyzer-cplusplus.NewDelete)
