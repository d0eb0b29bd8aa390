/* <fencepost/crtdbg.h> from C. */
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#define _CRTDBG_MAP_ALLOC
#include "tests/victims/api/cases.h"

#include <fencepost/crtdbg.h>

static void *volatile kept[3];

static void dump(void)
{
	kept[0] = strdup("first");
	kept[1] = _malloc_dbg(20, _CLIENT_BLOCK | 3 << 16, "client.c", 7);
	kept[2] = _calloc_dbg(1, 4, _IGNORE_BLOCK, "ignored.c", 8);
	show(_CrtDumpMemoryLeaks());
}

static void nothing_to_dump(void)
{
	show(0);
	free(realloc(malloc(4), 8));
	_free_dbg(_malloc_dbg(4, _NORMAL_BLOCK, NULL, 0), _NORMAL_BLOCK);
	_aligned_free(_aligned_malloc(10, 64));
	_malloc_dbg(4, _CRT_BLOCK, NULL, 0);
	show(_CrtDumpMemoryLeaks());
}

static void dump_runtime(void)
{
	show(0);
	_CrtSetDbgFlag(_CRTDBG_ALLOC_MEM_DF | _CRTDBG_CHECK_CRT_DF);
	show(_CrtDumpMemoryLeaks());
}

static void states(void)
{
	_CrtMemState before, after, change;

	kept[0] = _malloc_dbg(11, _NORMAL_BLOCK, "old.c", 1);
	_CrtMemCheckpoint(&before);
	show(0);
	_CrtMemCheckpoint(&after);
	show(_CrtMemDifference(&change, &before, &after));
	kept[1] = _malloc_dbg(22, _NORMAL_BLOCK, "new.c", 2);
	_CrtMemCheckpoint(&after);
	show(_CrtMemDifference(&change, &before, &after));
	_CrtMemDumpStatistics(&change);
	_CrtMemDumpAllObjectsSince(&before);
}

static void flags(void)
{
	int original = _CrtSetDbgFlag(_CRTDBG_REPORT_FLAG);

	show(original);
	_CrtSetDbgFlag(original & ~_CRTDBG_ALLOC_MEM_DF);
	malloc(10);
	show(_CrtSetDbgFlag(original));
	show(_CrtDumpMemoryLeaks());
	show(_CrtSetBreakAlloc(1000000) == -1);
	show(_CrtSetBreakAlloc(-1));
}

static void break_alloc(void)
{
	long request = 0;

	_CrtIsMemoryBlock(kept[0] = malloc(1), 1, &request, NULL, NULL);
	_crtBreakAlloc = request + 2;
	kept[1] = malloc(1);
	fputs("one more", stderr);
	kept[2] = malloc(1);
}

static void check(void)
{
	char *block = malloc(10);

	show(_CrtCheckMemory());
	block[10] = 1;
	show(_CrtCheckMemory());
	free(block);
}

static void check_always(void)
{
	char *block = malloc(10);

	_CrtSetDbgFlag(_CRTDBG_ALLOC_MEM_DF | _CRTDBG_CHECK_ALWAYS_DF);
	block[10] = 1;	     /* @damage */
	kept[0] = malloc(1); /* @next */
	free(block);
}

static void identify(void)
{
	char *block = _malloc_dbg(12, _CLIENT_BLOCK | 5 << 16, "here.c", 9), *file = "";
	int line = 0;

	show(_CrtIsMemoryBlock(block, 12, NULL, &file, &line));
	printf("%s:%d ", file, line);
	show(_CrtIsMemoryBlock(block, 13, NULL, NULL, NULL));
	show(_CrtReportBlockType(block) == (_CLIENT_BLOCK | 5 << 16));
	show(_CrtIsValidHeapPointer(block));
	show(_CrtIsValidHeapPointer(&line));
	free(block);
}

static void dump_client(void *block, size_t size)
{
	_RPT2(_CRT_WARN, "%s of %zu\n", (char *)block, size);
}

static void count_client(void *block, void *count)
{
	*(size_t *)count += block != NULL;
}

