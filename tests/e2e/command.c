/* command.c - the fencepost command as a script or a test harness meets it, faults included. */
#include "tests/support/harness.h"

#include <signal.h>

enum { STATUS_SKIP = 77, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

/* Each script starts with this. build compiles a program that says "ran", or skips the case. */
static const char prelude[] =
	"T=$VICTIMS/process/tree; mkdir tmp; export TMPDIR=$PWD/tmp; mkfifo ready\n"
	"need() { \"$@\" >/dev/null 2>&1 || exit 77; }\n"
	"build() { echo 'int main(void) { return puts(\"ran\") < 0; }' >p.c\n"
	"	need cc -include stdio.h -o prog p.c \"$@\"; need ./prog; }\n"
	"install_in() { mkdir -p \"$1/.libs\"; cp \"$LIBFENCEPOST\" \"$1/.libs\"\n"
	"	cp \"$(command -v fencepost)\" \"$1\"; }\n"
	"as_root() { need test \"$(id -u)\" = 0; }\n"
	"open_to_all() { as_root; D=$(mktemp -d -p /tmp); trap 'rm -r \"$D\"' EXIT\n"
	"	install_in \"$D\"; cp \"$T\" \"$D\"; chmod -R a+rX \"$D\"; TMPDIR=$D; T=$D/tree; "
	"}\n";

#define FINDINGS STATUS_FINDINGS
#define UNCHECKED STATUS_UNCHECKED

struct script_case {
	const char *name, *script;
	int status;
	const char *out;       /* all of standard output; NULL for none */
	const char *report[4]; /* substrings of standard error, in order */
};

static const struct script_case usage[] = {
	{ "help", "fencepost --help | grep -c -e --guard-side -e --rerun-state", .status = 0,
	  .out = "1\n" },
	{ "version", "fencepost --version", .status = 0, .out = PACKAGE_STRING "\n" },
	{ "no program", "fencepost --quiet", .status = UNCHECKED, .report = { "no program" } },
	{ "bad option", "fencepost --gaurd=all $T say", .status = UNCHECKED,
	  .report = { "'--guard'" } },
	{ "bad variable", "FENCEPOST_OPTIONS=--fil=1 fencepost $T say", .status = UNCHECKED,
	  .report = { "FENCEPOST_OPTIONS", "'--fill'" } },
	{ "bad variable alone", "FENCEPOST_OPTIONS=--fil=1 LD_PRELOAD=$LIBFENCEPOST $T say",
	  .status = UNCHECKED, .report = { "'--fill'" } },
	{ "command line wins",
	  "FENCEPOST_OPTIONS='--error-exitcode=5 --json=a' fencepost --error-exitcode=6 --json=b "
	  "$T leak;"
	  "echo $? [ab]",
	  .status = 0, .out = "6 b\n" },
	{ "exit code 0", "fencepost --error-exitcode=0 $T leak fail", .status = 7,
	  .report = { "leak" } },
	{ "program's options", "fencepost -q echo --json=x -- y", .status = 0,
	  .out = "--json=x -- y\n" },
	{ "not found", "fencepost no-such-program", .status = STATUS_NOT_FOUND,
	  .report = { "no-such-program" } },
	{ "missing library", "cp $VICTIMS/process/tree-early .; fencepost ./tree-early",
	  .status = STATUS_NOT_FOUND, .report = { "early.so" } },
	{ "not executable", "touch file; fencepost ./file", .status = STATUS_CANNOT_RUN,
	  .report = { "./file" } },
	{ "script without #!", "echo \"$T leak\" >s; chmod +x s; fencepost ./s",
	  .status = FINDINGS },
	{ "standard input", "echo in | fencepost cat", .status = 0, .out = "in\n" },
	{ "closed descriptors", "fencepost --json=j $T descriptors <&- 2>&-; head -c1 j",
	  .status = 0, .out = "1 descriptors\n{" },
	{ "bad suppressions", "echo { >s; fencepost --suppressions=s $T say", .status = UNCHECKED,
	  .report = { "s:" } },
	{ "bad baseline", "echo { >b; fencepost --baseline=b $T say", .status = UNCHECKED,
	  .report = { "b:" } },
	{ "unwritable report", "fencepost --json=no/such $T say", .status = UNCHECKED,
	  .report = { "no/such" } },
	{ "full report", "fencepost --json=/dev/full $T say", .status = UNCHECKED, .out = "said\n",
	  .report = { "/dev/full" } },
	{ "moved, with spaces", "install_in a; mv a 'b c'; 'b c/fencepost' $T execle leak",
	  .status = FINDINGS, .report = { "lose" } },
	{ "alone, with spaces",
	  "install_in 'a b'; LD_LIBRARY_PATH='a b/.libs' LD_PRELOAD=libfencepost.so $T execv leak",
	  .status = FINDINGS, .report = { "lose" } },
	{ "reruns alone", "FENCEPOST_OPTIONS=--thorough LD_PRELOAD=$LIBFENCEPOST $T say",
	  .status = UNCHECKED, .report = { "--thorough" } },
	{ "no library",
	  "cp \"$(command -v fencepost)\" tmp; tmp/fencepost $T say; s=$?; rm tmp/*; exit $s",
	  .status = UNCHECKED, .report = { "libfencepost.so" } },
	{ "no command",
	  "cp \"$LIBFENCEPOST\" .; LD_PRELOAD=./libfencepost.so $T wander execv say leak misuse",
	  .status = FINDINGS, .out = "said\n",
	  .report = { "double-free", "/tree+0x", "100 bytes" } },
	{ "alone, one file for many",
	  "need python3 -c 'import os; os.setxattr(\".\", \"user.test\", b\"1\")'\n"
	  "alone() { FENCEPOST_OPTIONS='--json=r.json --log-file=log' LD_PRELOAD=$LIBFENCEPOST "
	  "\"$@\"; }\n"
	  "alone sh -c \"$T; $T leak; $T misuse; $T; :\"; cat log >&2\n"
	  "grep -h verdict r.json r.*.json; alone $T; grep verdict r.json",
	  .out = "\t\"verdict\": \"findings\",\n\t\"verdict\": \"findings\",\n\t\"verdict\": "
		 "\"clean\",\n",
	  .status = 0, .report = { "definitely lost", "double-free" } },
	{ "nested", "fencepost -q sh -c \"fencepost --log-file=log $T leak; echo \\$?\"",
	  .status = 0, .out = "23\n" },
};

static const struct script_case signals[] = {
	{ "own signal", "fencepost $T abort", .status = STATUS_SIGNAL_BASE + SIGABRT },
	{ "killed, so not counted", "fencepost $T kill", .status = STATUS_SIGNAL_BASE + SIGKILL,
	  .report = { "1 process, 1 without a leak scan;" } },
	{ "passed on", "fencepost $T catch-usr1 hang & cat ready; kill -USR1 $!; wait $!",
	  .status = 3 },
	{ "timed out", "fencepost $T misuse hang & cat ready; kill $!; wait $!", .status = FINDINGS,
	  .report = { "double-free" } },
	{ "timed out and clean", "fencepost $T hang & cat ready; kill $!; wait $!",
	  .status = STATUS_SIGNAL_BASE + SIGTERM },
	/* The one pipe that the command keeps is the line to its watchdog. */
	{ "killed",
	  "pipes() { find /proc/$1/fd -name '[3-9]' -lname 'pipe:*' -printf %M; }\n"
	  "{ fencepost $T misuse ignore-term hang & cat ready; kill $!\n"
	  "until [ \"$(pipes $! 2>&1)\" = l-wx------ ]; do sleep .05; done; kill -9 $!; } 2>&1 | "
	  "cat >&2",
	  .status = 0, .report = { "double-free" } },
	/* The first 28 signals: glibc keeps two of the later ones for itself. */
	{ "inherited state",
	  "state() { env --ignore-signal=CHLD,HUP --block-signal=USR2 \"$@\" grep -E "
	  "'^Sig(Ign|Blk)' /proc/self/status | grep -o '.......$'; }\n"
	  "need state; test \"$(state)\" = \"$(state fencepost)\"",
	  .status = 0 },
	{ "outlived",
	  "fencepost --wait=0 --json=j sh -c \"$T misuse hang & echo \\$! >pid; cat ready\"; s=$?\n"
	  "kill -9 $(cat pid); grep -c 'as it stood' j; exit $s",
	  .status = FINDINGS, .out = "1\n" },
	{ "started after the run",
	  "fencepost sh -c \"(cat ready; $T leak; echo \\$? >ready) &\"; : >ready; cat ready",
	  .status = 0, .out = "0\n" },
};

static const struct script_case programs[] = {
	{ "static", "build -static; fencepost ./prog", .status = UNCHECKED, .out = "ran\n",
	  .report = { "/prog", "statically linked", "--skip=prog" } },
	{ "static child", "build -static-pie; PATH=$PWD:$PATH fencepost env prog",
	  .status = UNCHECKED, .out = "ran\n", .report = { "statically linked" } },
	{ "static interpreter",
	  "build -static; echo \"#! $PWD/prog -x\" >s; chmod +x s; fencepost sh -c ./s",
	  .status = UNCHECKED, .out = "ran\n", .report = { "/prog", "statically linked" } },
	{ "static, skipped", "build -static; fencepost --skip=prog sh -c './prog; :'", .status = 0,
	  .out = "ran\n" },
	{ "static, the system's", "build -static; fencepost --system-prefix=. sh -c './prog; :'",
	  .status = 0, .out = "ran\n" },
	{ "static alone", "build -static; LD_PRELOAD=$LIBFENCEPOST sh -c ./prog", .status = 0,
	  .out = "ran\n", .report = { "statically linked" } },
	{ "32-bit", "build -m32; fencepost sh -c './prog 2>&1'", .status = UNCHECKED,
	  .out = "ran\n", .report = { "32-bit" } },
	{ "sanitizer", "build -fsanitize=address; fencepost ./prog", .status = UNCHECKED,
	  .out = "ran\n", .report = { "sanitizer" } },
	{ "sanitizer alone", "build -fsanitize=address; LD_PRELOAD=$LIBFENCEPOST ./prog",
	  .status = UNCHECKED, .report = { "sanitizer" } },
	{ "set-uid",
	  "as_root; build; chown 65534 prog; chmod u+s prog; findmnt -T . | grep -q nosuid && exit "
	  "77\n"
	  "grep -q 'NoNewPrivs:.1' /proc/self/status && exit 77; fencepost sh -c './prog 2>&1'",
	  .status = UNCHECKED, .out = "ran\n", .report = { "set-uid" } },
	{ "ldd", "need ldd $T; fencepost ldd $T | grep -c libfencepost", .status = 1,
	  .out = "0\n" },
	{ "skipped parent", "fencepost --only=tree sh -c \"$T leak; :\"", .status = FINDINGS,
	  .report = { "lose" } },
	{ "skipped child", "fencepost --skip=tree sh -c \"$T leak misuse; :\"", .status = 0 },
	{ "required script",
	  "echo '#!/bin/sh' >t.sh; chmod +x t.sh; fencepost --require='*.sh' ./t.sh", .status = 0 },
	{ "edited preload", "fencepost env LD_PRELOAD=libm.so.6 $T leak", .status = FINDINGS },
	{ "change of user", "open_to_all; $D/fencepost $T nobody fork execle leak",
	  .status = FINDINGS, .out = "child 0\n", .report = { "lose" } },
	{ "library out of reach",
	  "open_to_all; chmod 700 $D/.libs; $D/fencepost $T nobody execv say", .status = UNCHECKED,
	  .out = "said\n", .report = { "cannot load" } },
	{ "chroot", "need chroot / true; fencepost $T chroot fork misuse", .status = FINDINGS,
	  .out = "child 0\n", .report = { "misuse" } },
};

#define RECORDED "fencepost --records=r --log-file=log "

static const struct script_case records[] = {
	{ "private", "fencepost sh -c 'stat -c %a \"$TMPDIR\"/*'", .status = 0, .out = "600\n" },
	{ "shared",
	  "for step in leak misuse say; do " RECORDED "$T $step & done; wait; fencepost report r",
	  .status = FINDINGS, .out = "said\n", .report = { "double-free", "leak" } },
	{ "small",
	  RECORDED "$T leak; FENCEPOST_OPTIONS=--records=r LD_PRELOAD=$LIBFENCEPOST $T fork leak\n"
		   "find r -type f -size -9 | wc -l",
	  .status = 0, .out = "child 23\n2\n" },
	{ "killed alone",
	  "FENCEPOST_OPTIONS=--records=r/s LD_PRELOAD=$LIBFENCEPOST $T misuse kill; fencepost "
	  "report r",
	  .status = FINDINGS, .report = { "double-free" } },
	{ "judged anew", RECORDED "$T leak; fencepost report r --leaks=none", .status = 0 },
	{ "with JSON",
	  RECORDED "$T leak; mkdir j; fencepost --json=j/a.json --log-file=log $T misuse\n"
		   "echo '[]' >j/other.json; fencepost report r j",
	  .status = FINDINGS, .report = { "double-free", "leak" } },
	{ "rewritten JSON",
	  RECORDED "$T; fencepost --json=j --log-file=log $T leak\n"
		   "{ printf '%5000s' ''; cat j; } >r/padded.json; fencepost report r",
	  .status = FINDINGS, .report = { "leak" } },
	{ "version 1", "fencepost report \"$SRCDIR/tests/data/records-v1.fprec\"",
	  .status = FINDINGS,
	  .report = { "double-free: second free of a 24-byte block",
		      "40 bytes in 1 block definitely lost", "1 process; 2 of 2 blocks guarded" } },
	{ "nothing to read", "mkdir r; fencepost report r", .status = UNCHECKED,
	  .report = { "no records" } },
	{ "one path missing", RECORDED "$T; fencepost report r gone", .status = UNCHECKED,
	  .report = { "gone" } },
	{ "cut short", RECORDED "$T; truncate -s -8 r/*; fencepost report r", .status = UNCHECKED,
	  .report = { "cut short" } },
	{ "deleted", "fencepost sh -c \"$T misuse; rm tmp/*\"", .status = FINDINGS,
	  .report = { "double-free" } },
	{ "deleted too soon", "fencepost sh -c \"rm tmp/*; $T say\"", .status = UNCHECKED,
	  .out = "said\n", .report = { "cannot reach the record file" } },
	{ "deleted program", "cp $T gone; " RECORDED "./gone leak; rm gone; fencepost report r",
	  .status = FINDINGS, .report = { "gone" } },
	{ "unwritable", "touch r; fencepost --records=r $T say", .status = UNCHECKED,
	  .report = { "records" } },
	{ "unwritable alone",
	  "touch r; FENCEPOST_OPTIONS=--records=r LD_PRELOAD=$LIBFENCEPOST $T say",
	  .status = UNCHECKED, .report = { "records" } },
	{ "file size limit",
	  "ulimit -f 8; fencepost sh -c 'for i in $(seq 40); do env true; done' 2>&1 | grep -c "
	  "lost",
	  .status = 0, .out = "1\n" },
	{ "full disk",
	  "need unshare -rm mount -t tmpfs none tmp; exec unshare -rm sh -c 'mount -t tmpfs -o "
	  "size=4k none tmp\n"
	  "fencepost sh -c \"for i in \\$(seq 40 | xargs); do env true || echo broken; done\"'",
	  .status = UNCHECKED, .report = { "records were lost" } },
};

static void check_script(void **state)
{
	const struct script_case *row = *state;
	const struct run *run = run_shell("%s%s", prelude, row->script);

	if (run->status == STATUS_SKIP)
		skip();
	assert_status(run, row->status);
	assert_in_order(run->err, row->report);
	assert_lacks(run->err, "ld.so");
	assert_string_equal(run->out, row->out ? row->out : "");
	assert_string_equal(run_shell("ls -A tmp")->out, "");
}

int main(void)
{
	return RUN_TABLE(usage, check_script) + RUN_TABLE(signals, check_script) +
	       RUN_TABLE(programs, check_script) + RUN_TABLE(records, check_script);
}
