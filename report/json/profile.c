#include "report/json/profile.h"

#include "report/json/read.h"

static void write_ranking(struct fp_emitter *out, const struct fp_report_ranking *ranking,
			  fp_stack_writer *write_stack, void *context)
{
	fp_emit_fields(out, fp_amount_fields, &ranking->total);
	fp_emit_open(out, "stacks", '[', FP_LAYOUT_LINES);
	for (size_t i = 0; i < ranking->count; i++) {
		fp_emit_open(out, NULL, '{', FP_LAYOUT_LINES);
		fp_emit_fields(out, fp_amount_fields, &ranking->shares[i].amount);
		write_stack(context, "alloc", ranking->shares[i].alloc);
		fp_emit_close(out, '}');
	}
	fp_emit_close(out, ']');
}

void fp_json_write_profile(struct fp_emitter *out, const struct fp_report_profile *profile,
			   fp_stack_writer *write_stack, void *context)
{
	fp_emit_open(out, "profile", '{', FP_LAYOUT_LINES);
	for (size_t which = 0; which < FP_RANKING_COUNT; which++) {
		if (!profile->rankings[which].present)
			continue;
		fp_emit_open(out, fp_ranking_names[which], '{', FP_LAYOUT_LINES);
		write_ranking(out, &profile->rankings[which], write_stack, context);
		fp_emit_close(out, '}');
	}
	fp_emit_open(out, "timeline", '[', FP_LAYOUT_LINES);
	for (size_t i = 0; i < profile->points; i++)
		fp_emit_object(out, NULL, fp_point_fields, &profile->timeline[i]);
	fp_emit_close(out, ']');
	fp_emit_close(out, '}');
}

/* Reads an array of objects, each of that size, into memory of the report's. */
static const void *read_array(struct fp_cursor *in, size_t size, const struct fp_field *fields,
			      fp_member_reader *other, size_t *count)
{
	g_autoptr(GArray) items = g_array_new(false, true, (guint)size);

	for (fp_cursor_open(in, '['); fp_cursor_element(in);) {
		g_array_set_size(items, items->len + 1);
		fp_cursor_object(in, fields, items->data + (items->len - 1) * size, other);
	}
	*count = items->len;
	return fp_report_copy(in->report, items->data, items->len * size);
}

static bool read_share_member(struct fp_cursor *in, void *share)
{
	if (!fp_cursor_at(in, "alloc"))
		return false;
	((struct fp_report_share *)share)->alloc = fp_json_read_stack(in);
	return true;
}

static bool read_ranking_member(struct fp_cursor *in, void *owner)
{
	struct fp_report_ranking *ranking = owner;

	if (!fp_cursor_at(in, "stacks"))
		return false;
	ranking->shares = read_array(in, sizeof(*ranking->shares), fp_amount_fields,
				     read_share_member, &ranking->count);
	return true;
}

void fp_json_read_profile(struct fp_cursor *in, struct fp_report_profile *profile)
{
	for (fp_cursor_open(in, '{'); fp_cursor_member(in);) {
		int which = fp_cursor_among(in, fp_ranking_names, FP_RANKING_COUNT);

		if (which >= 0) {
			profile->rankings[which].present = true;
			fp_cursor_object(in, fp_amount_fields, &profile->rankings[which],
					 read_ranking_member);
		} else if (fp_cursor_at(in, "timeline")) {
			profile->timeline = read_array(in, sizeof(*profile->timeline),
						       fp_point_fields, NULL, &profile->points);
		} else {
			fp_cursor_skip(in);
		}
	}
}
