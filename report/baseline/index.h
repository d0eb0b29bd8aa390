/* index.h - find the few known findings that a new one could be, without trying them all. */
#ifndef FP_BASELINE_INDEX_H
#define FP_BASELINE_INDEX_H

#include "report/baseline/signature.h"

/* One finding of the baseline. */
struct fp_known {
	struct fp_signature *signature;
	bool seen;  /* some finding of the run stands for it */
	bool taken; /* it can stand for no other, so the index drops it */
};

struct fp_known_index;

/* known holds struct fp_known, which the index borrows. */
struct fp_known_index *fp_known_index_new(const GPtrArray *known);
void fp_known_index_free(struct fp_known_index *index);

/* Those that are not taken and share a step with signature. The rarest steps come first, and the
 * number is limited, so that matching a whole report takes linear time. */
GPtrArray *fp_known_index_near(struct fp_known_index *index, const struct fp_signature *signature);

#endif
