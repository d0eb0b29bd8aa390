/* Programs that link jemalloc, tcmalloc or mimalloc. */
#include "tests/support/harness.h"

#define STATIC_JEMALLOC "-DJEMALLOC -l:libjemalloc.a"

static void build(const char *library, const char *flags)
{
	require_program("c++");
	if (!strchr(run_shell("c++ -print-file-name=%s", library)->out, '/'))
		skip();
	assert_status(
		run_shell("c++ -g -w -pthread \"$SRCDIR/tests/victims/interop/allocators.cc\" %s",
			  flags),
		0);
}

static const struct link_case {
	const char *name, *library, *flags, *marker;
} links[] = {
	{ "jemalloc", "libjemalloc.so", "-DJEMALLOC -ljemalloc", "jemalloc" },
	{ "static jemalloc", "libjemalloc.a", STATIC_JEMALLOC, "jemalloc" },
	{ "tcmalloc", "libtcmalloc.so", "-DTCMALLOC -ltcmalloc", "tcmalloc" },
	{ "static tcmalloc", "libtcmalloc_minimal.a", "-DTCMALLOC -no-pie -l:libtcmalloc_minimal.a",
	  "tcmalloc" },
	{ "mimalloc", "libmimalloc.so", "-DMIMALLOC -lmimalloc", "mimalloc" },
};

static void is_checked(void **state)
{
	static const char *const kinds[] = { "overflow", "double-free", "leak" };
	const struct link_case *row = *state;

	build(row->library, row->flags);
	assert_status(RUN(.command = "./a.out", .mode = RUN_NATIVE), 0);
	assert_clean(RUN(.command = "./a.out"));
	assert_lacks(RUN(.command = "./a.out")->err, "decoded");
	assert_clean(RUN(.command = "./a.out", .mode = RUN_PRELOAD));
	assert_clean(RUN(.command = "sh -c './a.out leak; true'", .options = "--skip=a.out"));
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		const struct run *run = RUN(.command = format_text("./a.out %s", kinds[i]));

		assert_int_equal(count_findings(run, NULL), 1);
		assert_stack_at(run, assert_finding(run, kinds[i]), "alloc", row->marker);
	}
}

/* Its calls of mallocx() could not be found, and would mix the two heaps. */
static void stripped_stays_unchecked(void **state)
{
	(void)state;
	build("libjemalloc.a", STATIC_JEMALLOC " -s");

	const struct run *run = RUN(.command = "./a.out");

	assert_status(run, STATUS_UNCHECKED);
	assert_contains(run->err, "its own malloc, and is stripped");
}

/* Debian has no archive of mimalloc, so this allocator only has its names. */
static void inlined_stays_unchecked(void **state)
{
	(void)state;
	require_program("cc");
	write_scratch("alloc.c", "#include <stddef.h>\n"
				 "static _Alignas(16) char heap[1 << 20], *next = heap;\n"
				 "__attribute__((used)) void *mi_malloc(size_t n)\n"
				 "{ n = (n | 15) + 1; return (next += n) - n; }\n"
				 "void *malloc(size_t n) { return mi_malloc(n); }\n"
				 "void free(void *p) { *(char *volatile *)&next = next; }\n");
	write_scratch("main.c", "void *mi_malloc(unsigned long);\n"
				"int main(void) { return !mi_malloc(8); }\n");
	assert_status(run_shell("cc -O2 -g -flto -o merged main.c alloc.c && cc -O0 -c alloc.c && "
				"cc -O2 -g -flto -o apart main.c alloc.o"),
		      0);
	assert_status(RUN(.command = "./merged"), STATUS_UNCHECKED);
	assert_finding(RUN(.command = "./apart"), "leak");
}

int main(void)
{
	const struct CMUnitTest tests[] = { harness_test(stripped_stays_unchecked),
					    harness_test(inlined_stays_unchecked) };

	return RUN_TABLE(links, is_checked) + cmocka_run_group_tests(tests, NULL, NULL);
}
