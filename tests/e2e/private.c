/* fencepost's libraries and the program's never displace each other. */
#include "tests/support/harness.h"

static const char *const sonames[] = { "libZydis.so.4.0", "libgcc_s.so.1", "liblzma.so.5",
				       "libunwind-x86_64.so.8", "libunwind.so.8" };

static void keeps_its_own_copy(void **state)
{
	const char *soname = *(const char *const *)*state;
	const struct run *run = run_victim(format_text("private/host %s", soname), NULL);

	assert_clean(run);
	assert_string_equal(run->out, "own\n");

	run = run_victim(format_text("private/host %s bug", soname), NULL);
	assert_stack_at(run, assert_finding(run, "overflow"), "alloc", "block");
}

static const struct e2e_case cases[] = {
	{ .victim = "private/host-linked libZydis.so.4.0", .out = "own\n" },
	{ .victim = "private/host-linked libZydis.so.4.0 bug",
	  .status = STATUS_FINDINGS,
	  .kind = "overflow",
	  .alloc_at = "block" },
	{ .victim = "private/cancel", .out = "cleaned up\n" },
};

static void needs_nothing_but_glibc(G_GNUC_UNUSED void **state)
{
	require_program("readelf");
	assert_string_equal(
		run_shell("readelf -d \"$LIBFENCEPOST\" | grep NEEDED | grep -o '\\[.*' | sort")
			->out,
		"[ld-linux-x86-64.so.2]\n[libc.so.6]\n");

	const char *symbols = run_shell("readelf -W --dyn-syms \"$LIBFENCEPOST\"")->out;
	assert_contains(symbols, " malloc\n");
	assert_lacks(symbols, "Zydis");
	assert_lacks(symbols, " _U");
	/* glibc 2.34 lacks it: fp_elf_at() serves instead. */
	assert_lacks(symbols, "_dl_find_object");
}

int main(void)
{
	const struct CMUnitTest tests[] = { harness_test(needs_nothing_but_glibc) };
	int failed = RUN_TABLE(sonames, keeps_its_own_copy);

	failed += RUN_TABLE(cases, check_case);
	failed += cmocka_run_group_tests(tests, NULL, NULL);
	return failed != 0;
}
