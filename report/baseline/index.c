#include "report/baseline/index.h"

#include "lib/base/base.h"

#define MAX_NEAR 64

struct fp_known_index {
	GHashTable *queues; /* from a key to the struct fp_known that have it */
};

/* For each step: its function alone, with its text, with the block's size, and with its callee.
 * The last is what stays rare in a large program, where every function is on many paths. */
static GArray *keys_of(const struct fp_signature *signature)
{
	GArray *keys = g_array_new(false, false, sizeof(uint64_t));
	const struct fp_report_finding *finding = signature->finding;
	uint64_t blockless = 1;

	/* An access to no block may have no step, and may have been given another kind. */
	if (fp_finding_is_far(finding) ||
	    (fp_finding_is_bad_access(finding) && !signature->paths[FP_ROLE_ALLOC]))
		g_array_append_val(keys, blockless);

	for (size_t role = 0; role < FP_SIGNED_ROLES; role++) {
		const GArray *path = signature->paths[role];
		uint64_t base = fp_hash_mix(signature->finding->kind + 1, role), callee = base;

		for (guint i = 0; path && i < path->len; i++) {
			const struct fp_step *step = &g_array_index(path, struct fp_step, i);
			uint64_t name = fp_hash_mix(base, (uintptr_t)step->name);
			uint64_t these[] = { name, fp_hash_mix(name, step->text),
					     fp_hash_mix(~name, signature->size),
					     fp_hash_mix(name, callee) };

			g_array_append_vals(keys, these, G_N_ELEMENTS(these));
			callee = name;
		}
	}
	return keys;
}

static void add(struct fp_known_index *index, struct fp_known *known)
{
	g_autoptr(GArray) keys = keys_of(known->signature);

	for (guint i = 0; i < keys->len; i++) {
		gpointer key = GSIZE_TO_POINTER(g_array_index(keys, uint64_t, i));
		GQueue *queue = g_hash_table_lookup(index->queues, key);

		if (!queue) {
			queue = g_queue_new();
			g_hash_table_insert(index->queues, key, queue);
		}
		if (g_queue_peek_tail(queue) != known)
			g_queue_push_tail(queue, known);
	}
}

struct fp_known_index *fp_known_index_new(const GPtrArray *known)
{
	struct fp_known_index *index = g_new(struct fp_known_index, 1);

	index->queues = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_queue_free);
	for (guint i = 0; i < known->len; i++)
		if (!((struct fp_known *)known->pdata[i])->taken)
			add(index, known->pdata[i]);
	return index;
}

void fp_known_index_free(struct fp_known_index *index)
{
	g_hash_table_unref(index->queues);
	g_free(index);
}

static gint by_length(gconstpointer left, gconstpointer right)
{
	const GQueue *a = *(GQueue *const *)left, *b = *(GQueue *const *)right;

	return (a->length > b->length) - (a->length < b->length);
}

static void collect(GPtrArray *near, GQueue *queue)
{
	for (GList *link = queue->head, *next; link && near->len < MAX_NEAR; link = next) {
		next = link->next;
		if (((struct fp_known *)link->data)->taken)
			g_queue_delete_link(queue, link);
		else if (!g_ptr_array_find(near, link->data, NULL))
			g_ptr_array_add(near, link->data);
	}
}

GPtrArray *fp_known_index_near(struct fp_known_index *index, const struct fp_signature *signature)
{
	g_autoptr(GArray) keys = keys_of(signature);
	g_autoptr(GPtrArray) queues = g_ptr_array_new();
	GPtrArray *near = g_ptr_array_new();

	for (guint i = 0; i < keys->len; i++) {
		GQueue *queue = g_hash_table_lookup(
			index->queues, GSIZE_TO_POINTER(g_array_index(keys, uint64_t, i)));

		if (queue)
			g_ptr_array_add(queues, queue);
	}
	g_ptr_array_sort(queues, by_length);
	for (guint i = 0; i < queues->len; i++)
		collect(near, queues->pdata[i]);
	return near;
}
