/* GLib, Python and Rust, with no options, and toolchains outside /usr. The Python and Rust cases
 * are the recipes of docs/other-allocators.md. */
#include "tests/support/harness.h"

static const struct e2e_case glib[] = {
	{ "interop/objects object", .status = 0 },
	{ "interop/objects object bug", .status = STATUS_FINDINGS, .kind = "leak",
	  .alloc_at = "object" },
	{ "interop/objects object bug", .status = STATUS_FINDINGS, .mode = RUN_PRELOAD },
	{ "interop/objects list", .status = 0 },
	{ "interop/objects list bug", .status = STATUS_FINDINGS, .kind = "use-after-free",
	  .alloc_at = "list" },
};

static void the_users_choice_stands(void **state)
{
	(void)state;
	assert_string_equal(
		RUN(.victim = "interop/objects variables", .env = "G_DEBUG=fatal-warnings")->out,
		"always-malloc fatal-warnings");
}

/* Debian's pytest is for Debian's Python, which need not be first on PATH. */
#define PYTHON "/usr/bin/python3"

static void require_python(void)
{
	require_program("cc");
	if (run_shell(PYTHON " -c 'import pytest' && " PYTHON "-config --includes")->status)
		skip();
}

static void build_extension(const char *flags)
{
	require_python();
	assert_status(run_shell("cp \"$SRCDIR\"/docs/examples/python/* . && cc -g -shared -fPIC %s "
				"$(" PYTHON "-config --includes) greeting.c -o greeting.so",
				flags),
		      0);
}

static const struct recipe_case {
	const char *name, *flags, *kind, *place;
} extensions[] = {
	{ "clean", "", NULL, NULL },
	{ "reference leak", "-DLEAK", "leak", "greet" },
	{ "overflow", "-DOVERFLOW", "overflow", "stars" },
}, crates[] = {
	{ "clean", "", NULL, NULL },
	{ "leak", "--features leak", "leak", "shout.c" },
	{ "overflow", "--features overflow", "overflow", "shout.c" },
};

static void check_outcome(const struct run *run, const struct recipe_case *row)
{
	if (!row->kind) {
		assert_clean(run);
		return;
	}
	assert_status(run, STATUS_FINDINGS);
	assert_finding(run, row->kind);
	assert_int_equal(count_findings(run, NULL), count_findings(run, row->kind));
	assert_contains(run->err, row->place);
}

static void check_extension(void **state)
{
	const struct recipe_case *row = *state;

	build_extension(row->flags);

	const struct run *run = RUN(.command = PYTHON " -m pytest");
	assert_contains(run->out, "2 passed");
	check_outcome(run, row);
}

static void python_keeps_its_pools_until_asked(void **state)
{
	enum { OBJECTS = 100000 };
	const char *script = format_text(
		PYTHON " -c 'import sys, zlib, _ctypes; sys.argv[1:] and __import__(sys.argv[1]); "
		       "[str(i) for i in range(%d)]'",
		OBJECTS);
	const char *with_extension = format_text("%s greeting", script);
	const char *count = "processes.0.allocations";

	(void)state;
	build_extension("");
	assert_true(json_int_at(RUN(.command = script)->json, count) < OBJECTS);
	assert_true(json_int_at(RUN(.command = with_extension)->json, count) > OBJECTS);
	assert_true(json_int_at(RUN(.command = with_extension, .mode = RUN_PRELOAD)->json, count) >
		    OBJECTS);
	assert_true(
		json_int_at(RUN(.command = with_extension, .env = "PYTHONMALLOC=pymalloc")->json,
			    count) < OBJECTS);
}

static void an_embedded_interpreters_leaks_do_not_gate(void **state)
{
	(void)state;
	require_python();
	write_scratch("host.c",
		      "#include <Python.h>\n"
		      "int main(int argc, char **argv)\n"
		      "{\n"
		      "	Py_Initialize();\n"
		      "	PyRun_SimpleString(\"import decimal, ctypes, json, socket\");\n"
		      "	if (argc > 1)\n"
		      "		PyBytes_FromString(argv[1]);\n"
		      "	return Py_FinalizeEx();\n"
		      "}\n");
	assert_status(run_shell("cc -g host.c $(" PYTHON "-config --includes --embed --ldflags)"),
		      0);
	assert_clean(RUN(.command = "./a.out"));
	check_outcome(RUN(.command = "./a.out dropped"),
		      &(struct recipe_case){ .kind = "leak", .place = "host.c:7" });
}

