/* The Visual C++ interface, <fencepost/crtdbg.h>. */
#include "tests/support/harness.h"

#include <signal.h>

static const struct e2e_case checked[] = {
	{ "api/crt dump", .out = "1 ", .absent = "ignored.c",
	  .report = { "Detected memory leaks!\nDumping objects ->\nclient.c(7) : {",
		      "} client block at 0x0000", ", subtype 3, 20 bytes long.\n Data: <        ",
		      "crt.c(", "} normal block at 0x",
		      ", 6 bytes long.\n Data: <first > 66 69 72 73 74 00 \n",
		      "Object dump complete.\n" } },
	{ "api/crt nothing-to-dump", .out = "0 0 ", .absent = "Dumping" },
	{ "api/crt dump-runtime", .out = "0 1 ", .report = { "crt block at" } },
	{ "api/crt states", .out = "0 0 1 ", .absent = "old.c",
	  .report = { "0 bytes in 0 Free Blocks.\n22 bytes in 1 Normal Blocks.\n",
		      " in 1 CRT Blocks.\n", "Largest number used: ", "Total allocations: ",
		      "Dumping objects ->\nnew.c(2) : {" } },
	{ "api/crt flags", .out = "1 0 0 1 1000000 " },
	{ "api/crt break", "", STATUS_SIGNAL_BASE + SIGTRAP, .report = { "one more" } },
	{ "api/crt check", "", STATUS_FINDINGS, .out = "1 0 ", .kind = "overflow" },
	{ "api/crt check", "--access=none", STATUS_FINDINGS, .out = "1 0 ", .kind = "overflow" },
	{ "api/crt check-always", "", STATUS_FINDINGS, .kind = "overflow", .error_at = "damage",
	  .report = { "1 error;" } },
	{ "api/crt check-always", "--access=none", STATUS_FINDINGS, .kind = "overflow",
	  .error_at = "next" },
	{ "api/crt identify", .out = "1 here.c:9 0 1 1 0 " },
	{ "api/crt clients", .out = "1 ", .report = { "7 bytes long.\nwidget of 7\n" } },
	{ "api/crt reports", .out = "output hooked 0 last ", .report = { "to the debugger" },
	  .absent = "nowhere" },
	{ "api/crt hook-chain", .report = { "unhooked" },
	  .out = "1 1 hooked 0 a 2 passed 0 b hooked 0 b 0 1 passed 0 unhooked " },
	{ "api/crt alloc-hook", .out = "1:0:4 2:1:8 3:1:8 1:0:13 1 1 1 1 " },
	{ "api/crt resize", .out = "7 1 1 1 " },
	{ "api/crt assertion", "", STATUS_SIGNAL_BASE + SIGABRT,
	  .report = { "crt.c(", ") : Assertion failed: 1 + 1 == 3\n" } },
	{ "api/crt assertion-to-file", .report = { "Assertion failed" } },
	{ "api/ported", .out = "thrown ", .absent = "Detected" },
	{ "api/ported leak", "", STATUS_FINDINGS, .kind = "leak", .alloc_at = "new",
	  .absent = "crtdbg.h",
	  .report = { "Detected memory leaks!", "ported.cc(", "12 bytes long.\n Data: <AAAA" } },
	{ "api/ported leak", "", STATUS_FINDINGS, RUN_PRELOAD,
	  .report = { "Detected memory leaks!" } },
};

static const struct e2e_case native[] = {
	{ "api/crt dump", .mode = RUN_NATIVE, .out = "0 ", .absent = "Dumping" },
	{ "api/crt nothing-to-dump", .mode = RUN_NATIVE, .out = "0 0 " },
	{ "api/crt states", .mode = RUN_NATIVE, .out = "0 0 0 ", .absent = "Blocks" },
	{ "api/crt flags", .mode = RUN_NATIVE, .out = "0 0 0 0 0 " },
	{ "api/crt check", .mode = RUN_NATIVE, .out = "1 1 " },
	{ "api/crt identify", .mode = RUN_NATIVE, .out = "1 :0 1 0 1 1 " },
	{ "api/crt clients", .mode = RUN_NATIVE, .out = "0 " },
	{ "api/crt resize", .mode = RUN_NATIVE, .out = "7 1 1 1 " },
	{ "api/crt reports", .mode = RUN_NATIVE, .out = "" },
	{ "api/crt assertion", "", STATUS_SIGNAL_BASE + SIGABRT, RUN_NATIVE,
	  .report = { "Assertion failed" } },
	{ "api/ported leak", .mode = RUN_NATIVE, .out = "thrown ", .absent = "Detected" },
};

int main(void)
{
	return RUN_TABLE(checked, check_case) + RUN_TABLE(native, check_case) != 0;
}
