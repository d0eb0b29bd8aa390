/* alone.h - the report of a process that no CLI is watching.
 *
 * The process starts the CLI and feeds it its records on standard input. Nothing here calls malloc
 * or touches the program's descriptors, signal actions or children. Signal-safe, unless
 * fp_lock_any_held().
 */
#ifndef FP_PROCESS_ALONE_H
#define FP_PROCESS_ALONE_H

#include "lib/base.h"

/* Hidden commands of the CLI. It exits with FP_ANSWER_BASE + enum fp_answer. */
#define FP_COMMAND_PRINT "--print-process"
#define FP_COMMAND_JUDGE "--judge-process"
#define FP_ANSWER_BASE 64

enum fp_answer { FP_ANSWER_CLEAN, FP_ANSWER_FINDINGS, FP_ANSWER_UNCHECKED, FP_ANSWER_NONE };

/* Would a report say anything, or do the options ask for one anyway? */
bool fp_alone_has_report(void);

/* Prints the report, without symbols if the CLI cannot be run. Never FP_ANSWER_NONE. */
enum fp_answer fp_alone_report(void);

/* Do the findings so far gate, given the suppressions and the baseline? Prints nothing. */
bool fp_alone_gates(void);

/* Is a suppression file or baseline missing or malformed? If so, the cause has been printed. */
bool fp_alone_refuses_options(void);

#endif
