#include "lib/options/table.h"

#define LOST (1U << FP_LEAK_DEFINITE | 1U << FP_LEAK_INDIRECT)

/* clang-format off */
#define OPTIONS(X) /* member, default, name, type, value, help, other members of its row */ \
	X(log_file, NULL, "log-file", TEXT, "FILE", "write the text report to FILE, not standard error", \
	  .heading = "Reports (FILE may be - for standard output; %p is the process id)") \
	X(quiet, false, "quiet", FLAG, NULL, "print only findings and failures") \
	X(color, FP_COLOR_AUTO, "color", CHOICE, "auto|always|never", "colour the text report") \
	X(json, { 0 }, "json", LIST, "FILE", "also write a JSON report", .report = true) \
	X(sarif, { 0 }, "sarif", LIST, "FILE", "also write a SARIF report", .report = true) \
	X(junit, { 0 }, "junit", LIST, "FILE", "also write a JUnit XML report", .report = true) \
	X(xml, { 0 }, "xml", LIST, "FILE", "also write a report in Valgrind's XML", .report = true) \
	X(html, { 0 }, "html", LIST, "FILE", "also write a self-contained HTML page", .report = true) \
	X(profile, false, "profile", FLAG, NULL, "show what held the peak, and who allocates most", \
	  .inherited = true) \
	X(massif, { 0 }, "massif", LIST, "FILE", "also write that profile for ms_print", .report = true) \
	X(github, false, "github", FLAG, NULL, "also print GitHub Actions annotations") \
	X(records, NULL, "records", TEXT, "DIR", "keep the raw records, for 'fencepost report'") \
	X(debug_dir, { 0 }, "debug-dir", LIST, "DIR", "look for separate debug files in DIR too") \
	X(show_data, false, "show-data", FLAG, NULL, "show the first 16 bytes of each block", \
	  .inherited = true) \
	X(access, FP_CHECK_AUTO, "access", CHOICE, "auto|all|none", "whose loads and stores are checked", \
	  .heading = "Checking", .inherited = true) \
	X(unset, true, "unset", FLAG, NULL, "report decisions on unwritten heap bytes (default yes)", \
	  .inherited = true) \
	X(guard, FP_GUARD_AUTO, "guard", CHOICE, "auto|all|none", "which blocks get a guard page", \
	  .inherited = true) \
	X(guard_side, FP_SIDE_AUTO, "guard-side", CHOICE, "auto|after|before", \
	  "where the guard page lies", .inherited = true) \
	X(guard_method, FP_METHOD_AUTO, "guard-method", CHOICE, "auto|madvise|mprotect", \
	  "how guard pages are made", .inherited = true) \
	X(exact, false, "exact", FLAG, NULL, "align guarded blocks only as their size implies", \
	  .inherited = true) \
	X(focus, NULL, "focus", HEX, "ID", "guard every block of one allocation stack", \
	  .max = 32, .inherited = true) \
	X(frames, 30, "frames", NUMBER, "N", "frames kept of each stack (default 30)", \
	  .min = 1, .max = FP_MAX_FRAMES, .inherited = true) \
	X(quarantine, FP_MIB, "quarantine", SIZE, "SIZE", "freed memory held back (default 1M)", \
	  .max = (uint64_t)1 << 46, .inherited = true) \
	X(fill, 0xCD, "fill", NUMBER, "BYTE", "what new blocks hold (default 0xCD)", \
	  .max = UINT8_MAX, .inherited = true) \
	X(halt_on_error, false, "halt-on-error", FLAG, NULL, "end a process at its first error", \
	  .inherited = true) \
	X(debug, false, "debug", FLAG, NULL, "stop in gdb at each error", .inherited = true) \
	X(break_at, 0, "break-at", NUMBER, "REQUEST", "stop in the debugger at that allocation", \
	  .min = 1, .max = INT64_MAX, .inherited = true) \
	X(only, { 0 }, "only", LIST, "GLOB", "check only the executables that match", \
	  .heading = "Programs", .inherited = true) \
	X(skip, { 0 }, "skip", LIST, "GLOB", "do not check the executables that match", \
	  .inherited = true) \
	X(require, { 0 }, "require", LIST, "GLOB", "fail unless an executable that matches was checked") \
	X(user, { 0 }, "user", LIST, "GLOB", "count the modules that match as your own code", \
	  .inherited = true) \
	X(wait, 5, "wait", NUMBER, "SECONDS", \
	  "how long your processes may outlive the program (default 5)", .max = INT32_MAX) \
	X(leaks, LOST, "leaks", CLASSES, "CLASSES", "the leaks that gate (default definite,indirect)", \
	  .heading = "Leaks (CLASSES: all, none, or some of definite,indirect,possible,reachable)", \
	  .inherited = true) \
	X(also_shown, LOST, "show-leaks", CLASSES, "CLASSES", "the leaks listed besides those that gate", \
	  .inherited = true) \
	X(system_leaks, false, "system-leaks", FLAG, NULL, "let the leaks of system programs gate too", \
	  .inherited = true) \
	X(system_prefix, { 0 }, "system-prefix", LIST, "DIR", "count the files under DIR as the system's", \
	  .inherited = true) \
	X(leak_origins, false, "leak-origins", FLAG, NULL, "show where a lost block's last holder was freed", \
	  .inherited = true) \
	X(suppressions, { 0 }, "suppressions", LIST, "FILE", "read Valgrind or LSan suppressions", \
	  .heading = "Gating", .inherited = true) \
	X(gen_suppressions, NULL, "gen-suppressions", TEXT, "FILE", "write a suppression for each finding") \
	X(baseline, { 0 }, "baseline", LIST, "FILE", "gate only on findings that this baseline lacks", \
	  .inherited = true) \
	X(write_baseline, NULL, "write-baseline", TEXT, "FILE", "write the findings as a baseline to commit") \
	X(error_exitcode, 23, "error-exitcode", NUMBER, "N", "the status when a finding gates (default 23)", \
	  .max = UINT8_MAX, .inherited = true) \
	X(thorough, false, "thorough", FLAG, NULL, "rerun with other layouts and fills", \
	  .heading = "Reruns") \
	X(fail_alloc, 0, "fail-alloc", NUMBER, "REQUEST", "make that allocation fail", \
	  .min = 1, .max = INT64_MAX, .inherited = true) \
	X(fail_each, false, "fail-each", FLAG, NULL, "rerun for each allocation stack, failing it") \
	X(jobs, 1, "jobs", NUMBER, "N", "reruns at a time (default 1)", .min = 1, .max = 1024) \
	X(rerun_timeout, 0, "rerun-timeout", NUMBER, "SECONDS", \
	  "time limit of a rerun (default automatic)", .max = INT32_MAX) \
	X(as_valgrind, false, "as-valgrind", FLAG, NULL, NULL, .inherited = true) \
	X(rerun_state, NULL, "rerun-state", TEXT, "PATH", NULL, .inherited = true)
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): initial may be a braced list */
#define DEFAULT(member, initial, ...) .member = initial,
#define ROW(member, initial, name_, type_, value_, help_, ...) \
	{ .name = (name_),                                     \
	  .type = FP_OPTION_##type_,                           \
	  .value = (value_),                                   \
	  .help = (help_),                                     \
	  .offset = offsetof(struct fp_options, member),       \
	  __VA_ARGS__ },

const struct fp_options fp_option_defaults = { .show_leaks = LOST, OPTIONS(DEFAULT) };
struct fp_options fp_options = { .show_leaks = LOST, OPTIONS(DEFAULT) };
const struct fp_option fp_option_table[] = { OPTIONS(ROW) };
const size_t fp_option_count = FP_COUNT(fp_option_table);
