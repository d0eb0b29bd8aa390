/* loops.h - find the loops from which checks can be hoisted. */
#ifndef FP_TRANSLATE_LOOPS_H
#define FP_TRANSLATE_LOOPS_H

#include "lib/translate/graph.h"

/* A run of nodes that ends in a jump to its first, and in which nothing can free a block. It is
 * entered only by direct jumps, or by falling into its first node. */
struct fp_loop {
	uint32_t first, last;
	fp_registers written;
};

/* Returns how many there are. They lie in the workspace. */
size_t fp_loops_find(const struct fp_graph *graph, struct fp_loop **loops);

#endif
