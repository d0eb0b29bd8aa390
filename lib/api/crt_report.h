/* crt_report.h - where the messages of <fencepost/crtdbg.h> go.
 *
 * Each function is the _Crt one of like name. type is _CRT_WARN, _CRT_ERROR or _CRT_ASSERT.
 */
#ifndef FP_API_CRT_REPORT_H
#define FP_API_CRT_REPORT_H

#include <fencepost/crtdbg.h>

int fp_crt_set_mode(int type, int mode);
_HFILE fp_crt_set_file(int type, _HFILE file);
_CRT_REPORT_HOOK fp_crt_set_hook(_CRT_REPORT_HOOK hook);
/* _CrtSetReportHook2(). */
int fp_crt_chain_hook(int mode, _CRT_REPORT_HOOK hook);

/* Returns 1 if the program should stop, 0 if not, and -1 for a bad type. Runs the program's hook
 * and uses its streams, so hold no lock. */
int fp_crt_report(int type, char *message);

#endif
