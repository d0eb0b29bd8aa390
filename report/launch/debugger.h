/* debugger.h - start gdb on each process of a run that asks for it. See lib/record/debugger.h. */
#ifndef FP_LAUNCH_DEBUGGER_H
#define FP_LAUNCH_DEBUGGER_H

#include "report/model/model.h"

struct fp_debugger {
	int listener;
	int server; /* its process id; 0 if there is none */
};

/* records is the path of the run's record file. */
bool fp_debugger_start(struct fp_debugger *debugger, const char *records, GError **error);
/* Waits until the user has left gdb. */
void fp_debugger_finish(struct fp_debugger *debugger);

#endif