static void clients(void)
{
	size_t count = 0;

	kept[0] = _strdup_dbg("widget", _CLIENT_BLOCK, NULL, 0);
	kept[1] = malloc(1);
	_CrtSetDumpClient(dump_client);
	_CrtDoForAllClientObjects(count_client, &count);
	show(count);
	_CrtMemDumpAllObjectsSince(NULL);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static int hook(int type, char *message, int *result)
{
	printf("hooked %d %s ", type, message);
	*result = 0;
	return 1;
}

static void reports(void)
{
	_RPT0(_CRT_WARN, "to the debugger");
	_CrtSetReportMode(_CRT_WARN, 0);
	_RPT0(_CRT_WARN, "nowhere");
	_CrtSetReportMode(_CRT_WARN, _CRTDBG_MODE_FILE);
	_CrtSetReportFile(_CRT_WARN, _CRTDBG_FILE_STDOUT);
	_RPT1(_CRT_WARN, "%s ", "output");
	_CrtSetReportHook(hook);
	_RPT0(_CRT_WARN, "last");
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static int passing_hook(int type, char *message, int *result)
{
	(void)result;
	printf("passed %d %s ", type, message);
	return 0;
}

static void hook_chain(void)
{
	show(_CrtSetReportHook2(_CRT_RPTHOOK_INSTALL, passing_hook));
	show(_CrtSetReportHook2(_CRT_RPTHOOK_INSTALL, hook));
	_RPT0(_CRT_WARN, "a");
	show(_CrtSetReportHook2(_CRT_RPTHOOK_INSTALL, passing_hook));
	_RPT0(_CRT_WARN, "b");
	show(_CrtSetReportHook2(_CRT_RPTHOOK_REMOVE, hook));
	show(_CrtSetReportHook2(_CRT_RPTHOOK_REMOVE, hook) == -1);
	_RPT0(_CRT_WARN, "unhooked");
}

static int refuse_thirteen(int operation, void *block, size_t size, int use, long request,
			   const unsigned char *file, int line)
{
	(void)file;
	(void)line;
	if (use != _CRT_BLOCK && request > 0)
		printf("%d:%d:%zu ", operation, block != NULL, size);
	return size != 13;
}

static void alloc_hook(void)
{
	_CrtSetAllocHook(refuse_thirteen);
	free(realloc(malloc(4), 8));
	show(malloc(13) == NULL);
	show(_CrtGetAllocHook() == refuse_thirteen);
	show(_CrtSetAllocHook(NULL) == refuse_thirteen);
	show((kept[0] = malloc(13)) != NULL);
}

static void resize(void)
{
	char *block = _recalloc(NULL, 2, 5);

	block[9] = 7;
	block = _recalloc(block, 100, 5);
	show(block[0] + block[9] + block[10] + block[499]);
	show(_recalloc(block, (size_t)-1, 2) == NULL);
	show(_expand(block, 400) == block);
	show(_expand(block, 5000) == NULL);
	free(block);
}

static void assertion(void)
{
	_ASSERTE(_CrtCheckMemory());
	_ASSERTE(1 + 1 == 3);
}

static void assertion_to_file(void)
{
	_CrtSetReportMode(_CRT_ASSERT, _CRTDBG_MODE_FILE);
	_CrtSetReportFile(_CRT_ASSERT, _CRTDBG_FILE_STDERR);
	assertion();
}

static const struct victim_case cases[] = {
	{ "dump", dump },
	{ "nothing-to-dump", nothing_to_dump },
	{ "dump-runtime", dump_runtime },
	{ "states", states },
	{ "flags", flags },
	{ "break", break_alloc },
	{ "check", check },
	{ "check-always", check_always },
	{ "identify", identify },
	{ "clients", clients },
	{ "reports", reports },
	{ "hook-chain", hook_chain },
	{ "alloc-hook", alloc_hook },
	{ "resize", resize },
	{ "assertion", assertion },
	{ "assertion-to-file", assertion_to_file },
};

int main(int argc, char **argv)
{
	return RUN_NAMED(cases, argc > 1 ? argv[1] : NULL);
}
// NOLINTEND(clang-analyzer-unix.Malloc)
