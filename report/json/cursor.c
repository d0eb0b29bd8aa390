#include "report/json/cursor.h"

#include "report/text/file.h"
#include "report/text/safe.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#define EXACT_DOUBLES 0x1p53

struct fp_cursor fp_cursor_start(struct fp_report *report, const char *path, const GString *text)
{
	return (struct fp_cursor){ .report = report,
				   .path = path,
				   .start = text->str,
				   .next = fp_skip_byte_order_mark(text->str),
				   .end = text->str + text->len };
}

void fp_cursor_fail(struct fp_cursor *in, const char *position, const char *format, ...)
{
	size_t line = 1;
	va_list arguments;

	if (in->error)
		return;
	for (const char *byte = in->start; byte < position && byte + 1 < in->end; byte++)
		line += *byte == '\n';
	va_start(arguments, format);
	g_autofree char *cause = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	g_autofree char *safe = fp_safe(cause);

	in->error = g_error_new(FP_ERROR, 0, "%s:%zu: %s", in->path, line, safe);
	in->next = in->end;
}

const char *fp_cursor_position(struct fp_cursor *in)
{
	while (in->next < in->end && g_ascii_isspace(*in->next))
		in->next++;
	return in->next;
}

static bool take(struct fp_cursor *in, const char *token)
{
	const char *position = fp_cursor_position(in);
	size_t length = strlen(token);

	if ((size_t)(in->end - position) < length || memcmp(position, token, length) != 0)
		return false;
	in->next += length;
	return true;
}

static void expected(struct fp_cursor *in, const char *position, const char *what)
{
	if (position == in->end)
		fp_cursor_fail(in, position, "the file ends too early: expected %s", what);
	else if (*in->key)
		fp_cursor_fail(in, position, "expected %s after \"%s\"", what, in->key);
	else
		fp_cursor_fail(in, position, "expected %s", what);
}

/* A new reference, or NULL. */
static json_t *take_value(struct fp_cursor *in)
{
	const char *position = fp_cursor_position(in);
	json_error_t error;

	if (position == in->end) {
		expected(in, position, "a value");
		return NULL;
	}

	json_t *value = json_loadb(position, (size_t)(in->end - position),
				   JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);

	in->next += MAX(error.position, 0);
	if (!value)
		fp_cursor_fail(in, in->next - (in->next > position), "%s", error.text);
	return value;
}

void fp_cursor_skip(struct fp_cursor *in)
{
	json_decref(take_value(in));
}

void fp_cursor_open(struct fp_cursor *in, char bracket)
{
	if (!take(in, bracket == '{' ? "{" : "["))
		expected(in, in->next, bracket == '{' ? "an object" : "an array");
	in->opened = true;
}

static bool next_item(struct fp_cursor *in, const char *bracket)
{
	bool first = in->opened;

	in->opened = false;
	if (take(in, bracket))
		return false;
	if (!first && !take(in, ","))
		expected(in, in->next, *bracket == '}' ? "',' or '}'" : "',' or ']'");
	return !in->error;
}

bool fp_cursor_element(struct fp_cursor *in)
{
	return next_item(in, "]");
}

static void take_key(struct fp_cursor *in)
{
	const char *position = fp_cursor_position(in);
	json_auto_t *key = take_value(in);

	if (!json_is_string(key))
		expected(in, position, "the name of a member");
	else if (g_strlcpy(in->key, json_string_value(key), sizeof(in->key)) >= sizeof(in->key))
		*in->key = '\0';
	if (!take(in, ":"))
		expected(in, in->next, "':'");
}

bool fp_cursor_member(struct fp_cursor *in)
{
	while (next_item(in, "}")) {
		take_key(in);
		if (!take(in, "null"))
			return !in->error;
	}
	return false;
}

bool fp_cursor_at(const struct fp_cursor *in, const char *key)
{
	return strcmp(in->key, key) == 0;
}

static int index_of(const char *name, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (strcmp(name, names[i]) == 0)
			return (int)i;
	return -1;
}

int fp_cursor_among(const struct fp_cursor *in, const char *const *names, size_t count)
{
	return index_of(in->key, names, count);
}

