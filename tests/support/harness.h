/* harness.h - run programs under fencepost from cmocka tests, and check what they report.
 *
 * Adding to `make check` takes a line in tests/local.mk; the source is that name plus .c or .cc:
 *
 *   check_PROGRAMS += tests/unit/rules     a test (no need to add it to TESTS), linked with lib/,
 *   check_PROGRAMS += tests/e2e/leaks      cmocka, this harness, GLib and Jansson
 *   victims: tests/victims/leak/list       -O0 -g -fno-builtin -pthread
 *   victims: tests/victims/leak/list-O2    the same source at -O2, without frame pointers
 *   victims: tests/victims/leak/plugin.so  a shared object
 *
 * A test takes Automake's usual _SOURCES and _LDADD. A victim is adjusted with plain make:
 *
 *   tests/victims/a/b: private VICTIM_FLAGS = -fopenmp -lm
 *   tests/victims/a/b: tests/victims/a/libc1.so tests/victims/a/more.c     linked in
 *   tests/victims/a/b-static: tests/victims/a/b.c                          one more variant
 *           $(BUILD_VICTIM) -static
 *
 * `make check TESTS=tests/e2e/leaks` runs one test program. So does starting it by hand, after
 * `make tests/e2e/leaks victims`; TEST_FILTER='*glob*' then selects its cases. `make installcheck`
 * runs the end-to-end tests on the installed files.
 *
 * Commands and options are shell text. They run in the case's own scratch directory, in a new
 * session, with fencepost first on PATH and with these variables:
 *
 *   $VICTIMS  the built victims    $LIBFENCEPOST        libfencepost.so
 *   $SRCDIR   the source tree      $FENCEPOST_INCLUDE   the directory of fencepost.h
 *   $BUILDDIR the build tree       $SCRATCH             the scratch directory
 *
 * Whatever the harness returns is freed when the case ends. A failed check prints the command and
 * its output.
 */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <jansson.h>

enum { STATUS_FINDINGS = 23, STATUS_UNCHECKED = 125, STATUS_SIGNAL_BASE = 128 };

/* Running (run.c) */

enum run_mode { RUN_CLI, RUN_PRELOAD, RUN_NATIVE };

struct run_spec {
	const char *victim;  /* "leak/list cycle": a path under $VICTIMS, and arguments */
	const char *command; /* or any program and arguments */
	const char *script;  /* or a whole shell script, to which mode and options do not apply */
	enum run_mode mode;
	const char *options; /* fencepost's */
	const char *env;     /* "A=1 B=2" */
	const char *input;   /* arrives through a pipe; by default there is none */
	int timeout;	     /* seconds, 60 by default; running out fails the case */
};

struct run {
	const char *script; /* what the shell was given */
	int pid;
	int status;	 /* as the shell shows it: 128 + signal after death by a signal */
	int signal;	 /* or 0 */
	const char *out; /* standard output */
	const char *err; /* standard error, which includes the text report */
	json_t *json;	 /* the JSON report (by preload, the first process's), or NULL */
};

/* Waits for the command, then kills what is left of its process group. */
const struct run *run_spec(const struct run_spec *spec);
#define RUN(...) run_spec(&(struct run_spec){ __VA_ARGS__ })
const struct run *run_victim(const char *victim, const char *options);
const struct run *run_shell(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Checking (check.c) */

#define fail_run(run, ...) fail_run_at(__FILE__, __LINE__, run, __VA_ARGS__)
void fail_run_at(const char *file, int line, const struct run *run, const char *format, ...)
	G_GNUC_PRINTF(4, 5) G_GNUC_NORETURN;

void assert_status(const struct run *run, int status);
/* parts ends with NULL. */
void assert_in_order(const char *text, const char *const *parts);
#define assert_contains(text, ...) assert_in_order(text, (const char *const[]){ __VA_ARGS__, NULL })
void assert_lacks(const char *text, const char *part);
/* Status 0, and verdict "clean" if there is a JSON report. */
void assert_clean(const struct run *run);

/* Follows a path such as "stacks.error.0.line". NULL (or -1, or "") if nothing is there. */
json_t *json_at(const json_t *root, const char *path);
json_int_t json_int_at(const json_t *root, const char *path);
const char *json_text_at(const json_t *root, const char *path);

/* kind NULL counts those that gate. */
size_t count_findings(const struct run *run, const char *kind);
/* The first finding of that kind; fails the case if there is none. */
json_t *assert_finding(const struct run *run, const char *kind);

/* The line of source, a path from the top of the tree, whose comment holds the word @marker. */
int marker_line(const char *source, const char *marker);
/* The innermost frame of a stack ("error", "alloc" or "free") that lies in tests/victims/ must be
 * on a line whose comment holds the word @marker. */
void assert_stack_at(const struct run *run, const json_t *finding, const char *stack,
		     const char *marker);
bool stack_is_at(const json_t *finding, const char *stack, const char *marker);

/* The case's surroundings (case.c) */

/* The value of $VICTIMS or another of the variables above. */
const char *test_path(const char *variable);
const char *scratch_path(const char *name);
void write_scratch(const char *name, const char *text);
const char *read_scratch(const char *name);
json_t *read_scratch_json(const char *name);
const char *format_text(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Returns object, and destroys it when the case ends. */
void *keep_for_case(void *object, GDestroyNotify destroy);
/* Skips the case unless program is on PATH. */
void require_program(const char *program);
/* For a unit test of what Valgrind does not model: guard regions, the true address space. */
bool under_valgrind(void);

/* For cases outside a table: an entry of a CMUnitTest array. */
#define harness_test(function) cmocka_unit_test_teardown(function, end_case)
int end_case(void **state);

/* Tables (table.c) */

/* Runs check once for each row, passed as *state, and returns the number that failed. A row is
 * any struct whose first member is a string, which names the case. */
#define RUN_TABLE(rows, check) run_table(#rows, rows, G_N_ELEMENTS(rows), sizeof(*(rows)), check)
int run_table(const char *name, const void *rows, size_t count, size_t row_size,
	      CMUnitTestFunction check);

/* The same twice, with each --guard-method given to every run. Skips one that the kernel lacks. */
#define RUN_TABLE_ON_BOTH_BACKENDS(rows, check) \
	run_table_on_both_backends(#rows, rows, G_N_ELEMENTS(rows), sizeof(*(rows)), check)
int run_table_on_both_backends(const char *name, const void *rows, size_t count, size_t row_size,
			       CMUnitTestFunction check);
/* "--guard-method=..." inside such a table, otherwise "". */
const char *backend_option(void);
bool kernel_has_guard_regions(void);

/* The usual row, for RUN_TABLE(cases, check_case). What is NULL is not checked. */
enum { E2E_MAX_PARTS = 8 };
struct e2e_case {
	const char *victim, *options;
	int status;
	enum run_mode mode;
	const char *report[E2E_MAX_PARTS + 1];	   /* substrings of standard error, in order */
	const char *absent;			   /* not in standard error */
	const char *out;			   /* all of standard output */
	const char *kind;			   /* of a finding, and of all that gate */
	const char *error_at, *alloc_at, *free_at; /* markers for that finding's stacks */
};
void check_case(void **state);

#endif
