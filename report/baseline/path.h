/* path.h - a stack, reduced to what another build of the same code would also have. */
#ifndef FP_BASELINE_PATH_H
#define FP_BASELINE_PATH_H

#include "report/model/model.h"

/* One of the user's frames; or any frame, in a stack that has none of theirs. */
struct fp_step {
	/* Without scope, parameters and template arguments; "?" if it has none. Interned. */
	const char *name;
	/* Hashes of the file's name and of the line's text, or 0 where that is not known. Baselines
	 * store them. */
	uint32_t file, text;
};

/* A path is an array of steps, innermost first. NULL stands for an absent stack. */
GArray *fp_path_new(const struct fp_report_stack *stack);

/* "parse#1a2b3c4d5e main#1a2b6f7081", for g_free(); and back, or NULL if text is malformed. */
char *fp_path_format(const GArray *path);
GArray *fp_path_parse(const char *text);

/* Could they be the same call? What either does not know is not held against them. */
bool fp_steps_agree(const struct fp_step *a, const struct fp_step *b);

/* How two paths may be the same. 0 is the same calls, by the text of their lines. */
enum fp_likeness {
	FP_LIKE_SHORTENED = 1, /* one lacks frames, as after a tail call or a lower --frames */
	FP_LIKE_BY_NAME = 2,   /* some line's text is unknown */
	FP_UNLIKE = 4,
};

/* Returns those bits. */
unsigned fp_paths_compare(const GArray *a, const GArray *b);

#endif
