/* cursor.h - read a JSON file from front to back, without holding all of it as a tree.
 *
 * The cursor steps through objects and arrays, and Jansson parses the values in them. So memory
 * stays small, and an error knows its line. After an error every call does nothing and returns
 * zero, so callers need not check each step.
 */
#ifndef FP_JSON_CURSOR_H
#define FP_JSON_CURSOR_H

#include "report/json/fields.h"

#define FP_CURSOR_KEY_SIZE 32

struct fp_cursor {
	struct fp_report *report; /* interns the strings */
	const char *path;
	const char *start, *next, *end;
	char key[FP_CURSOR_KEY_SIZE]; /* of the latest member; empty if too long for one of ours */
	bool opened;		      /* the latest step went into a container */
	GError *error;		      /* "PATH:LINE: cause" */
};

/* At the start of text, which was read from path and must outlive the cursor. */
struct fp_cursor fp_cursor_start(struct fp_report *report, const char *path, const GString *text);

/* Sets the error, for the line that holds position, unless there is one. */
void fp_cursor_fail(struct fp_cursor *in, const char *position, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Where the next value starts. */
const char *fp_cursor_position(struct fp_cursor *in);

/* Steps into an object or array, whose bracket is '{' or '['. */
void fp_cursor_open(struct fp_cursor *in, char bracket);
/* Step to the next value in it, which the caller must then read or skip; or out of it, and return
 * false. Members that are null count as absent. */
bool fp_cursor_member(struct fp_cursor *in);
bool fp_cursor_element(struct fp_cursor *in);

bool fp_cursor_at(const struct fp_cursor *in, const char *key);
/* The index in names of the latest member's key, or -1. */
int fp_cursor_among(const struct fp_cursor *in, const char *const *names, size_t count);

void fp_cursor_skip(struct fp_cursor *in);
int64_t fp_cursor_integer(struct fp_cursor *in, int64_t least, int64_t most);
/* Reads the version of a format, and fails on one after latest. */
void fp_cursor_version(struct fp_cursor *in, int64_t latest);
const char *fp_cursor_string(struct fp_cursor *in);
/* Reads an array of them. The result is NULL-ended, and belongs to the report. */
const char *const *fp_cursor_strings(struct fp_cursor *in);
/* Reads one of names, and returns its index. */
int fp_cursor_name(struct fp_cursor *in, const char *const *names, size_t count);

/* Reads a member that is in no table of fields. False, with nothing read, for an unknown one. */
typedef bool fp_member_reader(struct fp_cursor *in, void *owner);
/* Reads an object into owner: what fields lists, then what other (or NULL) knows. Skips the rest.
 */
void fp_cursor_object(struct fp_cursor *in, const struct fp_field *fields, void *owner,
		      fp_member_reader *other);

#endif