static void check_crate(void **state)
{
	const struct recipe_case *row = *state;

	require_program("cargo");
	assert_status(run_shell("cp -r \"$SRCDIR\"/docs/examples/rust/* . && chmod -R u+w ."), 0);

	const struct run *run = RUN(.command = format_text("cargo test --offline %s", row->flags));
	assert_contains(run->out, "1 passed");
	check_outcome(run, row);
}

/* Each script installs a program that leaks. */
static const struct toolchain_case {
	const char *name, *script, *options;
	int status;
} toolchains[] = {
	{ "rustup", "mark lib/rustlib/components; put bin/rustc", .status = 0 },
	{ "installed by cargo", "mark bin/rustup; put bin/tool", .status = STATUS_FINDINGS },
	{ "pyenv", "mark bin/pydoc3; put bin/python3.12", .status = 0 },
	{ "nvm", "mark include/node/node.h; put bin/node", .status = 0 },
	{ "only the name", "put bin/node", .status = STATUS_FINDINGS },
	{ "GCC", "mark lib/gcc/x; put libexec/gcc/x86_64-linux/15/cc1", .status = 0 },
	{ "beside GCC", "mark lib/gcc/x; put bin/mine", .status = STATUS_FINDINGS },
	{ "named by --user", "mark lib/gcc/x; put bin/gcc", "--user=gcc", STATUS_FINDINGS },
	{ "conda, copied", "put bin/tool; list bin/tool", .status = 0 },
	{ "conda, linked", "list bin/x; put bin/tool; ln opt/bin/tool cached", .status = 0 },
	{ "installed into conda", "put bin/tool; list bin/tools", .status = STATUS_FINDINGS },
	{ "published wheel", "wheel manylinux_2_28", .status = 0 },
	{ "wheel with debug information", "wheel manylinux_2_28 true", .status = STATUS_FINDINGS },
	{ "wheel built here", "wheel linux", .status = STATUS_FINDINGS },
	{ "wheel from a file", "wheel manylinux_2_28; touch $info/direct_url.json",
	  .status = STATUS_FINDINGS },
	{ "replaced in conda", "list bin/tool; touch -d yesterday opt/conda-meta/*; put bin/tool",
	  .status = STATUS_FINDINGS },
};

static void check_toolchain(void **state)
{
	const struct toolchain_case *row = *state;
	const struct run *install =
		run_shell("set -e; mark() { mkdir -p \"opt/${1%%/*}\"; touch \"opt/$1\"; }\n"
			  "put() { mark $1; cp \"$VICTIMS/interop/sanitizer\" opt/$1; chmod +x "
			  "opt/$1; printf opt/$1; }\n"
			  "wheel() { put site-packages/a/b; $2 strip -g opt/site-packages/a/b\n"
			  "	info=opt/site-packages/A-1.dist-info; mkdir $info\n"
			  "	echo a/b,sha256=,1 >$info/RECORD; echo Tag: cp3-abi3-$1_x86_64 "
			  ">$info/WHEEL; }\n"
			  "list() { mark conda-meta/a.json; echo \"{ \\\"files\\\": [\\\"$1\\\"] "
			  "}\" >opt/conda-meta/a.json; }\n%s",
			  row->script);

	assert_status(install, 0);
	assert_status(RUN(.command = format_text("%s leak", install->out), .options = row->options),
		      row->status);
}

int main(void)
{
	const struct CMUnitTest tests[] = { harness_test(the_users_choice_stands),
					    harness_test(python_keeps_its_pools_until_asked),
					    harness_test(
						    an_embedded_interpreters_leaks_do_not_gate) };

	return RUN_TABLE(glib, check_case) + RUN_TABLE(extensions, check_extension) +
	       RUN_TABLE(crates, check_crate) + RUN_TABLE(toolchains, check_toolchain) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
