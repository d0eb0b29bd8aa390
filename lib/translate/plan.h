/* plan.h - decide which checks a function gets, and where. */
#ifndef FP_TRANSLATE_PLAN_H
#define FP_TRANSLATE_PLAN_H

#include "lib/translate/graph.h"

/* A checkpoint, as yet in the workspace. */
struct fp_planned {
	struct fp_planned *next;
	struct fp_checkpoint point;
};

/* Fills in each node's planned and accessed. Needs liveness. */
void fp_plan_make(struct fp_graph *graph);

#endif
