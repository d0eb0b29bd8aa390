#include "report/records/profile.h"

#include "report/model/profile.h"

/* A test suite may have thousands of processes, and each profile has thousands of stacks. */
enum { MOST_PROFILES = 20 };
#define SECONDS_PER_NANOSECOND 1e-9

void fp_profile_collect(const struct fp_decoding *to, struct fp_image_records *image,
			const struct fp_record_head *head)
{
	struct fp_decoder in = fp_record_payload(head);

	/* In order: a process that outlives its run records its profile again, and the last counts.
	 */
	if (fp_get_number(&in) == to->snapshot)
		image->profile_records = g_slist_append(image->profile_records, (gpointer)head);
}

static struct fp_amount get_amount(struct fp_decoder *in)
{
	uint64_t bytes = fp_get_number(in), blocks = fp_get_number(in);

	return (struct fp_amount){ MIN(bytes, INT64_MAX), MIN(blocks, INT64_MAX) };
}

static void get_ranking(const struct fp_decoding *to, const struct fp_image_records *image,
			struct fp_decoder in)
{
	uint64_t which = fp_get_number(&in);
	if (which >= FP_RANKING_COUNT)
		return;

	struct fp_amount total = get_amount(&in);
	size_t count = fp_get_count(&in);
	struct fp_report_share *shares = g_new(struct fp_report_share, count);

	for (size_t i = 0; i < count; i++) {
		shares[i].amount = get_amount(&in);
		shares[i].alloc = fp_decode_stack(to, image, &in);
	}
	fp_process_profile(to->report, image->listed)->rankings[which] = (struct fp_report_ranking){
		total, fp_report_copy(to->report, shares, count * sizeof(*shares)), count, true
	};
	g_free(shares);
}

static void get_timeline(const struct fp_decoding *to, const struct fp_image_records *image,
			 struct fp_decoder in)
{
	struct fp_report_profile *profile = fp_process_profile(to->report, image->listed);
	size_t count = fp_get_count(&in);
	struct fp_report_point *points = g_new(struct fp_report_point, count);

	for (size_t i = 0; i < count; i++) {
		points[i].seconds = (double)fp_get_number(&in) * SECONDS_PER_NANOSECOND;
		points[i].bytes = fp_get_number(&in) & INT64_MAX;
	}
	profile->timeline = fp_report_copy(to->report, points, count * sizeof(*points));
	profile->points = count;
	g_free(points);
}

static gint compare_images(gconstpointer left, gconstpointer right)
{
	return fp_compare_by_peak(&(*(struct fp_image_records *const *)left)->listed,
				  &(*(struct fp_image_records *const *)right)->listed);
}

void fp_profile_decode(const struct fp_decoding *to, const GPtrArray *images)
{
	g_autoptr(GPtrArray) profiled = g_ptr_array_new();

	for (guint i = 0; i < images->len; i++) {
		struct fp_image_records *image = images->pdata[i];

		if (image->listed && image->profile_records)
			g_ptr_array_add(profiled, image);
	}
	g_ptr_array_sort(profiled, compare_images);
	for (guint i = 0; i < MIN(profiled->len, MOST_PROFILES); i++) {
		const struct fp_image_records *image = profiled->pdata[i];

		for (const GSList *record = image->profile_records; record; record = record->next) {
			const struct fp_record_head *head = record->data;
			struct fp_decoder in = fp_record_payload(head);

			fp_get_number(&in); /* the snapshot */
			if (fp_claim_type(head->claim) == FP_RECORD_RANKING)
				get_ranking(to, image, in);
			else
				get_timeline(to, image, in);
		}
	}
}
