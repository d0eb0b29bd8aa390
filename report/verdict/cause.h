/* cause.h - group the findings that one change would most likely fix.
 *
 * Findings of one kind have one cause if
 *   - they have the same guilty line, and their blocks the same origin (the line that allocated
 *     them); a leak, or damage that was found late, has only an origin;
 *   - one reads back what the other wrote out of bounds, in blocks of the same origin;
 *   - the blocks of one origin go wrong in the same way at many lines: the origin is at fault;
 *   - one line goes wrong on the blocks of many origins: the line is at fault.
 * Only findings that were judged alike are grouped, so grouping changes no verdict.
 */
#ifndef FP_VERDICT_CAUSE_H
#define FP_VERDICT_CAUSE_H

#include "report/model/model.h"

/* Fills report->causes from report->findings, in the order of their first findings. */
void fp_find_causes(struct fp_report *report);

#endif
