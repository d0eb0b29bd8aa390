#include "report/json/emit.h"

#include <inttypes.h>

static void new_line(struct fp_emitter *out)
{
	g_string_append_c(out->text, '\n');
	for (unsigned i = 0; i < out->depth; i++)
		g_string_append_c(out->text, '\t');
}

static void start_item(struct fp_emitter *out, const char *key)
{
	if (out->has_items)
		g_string_append(out->text, out->flat_depth ? ", " : ",");
	if (out->depth && !out->flat_depth)
		new_line(out);
	out->has_items = true;
	if (key) {
		g_string_append_c(out->text, '"');
		g_string_append(out->text, key);
		g_string_append(out->text, "\": ");
	}
}

void fp_emit_open(struct fp_emitter *out, const char *key, char bracket, enum fp_layout layout)
{
	start_item(out, key);
	g_string_append_c(out->text, bracket);
	out->has_items = false;
	out->depth++;
	if (layout == FP_LAYOUT_FLAT && !out->flat_depth)
		out->flat_depth = out->depth;
}

void fp_emit_close(struct fp_emitter *out, char bracket)
{
	out->depth--;
	if (out->has_items && !out->flat_depth)
		new_line(out);
	if (out->flat_depth > out->depth)
		out->flat_depth = 0;
	g_string_append_c(out->text, bracket);
	out->has_items = true;
}

void fp_emit_raw(struct fp_emitter *out, const char *key, const char *json)
{
	start_item(out, key);
	g_string_append(out->text, json);
}

void fp_emit_integer(struct fp_emitter *out, const char *key, int64_t value)
{
	char digits[sizeof("-9223372036854775808")];

	g_snprintf(digits, sizeof(digits), "%" PRId64, value);
	fp_emit_raw(out, key, digits);
}

static int append_json(const char *bytes, size_t size, void *text)
{
	g_string_append_len(text, bytes, (gssize)size);
	return 0;
}

bool fp_dump_json(GString *text, json_t *value, size_t flags)
{
	int result = json_dump_callback(value, append_json, text, flags | JSON_ENCODE_ANY);

	json_decref(value);
	return result == 0;
}

static void emit_value(struct fp_emitter *out, const char *key, json_t *value)
{
	enum { DIGITS = 6 };

	start_item(out, key);
	/* Escaping all that is not ASCII leaves nothing that a terminal would act on. */
	fp_dump_json(out->text, value, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(DIGITS));
}

void fp_emit_string(struct fp_emitter *out, const char *key, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	emit_value(out, key, json_string_nocheck(valid));
}

void fp_emit_strings(struct fp_emitter *out, const char *key, const char *const *texts)
{
	fp_emit_open(out, key, '[', FP_LAYOUT_FLAT);
	for (; *texts; texts++)
		fp_emit_string(out, NULL, *texts);
	fp_emit_close(out, ']');
}

static bool is_zero(const struct fp_field *field, const void *member)
{
	switch (field->type) {
	case FP_FIELD_BOOL:
		return !*(const bool *)member;
	case FP_FIELD_INT:
	case FP_FIELD_NAME:
		return *(const int *)member == 0;
	case FP_FIELD_REAL:
		return *(const double *)member <= 0;
	case FP_FIELD_STRING:
		return !*(const char *const *)member;
	default:
		return *(const uint64_t *)member == 0;
	}
}

static void emit_field(struct fp_emitter *out, const struct fp_field *field, const void *member)
{
	switch (field->type) {
	case FP_FIELD_BOOL:
		fp_emit_raw(out, field->key, *(const bool *)member ? "true" : "false");
		break;
	case FP_FIELD_INT:
		fp_emit_integer(out, field->key, MAX(*(const int *)member, 0));
		break;
	case FP_FIELD_COUNT:
		fp_emit_integer(out, field->key,
				(int64_t)MIN(*(const uint64_t *)member, INT64_MAX));
		break;
	case FP_FIELD_WORD:
		fp_emit_integer(out, field->key, *(const int64_t *)member);
		break;
	case FP_FIELD_REAL:
		emit_value(out, field->key, json_real(*(const double *)member));
		break;
	case FP_FIELD_STRING:
		fp_emit_string(out, field->key, *(const char *const *)member);
		break;
	case FP_FIELD_NAME:
		fp_emit_string(out, field->key, field->names[*(const int *)member]);
		break;
	}
}

void fp_emit_fields(struct fp_emitter *out, const struct fp_field *fields, const void *owner)
{
	for (const struct fp_field *field = fields; field->key; field++) {
		const void *member = (const char *)owner + field->offset;

		if (field->use != FP_FIELD_SPARSE || !is_zero(field, member))
			emit_field(out, field, member);
	}
}

void fp_emit_object(struct fp_emitter *out, const char *key, const struct fp_field *fields,
		    const void *owner)
{
	fp_emit_open(out, key, '{', FP_LAYOUT_FLAT);
	fp_emit_fields(out, fields, owner);
	fp_emit_close(out, '}');
}
