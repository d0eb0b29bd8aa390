/* findings.c - exact accesses, unset bytes and coverage, from the library to each format. */
#include "tests/support/harness.h"

#include "lib/options/options.h"
#include "lib/record/coverage.h"
#include "lib/record/session.h"
#include "lib/record/wording.h"

#include <signal.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BLOCK = 4096 };

#define ACCESS(kind_, access_, size_, first_bad, block_size, ...)                               \
	{                                                                                       \
		.kind = FP_KIND_##kind_, .access = FP_ACCESS_##access_, .access_size = (size_), \
		.address = BLOCK + (first_bad), .block = { BLOCK, (block_size) }, __VA_ARGS__   \
	}
#define UNSET(use_, ...) ACCESS(UNINITIALIZED, READ, 4, 8, 24, .use = FP_USE_##use_, __VA_ARGS__)

static const struct wording {
	const char *message;
	struct fp_finding finding;
} wordings[] = {
	{ "write of 4 bytes just past the end of a 24-byte block",
	  ACCESS(OVERFLOW, WRITE, 4, 24, 24) },
	{ "read of 1 byte, starting 16 bytes past the end of an 8-byte block",
	  ACCESS(OVERFLOW, READ, 1, 24, 8) },
	{ "write of 14 bytes at offset 0 of a 6-byte block, running 8 bytes past its end",
	  ACCESS(OVERFLOW, WRITE, 14, 6, 6, .in_bounds = 6) },
	{ "read of 2 bytes, starting 1 byte before the start of an 11000-byte block",
	  ACCESS(UNDERFLOW, READ, 2, -1, 11000) },
	{ "read at offset 16 of a freed 80-byte block", ACCESS(USE_AFTER_FREE, READ, 0, 16, 80) },
	{ "3 bytes overwritten just past the end of a 110-byte block",
	  ACCESS(OVERFLOW, WRITE, 3, 110, 110, .detected = FP_DETECTED_FREE) },
	{ "a branch depends on 4 bytes that were never written, at offset 8 of a 24-byte block",
	  UNSET(BRANCH) },
	{ "an address may depend on heap memory that was never written",
	  { .kind = FP_KIND_UNINITIALIZED, .use = FP_USE_ADDRESS, .uncertain = true } },
};

static void word(const struct fp_finding *finding, char *message, size_t size)
{
	(finding->use ? fp_word_unset : fp_word_access)(message, size, finding);
}

static void check_wording(void **state)
{
	const struct wording *row = *state;
	char message[200] = "";

	word(&row->finding, message, sizeof(message));
	assert_string_equal(message, row->message);
}

/* Leaves in the scratch directory the records of a process that calls work and is then killed. */
static void record(void (*work)(const void *row), const void *row)
{
	const char *directory = test_path("SCRATCH");
	int status = 0;

	if (fork() == 0) {
		fp_options.records = directory;
		work(row);
		(void)raise(SIGKILL);
	}
	assert_true(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static const struct format_case {
	const char *name;
	struct fp_finding finding;
	const char *json, *xml, *suppression;
} formats[] = {
	{ "an instruction's access", ACCESS(OVERFLOW, READ, 4, 6, 6, .in_bounds = 2),
	  "\"in_bounds\": 2", "Invalid read of size 4<", "Memcheck:Addr4" },
	{ "a size that Memcheck lacks", ACCESS(OVERFLOW, WRITE, 64, 6, 6), "\"access_size\": 64",
	  "Invalid write of size 64<", "Fencepost:overflow" },
	{ "a branch", UNSET(BRANCH), "\"use\": \"branch\"", "<kind>UninitCondition",
	  "Memcheck:Cond" },
	{ "an address", UNSET(ADDRESS), "\"use\": \"address\"", "uninitialised value of size 8",
	  "Memcheck:Value8" },
	{ "an uncertain call", UNSET(CALL, .uncertain = true, .advisory = true),
	  "\"uncertain\": true", "Conditional jump or move", "Memcheck:Cond" },
	{ "output", UNSET(OUTPUT, .advisory = true), "\"use\": \"output\"", "<kind>SyscallParam",
	  "Fencepost:uninitialized" },
};

static void record_finding(const void *row)
{
	fp_record_finding(&((const struct format_case *)row)->finding);
}

static void check_formats(void **state)
{
	const struct format_case *row = *state;

	record(record_finding, row);
	run_shell("fencepost report --json=a *.fprec; "
		  "fencepost report --json=b --xml=xml --gen-suppressions=made a");
	assert_contains(read_scratch("b"), row->json);
	assert_contains(read_scratch("xml"), row->xml);
	assert_contains(read_scratch("made"), row->suppression);
	assert_contains(run_shell("fencepost report --suppressions=made a")->err, "1 suppressed");
}

static const struct coverage_case {
	const char *name;
	struct fp_coverage counts;
	const char *summary[3], *absent, *cause;
} coverages[] = {
	{ "whole",
	  { .translated = 37 },
	  { "; accesses checked in 37 functions" },
	  "not checked in",
	  "" },
	{ "in part",
	  { .translated = 37, .native = 2, .cause = FP_OBSTACLE_UNDECODABLE },
	  { "; accesses checked in 37 of 39 functions; accesses not checked in 2 functions of ",
	    "findings (an instruction cannot be decoded)" },
	  "guarded",
	  "undecodable" },
	{ "not at all",
	  { .cause = FP_OBSTACLE_SECCOMP },
	  { "; accesses not checked in ", "findings (a seccomp filter is in force)" },
	  "accesses checked",
	  "seccomp" },
};

static void record_coverage(const void *row)
{
	struct fp_coverage final = ((const struct coverage_case *)row)->counts;
	struct fp_coverage coverage = { .module = fp_module_at(getauxval(AT_PHDR)) };

	fp_record_coverage(&coverage);
	coverage.translated = final.translated;
	coverage.native = final.native;
	coverage.cause = final.cause;
	fp_record_coverage(&coverage);
}

static void check_coverage(void **state)
{
	const struct coverage_case *row = *state;

	record(record_coverage, row);

	const struct run *run =
		run_shell("fencepost report --json=a *.fprec 2>log; fencepost report a");
	const json_t *modules = json_at(read_scratch_json("a"), "processes.0.coverage");

	assert_in_order(run->err, row->summary);
	assert_lacks(run->err, row->absent);
	assert_int_equal(json_array_size(modules), 1);
	assert_int_equal(json_int_at(modules, "0.translated"), row->counts.translated);
	assert_string_equal(json_text_at(modules, "0.cause"), row->cause);
}

int main(void)
{
	return RUN_TABLE(wordings, check_wording) + RUN_TABLE(formats, check_formats) +
	       RUN_TABLE(coverages, check_coverage);
}
