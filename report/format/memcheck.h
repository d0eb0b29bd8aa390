/* memcheck.h - findings in the terms of Valgrind's Memcheck, whose wording other tools parse. */
#ifndef FP_MEMCHECK_H
#define FP_MEMCHECK_H

#include "report/model/model.h"

/* The findings to show: tools that read Valgrind's output would count the baseline's as defects. */
struct fp_memcheck_list {
	GPtrArray *errors, *leaks; /* struct fp_report_finding */
};

struct fp_memcheck_list fp_memcheck_list(const struct fp_report *report);
void fp_memcheck_list_clear(struct fp_memcheck_list *list);

/* The process that a report is about: the first, or a blank one. */
const struct fp_report_process *fp_memcheck_process(const struct fp_report *report);

/* "InvalidWrite", "Leak_DefinitelyLost" and so on. */
const char *fp_memcheck_kind(const struct fp_report_finding *finding);

/* The rest append one line, without a newline, that is safe in the sense of safe.h. */

/* "Invalid write of size 4". */
void fp_memcheck_append_error(GString *out, const struct fp_report_finding *finding);
/* "24 bytes in 1 blocks are definitely lost in loss record 1 of 2". index counts from 0. */
void fp_memcheck_append_leak(GString *out, const struct fp_memcheck_list *list, guint index);
/* What introduces the stack of that role, when it is not the finding's first. */
void fp_memcheck_append_heading(GString *out, const struct fp_report_finding *finding,
				enum fp_stack_role role);
/* "1,024". */
void fp_memcheck_append_number(GString *out, uint64_t number);

/* The role of the stack that comes first, without a heading. The finding may lack it. */
enum fp_stack_role fp_memcheck_first_role(const struct fp_report_finding *finding);

#endif
