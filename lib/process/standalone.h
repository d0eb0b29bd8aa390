/* standalone.h - the report of a process that no CLI is watching.
 *
 * The process starts the CLI and feeds it its records on standard input. Nothing here calls malloc
 * or touches the program's descriptors, signal actions or children. Signal-safe, unless
 * fp_lock_any_held().
 */
#ifndef FP_PROCESS_STANDALONE_H
#define FP_PROCESS_STANDALONE_H

#include "lib/base/base.h"
#include "lib/record/answer.h"
#include "lib/record/record.h"
#include "lib/stack/stack.h"

/* Call from the constructor. */
void fp_standalone_start(void);

/* Would a report say anything, or do the options ask for one anyway? */
bool fp_standalone_has_report(void);

/* Prints the report, without symbols if the CLI cannot be run. Never FP_ANSWER_NONE. */
enum fp_answer fp_standalone_report(void);

/* Call after a gating error. Announces it, and leaves a process that prints the report if this one
 * never does, because it is killed or exits without libc. */
void fp_standalone_watch(const struct fp_finding *finding);

/* Prints where a block was freed, unless that is 0, and allocated, with names and lines. False if
 * the CLI cannot be run. */
bool fp_standalone_print_stacks(fp_stack_id freed, fp_stack_id allocated);

/* Do the findings so far gate, given the suppressions and the baseline? Prints nothing. */
bool fp_standalone_gates(void);

/* Is a suppression file or baseline missing or malformed? If so, the cause has been printed. */
bool fp_standalone_refuses_options(void);

#endif
