/* checks.h - the checks that take reruns. Each adds its findings, and a note on what it covered, to
 * the series' report. */
#ifndef FP_RERUN_CHECKS_H
#define FP_RERUN_CHECKS_H

#include "report/rerun/rerun.h"

/* Call before the first run, which it may adjust; then once that has started; then, with its
 * records read, to do whichever checks the options ask for. */
bool fp_series_begin(struct fp_series *series, struct fp_launch_request *first, GError **error);
void fp_series_started(struct fp_series *series);
void fp_series_run(struct fp_series *series, const struct fp_launch *first,
		   struct fp_report *report);

/* --thorough: the accesses that the first run could not see, and then fp_check_fills(). */
void fp_check_thoroughly(struct fp_series *series);

/* The fills that are tried beside the user's: zero, and one with each bit that it lacks. */
enum { FP_OTHER_FILLS = 2 };
uint8_t fp_other_fill(const struct fp_series *series, unsigned index);
/* The configuration for that fill in every block. */
struct fp_rerun_config fp_config_to_fill(uint8_t fill);
/* The options for a rerun that is only to show its outcome. */
struct fp_options fp_options_to_fill(const struct fp_series *series);
/* Will the run fail anyway, at a line that decides on the fill? That is more than a search finds.
 */
bool fp_fills_need_no_search(const struct fp_series *series);
/* Finds the bytes, if any, whose fill changes the outcome. */
void fp_check_fills(struct fp_series *series);

/* --fail-each. */
void fp_check_failures(struct fp_series *series);

#endif
