/* answer.h - how a standalone process asks the command about its records. */
#ifndef FP_RECORD_ANSWER_H
#define FP_RECORD_ANSWER_H

/* Hidden commands of the CLI. It exits with FP_ANSWER_BASE + enum fp_answer. */
#define FP_COMMAND_PRINT "--print-process"
#define FP_COMMAND_JUDGE "--judge-process"
#define FP_COMMAND_STACKS "--print-stacks" /* the free and alloc stacks of one finding */
#define FP_ANSWER_BASE 64

enum fp_answer { FP_ANSWER_CLEAN, FP_ANSWER_FINDINGS, FP_ANSWER_UNCHECKED, FP_ANSWER_NONE };

#endif
