/* process.h - read one of the processes of a JSON report. */
#ifndef FP_JSON_PROCESS_H
#define FP_JSON_PROCESS_H

#include "report/json/cursor.h"

/* Adds the process at the cursor to the cursor's report. */
void fp_json_read_process(struct fp_cursor *in);

#endif
