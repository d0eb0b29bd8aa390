/* input.h - give every rerun the standard input that the first run had. */
#ifndef FP_RERUN_INPUT_H
#define FP_RERUN_INPUT_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct fp_input {
	int first;    /* a pipe for the first run, to close once that has started; or 0 */
	int copy;     /* a file that holds the input, or -1 for a terminal or a device */
	off_t offset; /* where it starts in there */
};

/* A pipe is copied as the first run reads it, since it may never end. */
bool fp_input_begin(struct fp_input *input, GError **error);

/* In the process of the first run: takes its end of the pipe, if there is one. */
void fp_input_connect(void *input);

/* A new descriptor at the start of the input, or -1. */
int fp_input_replay(const struct fp_input *input);

/* A descriptor for an empty temporary file that has no name, or -1. */
int fp_scratch_file(GError **error);

#endif
