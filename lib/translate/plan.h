/* plan.h - decide which checks a function gets, and where. */
#ifndef FP_TRANSLATE_PLAN_H
#define FP_TRANSLATE_PLAN_H

#include "lib/translate/graph.h"

/* A checkpoint, as yet in the workspace. */
struct fp_planned {
	struct fp_planned *next;
	bool on_way_in; /* only the previous node leads through it; such ones come first */
	struct fp_checkpoint point;
};

/* A smaller one lies within the red zone, which is cleared as a function is first entered. */
#define FP_SMALLEST_CLEARED_FRAME (FP_RED_ZONE - 16)

/* A quick look, which sets each node's candidate and idle. False if there is no candidate. */
bool fp_plan_find_candidates(struct fp_graph *graph);
/* Fills in each node's planned and accessed. Needs candidates and liveness. */
void fp_plan_make(struct fp_graph *graph);

#endif
