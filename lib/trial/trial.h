/* trial.h - carry out the orders of a rerun; see board.h. */
#ifndef FP_TRIAL_H
#define FP_TRIAL_H

#include "lib/heap/request.h"
#include "lib/trial/board.h"

/* NULL unless this process is part of a rerun. */
extern FP_HIDDEN struct fp_trial_board *fp_trial;

/* Maps the board that --trial names, if any. Call it before the first allocation. */
void fp_trial_start(void);

/* The calls below need a board. */

/* Counts a request that has its number, and notes in it what the orders say of it. False if it is
 * to fail. */
bool fp_trial_admit(struct fp_request *request);
size_t fp_trial_least_alignment(const struct fp_request *request);
/* Fills the block from an offset on. */
void fp_trial_fill(const struct fp_request *request, const struct fp_block *block, size_t offset);

#endif
