/* debugger.h - how a process under --debug and gdb work together.
 *
 * At its first stop, a process connects to the CLI and sends the address of its struct fp_debuggee.
 * The CLI starts gdb on it, with commands that use that. The process hangs up once it runs on.
 */
#ifndef FP_RECORD_DEBUGGER_H
#define FP_RECORD_DEBUGGER_H

#include "lib/base/text.h"

#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

/* gdb takes it for an array of words, since the library may have no symbols. */
struct fp_debuggee {
	uintptr_t attached;  /* set by gdb */
	uintptr_t paused;    /* all code has its own bytes, so that breakpoints and steps work */
	void (*pause)(void); /* for gdb to call before it sets a breakpoint or steps */
	uintptr_t frame;     /* a pc, of the frame that gdb is to show instead of ours; or 0 */
	uintptr_t nudges; /* threads that gdb has sent FP_DEBUG_NUDGE, to have them checked again */
	void (*nothing)(void); /* returns at once */
};

/* It is never blocked. */
#define FP_DEBUG_NUDGE SIGBUS

/* An abstract name, after the run's record file. */
static inline struct sockaddr_un fp_debugger_address(const char *records)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	fp_text_append(address.sun_path + 1, sizeof(address.sun_path) - 1, "fencepost-debug/%s",
		       basename(records));
	return address;
}

#endif
