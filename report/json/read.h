/* read.h - load a JSON report, to merge it or as a baseline. */
#ifndef FP_JSON_READ_H
#define FP_JSON_READ_H

#include "report/json/cursor.h"
#include "report/model/model.h"

/* Adds the file's contents to report, where a finding stays fixed only if every job that could have
 * had it says so. On failure the error names file, line and cause, and report may hold a part of
 * the file. */
bool fp_json_read(struct fp_report *report, const char *path, GError **error);

/* For the readers of its members: in is a cursor that fp_json_read() made. */
const struct fp_report_stack *fp_json_read_stack(struct fp_cursor *in);

/* Its two steps, for a caller that must first see what a file is. The text is NULL on failure. */
GString *fp_json_load(const char *path, GError **error);
bool fp_json_parse(struct fp_report *report, const char *path, const GString *text, GError **error);

#endif
