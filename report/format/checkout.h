/* checkout.h - name source files as the repository does, which is how CI services find them. */
#ifndef FP_CHECKOUT_H
#define FP_CHECKOUT_H

#include "report/model/model.h"

struct fp_checkout;

/* The top of the checkout is the nearest directory with .git above the working directory; failing
 * that above the first finding's source; failing that the CI job's or the working directory. */
struct fp_checkout *fp_checkout_new(const struct fp_report *report);
void fp_checkout_free(struct fp_checkout *checkout);

/* Absolute, with symbolic links resolved. */
const char *fp_checkout_top(const struct fp_checkout *checkout);

/* The frame's source file or, without one, its module: relative to the top if it lies in the
 * checkout, else absolute. NULL if the frame has neither. Lives as long as checkout. */
const char *fp_checkout_path(struct fp_checkout *checkout, const struct fp_report_frame *frame);

/* Like fp_finding_location(), but prefers a line in the checkout to one in a dependency. */
const struct fp_report_frame *fp_checkout_location(struct fp_checkout *checkout,
						   const struct fp_report_finding *finding);

#endif
