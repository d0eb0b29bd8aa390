/* The HTML page in Chromium. The cases are in tests/formats/page.py, where they share a browser. */
#include "tests/support/harness.h"

/* The distribution's Python has the module, though another may come first on PATH. */
#define PYTHON "/usr/bin/python3 -B"

static void page_works_in_a_browser(G_GNUC_UNUSED void **state)
{
	require_program("chromedriver");
	if (run_shell(PYTHON " -c 'import selenium'")->status)
		skip();
	assert_status(RUN(.script = "HOME=$PWD " PYTHON " \"$SRCDIR/tests/formats/page.py\"",
			  .timeout = 300),
		      0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { harness_test(page_works_in_a_browser) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
