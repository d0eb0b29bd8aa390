/* rerun.h - fail, fill and align blocks as a rerun's configuration says; see shared.h. */
#ifndef FP_CONTROL_RERUN_H
#define FP_CONTROL_RERUN_H

#include "lib/control/rerun/shared.h"
#include "lib/heap/request.h"

/* NULL unless this process is part of a rerun. */
extern FP_HIDDEN struct fp_rerun_shared *fp_rerun_state;

/* Maps the shared state that --rerun-state names, if any. Call it before the first allocation. */
void fp_rerun_attach(void);

/* The calls below need it. */

/* Counts a request that has its number, and notes in it its ordinal. False if it is
 * to fail. */
bool fp_rerun_admit(struct fp_request *request);
size_t fp_rerun_least_alignment(const struct fp_request *request);
/* Fills the block from an offset on. */
void fp_rerun_fill(const struct fp_request *request, const struct fp_block *block, size_t offset);

#endif
