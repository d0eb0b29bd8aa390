/* baseline.h - tell the findings that are known from the new ones.
 *
 * A finding is known if the baseline has its fingerprint. That changes with more than the bug, so
 * the rest are compared by signature, the closest matches first:
 *   1. the same lines, one for one;
 *   2. the same but for frames that one of them lacks;
 *   3. without source text, the same functions and block size, one for one;
 *   4. damage that was found late, and the writes to blocks from the same stacks.
 * In 1 to 3, a known finding that is already accounted for excuses nothing more, so a new path to a
 * known bug is new.
 */
#ifndef FP_BASELINE_H
#define FP_BASELINE_H

#include "lib/options/options.h"
#include "report/model/model.h"

struct fp_baseline;

/* Each of paths is a baseline file or a JSON report. NULL, with an error that names file, line and
 * cause, if one is bad. */
struct fp_baseline *fp_baseline_load(const struct fp_list *paths, GError **error);
/* Takes NULL. */
void fp_baseline_free(struct fp_baseline *baseline);

/* Sets baselined, known_blocks and resembles in each of report->findings, which are folded by
 * fingerprint and in the order in which they happened. Returns the baseline's findings that none of
 * them stands for; they live as long as report does. Call it once. */
GPtrArray *fp_baseline_compare(struct fp_baseline *baseline, struct fp_report *report);

#endif
