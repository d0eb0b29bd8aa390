/* emit.h - write JSON piece by piece. Jansson's tree of a large report would fill the memory. */
#ifndef FP_JSON_EMIT_H
#define FP_JSON_EMIT_H

#include "report/json/fields.h"

#include <jansson.h>

/* Appends value with these of Jansson's flags, and releases it. False if value is NULL. */
bool fp_dump_json(GString *text, json_t *value, size_t flags);

/* Starts as { text }. The caller may empty text at any time. */
struct fp_emitter {
	GString *text;
	unsigned depth;
	unsigned flat_depth; /* from this depth on everything goes on one line; 0 for none */
	bool has_items;	     /* the innermost container has */
};

enum fp_layout { FP_LAYOUT_LINES, FP_LAYOUT_FLAT };

/* key is NULL in an array, and needs no escaping. bracket is '{' or '[', then '}' or ']'. */
void fp_emit_open(struct fp_emitter *out, const char *key, char bracket, enum fp_layout layout);
void fp_emit_close(struct fp_emitter *out, char bracket);

/* json is a complete value. */
void fp_emit_raw(struct fp_emitter *out, const char *key, const char *json);
void fp_emit_integer(struct fp_emitter *out, const char *key, int64_t value);
/* Bytes that are not UTF-8 become U+FFFD. */
void fp_emit_string(struct fp_emitter *out, const char *key, const char *text);
/* A NULL-ended list of them, as an array on one line. */
void fp_emit_strings(struct fp_emitter *out, const char *key, const char *const *texts);

/* The members that fields lists, into the open object; or as an object of their own. */
void fp_emit_fields(struct fp_emitter *out, const struct fp_field *fields, const void *owner);
void fp_emit_object(struct fp_emitter *out, const char *key, const struct fp_field *fields,
		    const void *owner);

#endif
