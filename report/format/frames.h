/* frames.h - stacks as text, and the colours of the text report. */
#ifndef FP_FRAMES_H
#define FP_FRAMES_H

#include "report/model/model.h"

enum fp_style {
	FP_STYLE_PLAIN,
	FP_STYLE_BOLD,
	FP_STYLE_DIM,
	FP_STYLE_BAD,
	FP_STYLE_WARNING,
	FP_STYLE_GOOD,
	FP_STYLE_SOURCE
};

/* Changes the style of the text that follows, if color is set. */
void fp_append_style(GString *out, enum fp_style style, bool color);

/* Is path the directory in which we run? */
bool fp_is_current_directory(const char *path);
/* Appends path, relative to that directory if it lies below it. */
void fp_append_path(GString *out, const char *path);

/* "append at buf.c:31", or "append (libbuf.so+0x11a9)" without a line. */
void fp_append_frame(GString *out, const struct fp_report_frame *frame);
/* A line for each frame, but that recursion and long runs of library frames are abridged.
 * highlighted, one of the frames or NULL, is followed by its source. Callers that it shares with
 * earlier, a stack that the reader has just seen or NULL, are only counted. */
void fp_append_stack(GString *out, const struct fp_report_stack *stack,
		     const struct fp_report_frame *highlighted,
		     const struct fp_report_stack *earlier, bool color);

#endif
