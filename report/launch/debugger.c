#include "report/launch/debugger.h"

#include "lib/record/debugger.h"
#include "report/launch/signals.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEBUGGER "gdb"
enum { POLL_MS = 50 };

static_assert(offsetof(struct fp_debuggee, nothing) == 5 * sizeof(uintptr_t) &&
		      offsetof(struct fp_debuggee, pause) == 2 * sizeof(uintptr_t) &&
		      FP_DEBUG_NUDGE == SIGBUS,
	      "as the commands have it");
#define ATTACHED "$fencepost[0]"
#define PAUSED "$fencepost[1]"
#define PAUSE "$fencepost[2]"
#define FRAME "$fencepost[3]"
#define NUDGES "$fencepost[4]"
#define NOTHING "$fencepost[5]"

/* Expressions are read in the language of the frame, which may be Rust or Fortran. The pipe
 * takes the warning that C is not that language. */
#define HOOK(command, action)                                              \
	"define hook-" command "\n | with language c -- fencepost-" action \
	" | cat >/dev/null\nend\n"

/* clang-format off */
static const char commands[] =
	/* Guard pages and checks fault in the ordinary way of things; a crash gets a stop of its own. */
	"handle SIGSEGV SIGBUS nostop noprint pass\n"
	/* That is how the library knows which functions to leave alone. */
	"set breakpoint always-inserted on\n"
	"set $fencepost_return = 0\n"

	"define fencepost-stop\n"
	" set $fencepost_return = 0\n"
	" if $_thread == 0\n"
	"  quit\n"
	" end\n"
	" set $fencepost_frame = " FRAME "\n"
	" set var " FRAME " = 0\n"
	" while $fencepost_frame && (unsigned long)$pc - $fencepost_frame > 1\n"
	"  up-silently\n"
	"  set $fencepost_return = $pc\n"
	" end\n"
	"end\n"
	HOOK("stop", "stop")

	/* The library has not paused for a stop at a breakpoint. */
	"define fencepost-pause\n"
	" if !" PAUSED "\n"
	"  call ((void (*)(void))" PAUSE ")()\n"
	" end\n"
	"end\n"
	HOOK("break", "pause") HOOK("tbreak", "pause") HOOK("rbreak", "pause") HOOK("dprintf", "pause")
	HOOK("enable", "pause") HOOK("watch", "pause") HOOK("disassemble", "pause")
	HOOK("stepi", "pause") HOOK("nexti", "pause") HOOK("finish", "pause")
	HOOK("until", "pause") HOOK("advance", "pause") HOOK("jump", "pause")

	/* A step starts from the frame that was shown. Its call may have been the end of a line, so
	 * the step is made from a function that returns there. */
	"define fencepost-return\n"
	" fencepost-pause\n"
	" if $fencepost_return\n"
	"  set $fencepost_caller = $fencepost_return\n"
	"  advance *$fencepost_caller\n"
	"  if $pc == $fencepost_caller\n"
	"   set $sp = (char *)$sp - 8\n"
	"   set var *(void **)$sp = $pc\n"
	"   set $pc = " NOTHING "\n"
	"  end\n"
	" end\n"
	"end\n"
	HOOK("next", "return") HOOK("step", "return")

	/* Not in place of the program's own signal, nor needlessly into a system call. */
	"define fencepost-nudge\n"
	" if ($_thread == $fencepost_thread || $orig_rax < 0) && "
		"($_siginfo.si_signo == " G_STRINGIFY(SIGTRAP) " || $_siginfo.si_signo == "
		G_STRINGIFY(SIGSTOP) " || $_siginfo.si_signo == " G_STRINGIFY(SIGINT) ")\n"
	"  set var " NUDGES " += 1\n"
	"  queue-signal SIGBUS\n"
	" end\n"
	"end\n"
	"define fencepost-continue\n"
	" if $_thread && " PAUSED "\n"
	"  set $fencepost_thread = $_thread\n"
	"  thread apply all -q fencepost-nudge\n"
	" end\n"
	"end\n"
	HOOK("continue", "continue") HOOK("detach", "continue");
/* clang-format on */

static GPid start_gdb(int pid, uintptr_t debuggee)
{
	int script = memfd_create("commands", 0);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", script);
	g_autofree char *number = g_strdup_printf("%d", pid);
	g_autofree char *text = g_strdup_printf("set $fencepost = (unsigned long *)%" PRIuPTR "\n%s"
						"set var " ATTACHED " = 1\n",
						debuggee, commands);
	const char *argv[] = { DEBUGGER, "-q",	     "-iex", "set print symbol-loading off",
			       "-p",	 number,     "-x",   path,
			       "-ex",	 "continue", NULL };
	g_autoptr(GError) error = NULL;
	GPid gdb = 0;

	if (write(script, text, strlen(text)) < 0 ||
	    !g_spawn_async(NULL, (char **)argv, NULL,
			   G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN |
				   G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_DO_NOT_REAP_CHILD,
			   NULL, NULL, &gdb, &error))
		g_printerr("fencepost: cannot run " DEBUGGER ": %s\n",
			   error ? error->message : g_strerror(errno));
	close(script);
	return gdb;
}

/* There is one terminal, so the next process waits until this one runs on. */
static void attend(int connection)
{
	struct ucred peer;
	uintptr_t debuggee;

	if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) !=
		    0 ||
	    peer.uid != geteuid() ||
	    read(connection, &debuggee, sizeof(debuggee)) != sizeof(debuggee))
		return;

	GPid gdb = start_gdb(peer.pid, debuggee);
	while (gdb && waitpid(gdb, NULL, WNOHANG) == 0 &&
	       poll(&(struct pollfd){ connection, POLLIN, 0 }, 1, POLL_MS) <= 0)
		continue;
}

static void ignore(int number G_GNUC_UNUSED)
{
}

static G_GNUC_NORETURN void serve(int listener)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
	/* What is typed at gdb reaches us too. */
	signal(SIGINT, ignore);
	signal(SIGQUIT, ignore);
	fp_cli_signals_release();
	signal(SIGCHLD, SIG_DFL);
	for (int connection; (connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;
	     close(connection))
		attend(connection);
	while (wait(NULL) > 0)
		continue;
	_exit(EXIT_SUCCESS);
}

bool fp_debugger_start(struct fp_debugger *debugger, const char *records, GError **error)
{
	struct sockaddr_un address = fp_debugger_address(records);
	g_autofree char *program = g_find_program_in_path(DEBUGGER);

	if (!program) {
		g_set_error(error, FP_ERROR, 0, "--debug needs " DEBUGGER ", which is not on PATH");
		return false;
	}
	debugger->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (bind(debugger->listener, (struct sockaddr *)&address, sizeof(address)) != 0 ||
	    listen(debugger->listener, SOMAXCONN) != 0 || (debugger->server = fork()) < 0) {
		g_set_error(error, FP_ERROR, 0, "cannot prepare for " DEBUGGER ": %s",
			    g_strerror(errno));
		close(debugger->listener);
		debugger->server = 0;
		return false;
	}
	if (debugger->server == 0)
		serve(debugger->listener);
	return true;
}

void fp_debugger_finish(struct fp_debugger *debugger)
{
	if (!debugger->server)
		return;
	shutdown(debugger->listener, SHUT_RDWR);
	close(debugger->listener);
	waitpid(debugger->server, NULL, 0);
	debugger->server = 0;
}