int64_t fp_cursor_integer(struct fp_cursor *in, int64_t least, int64_t most)
{
	const char *position = fp_cursor_position(in);
	json_auto_t *value = take_value(in);
	/* To JSON, 24.0 is 24. */
	double real = json_real_value(value);
	int64_t number = json_is_real(value) && ABS(real) < EXACT_DOUBLES
				 ? (int64_t)real
				 : json_integer_value(value);

	if (!json_is_number(value) || (json_is_real(value) && (double)number != real))
		expected(in, position, "a whole number");
	else if (number < least || number > most)
		fp_cursor_fail(in, position, "%" PRId64 " is out of range for \"%s\"", number,
			       in->key);
	return in->error ? 0 : number;
}

void fp_cursor_version(struct fp_cursor *in, int64_t latest)
{
	const char *position = fp_cursor_position(in);
	int64_t version = fp_cursor_integer(in, 1, INT64_MAX);

	if (version > latest)
		fp_cursor_fail(in, position,
			       "a file of version %" PRId64 " needs a newer fencepost", version);
}

const char *fp_cursor_string(struct fp_cursor *in)
{
	const char *position = fp_cursor_position(in);
	json_auto_t *value = take_value(in);

	if (!json_is_string(value))
		expected(in, position, "a string");
	return fp_report_string(in->report, json_string_value(value));
}

const char *const *fp_cursor_strings(struct fp_cursor *in)
{
	g_autoptr(GPtrArray) words = g_ptr_array_new();

	for (fp_cursor_open(in, '['); fp_cursor_element(in);)
		g_ptr_array_add(words, (gpointer)fp_cursor_string(in));
	g_ptr_array_add(words, NULL);
	return fp_report_copy(in->report, words->pdata, words->len * sizeof(*words->pdata));
}

int fp_cursor_name(struct fp_cursor *in, const char *const *names, size_t count)
{
	const char *position = fp_cursor_position(in);
	const char *name = fp_cursor_string(in);
	int index = name ? index_of(name, names, count) : 0;

	if (index < 0)
		fp_cursor_fail(in, position, "unknown %s \"%.40s\"", in->key, name);
	return MAX(index, 0);
}

static bool take_bool(struct fp_cursor *in)
{
	if (take(in, "true"))
		return true;
	if (!take(in, "false"))
		expected(in, in->next, "true or false");
	return false;
}

static double take_real(struct fp_cursor *in)
{
	const char *position = fp_cursor_position(in);
	json_auto_t *value = take_value(in);

	if (!json_is_number(value))
		expected(in, position, "a number");
	return json_number_value(value);
}

static void read_field(struct fp_cursor *in, const struct fp_field *field, void *member)
{
	switch (field->type) {
	case FP_FIELD_BOOL:
		*(bool *)member = take_bool(in);
		break;
	case FP_FIELD_INT:
		*(int *)member = (int)fp_cursor_integer(in, 0, INT_MAX);
		break;
	case FP_FIELD_COUNT:
	case FP_FIELD_WORD:
		*(int64_t *)member = fp_cursor_integer(
			in, field->type == FP_FIELD_WORD ? INT64_MIN : 0, INT64_MAX);
		break;
	case FP_FIELD_REAL:
		*(double *)member = take_real(in);
		break;
	case FP_FIELD_STRING:
		*(const char **)member = fp_cursor_string(in);
		break;
	case FP_FIELD_NAME:
		*(int *)member = fp_cursor_name(in, field->names, field->name_count);
		break;
	}
}

void fp_cursor_object(struct fp_cursor *in, const struct fp_field *fields, void *owner,
		      fp_member_reader *other)
{
	const char *position = fp_cursor_position(in);
	uint64_t seen = 0; /* a bit for each field */

	for (fp_cursor_open(in, '{'); fp_cursor_member(in);) {
		const struct fp_field *field = fields;

		while (field->key && !fp_cursor_at(in, field->key))
			field++;
		seen |= UINT64_C(1) << (field - fields);
		if (field->key)
			read_field(in, field, (char *)owner + field->offset);
		else if (!other || !other(in, owner))
			fp_cursor_skip(in);
	}
	for (size_t i = 0; fields[i].key; i++)
		if (fields[i].use == FP_FIELD_REQUIRED && !(seen >> i & 1))
			fp_cursor_fail(in, position, "this object lacks \"%s\"", fields[i].key);
}
