/* The table, and the hash map under it, against an array of counts. */
#include "lib/container/table.h"
#include "tests/support/harness.h"

enum { KEYS = 1000, STEPS = 50000, SEED = 1, KEY_STRIDE = 4096 };

static size_t count_key(const struct fp_table *table, uint64_t key)
{
	size_t count = 0;

	for (struct fp_row *row = fp_table_find(table, key); row; row = fp_table_find_next(row))
		count++;
	return count;
}

static void agrees_with_a_model(void **state)
{
	GRand *random = g_rand_new_with_seed(SEED);
	struct fp_table table = { .first_rows.count = 0 };
	size_t model[KEYS] = { 0 };

	(void)state;
	for (int step = 0; step < STEPS; step++) {
		size_t index = (size_t)g_rand_int_range(random, 0, KEYS);
		uint64_t key = index / 2 * KEY_STRIDE + index % 2;

		if (model[index] && g_rand_boolean(random)) {
			fp_table_remove(&table, fp_table_find(&table, key), sizeof(struct fp_row));
			model[index]--;
		} else {
			assert_non_null(fp_table_add(&table, key, sizeof(struct fp_row)));
			model[index]++;
		}
		assert_int_equal(count_key(&table, key), model[index]);
	}
	fp_table_clear(&table, sizeof(struct fp_row));
	assert_null(fp_table_find(&table, 0));
	g_rand_free(random);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(agrees_with_a_model) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
