/* markup.h - put text into XML, HTML and JSON so that it stays text. */
#ifndef FP_MARKUP_H
#define FP_MARKUP_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Escapes lines that are safe in the sense of safe.h, for an element or a quoted attribute. */
void fp_append_markup(GString *out, const char *safe);
/* The same for a program's own bytes. NULL appends nothing. */
void fp_append_text(GString *out, const char *bytes);

/* A JSON string of a program's own bytes; NULL gives the empty string. */
json_t *fp_json_text(const char *bytes);
/* Appends value on one line, and releases it. False if it is NULL, as after a failed json_pack().
 */
bool fp_append_json(GString *out, json_t *value);

/* Moves text to out, so that a large report is never held whole. */
void fp_flush(FILE *out, GString *text);

#endif
