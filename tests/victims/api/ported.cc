// NOLINTBEGIN(cert-err58-cpp)
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks)
// A program as one writes it for Visual C++. With an argument, it leaks.
#define _CRTDBG_MAP_ALLOC
#include <fencepost/crtdbg.h>
#include <stdlib.h>

#include <string>

#define new new (_NORMAL_BLOCK, __FILE__, __LINE__)

struct Fussy {
	Fussy()
	{
		throw 1;
	}
};

static const std::string freed_after_main(100, 'x');

static void leak()
{
	new int[3]{ 0x41414141, 0, 0 }; // @new
}

int main(int argc, char ** /*argv*/)
{
	_CrtSetDbgFlag(_CRTDBG_ALLOC_MEM_DF | _CRTDBG_LEAK_CHECK_DF);
	_CrtSetReportMode(_CRT_WARN, _CRTDBG_MODE_FILE | _CRTDBG_MODE_DEBUG);
	_CrtSetReportFile(_CRT_WARN, _CRTDBG_FILE_STDERR);

	delete new int;
	delete[] new std::string[2];
	std::free(std::malloc(4));
	try {
		new Fussy;
	} catch (int) {
		printf("thrown ");
	}
	if (argc > 1)
		leak();
	return 0;
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
// NOLINTEND(cert-err58-cpp)
