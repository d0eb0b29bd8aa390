/* What the leak scan learns from the system: mappings, touched pages and threads; and its sort. */
#include "lib/arch/x86_64/page.h"
#include "lib/glibc/nptl.h"
#include "lib/procfs/maps.h"
#include "lib/procfs/touched.h"
#include "tests/support/harness.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

static void sorting_keeps_every_pair(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	(void)state;
	for (unsigned shift = 0; shift < 64; shift += 7) {
		FP_VECTOR(struct fp_pair) pairs = { 0 };
		g_autofree uintptr_t *keys = g_new(uintptr_t, 100 * shift);

		for (uintptr_t i = 0; i < 100 * shift; i++) {
			keys[i] = (uintptr_t)g_rand_int(random) << shift;
			FP_VECTOR_PUSH(&pairs, (struct fp_pair){ keys[i], i });
		}
		assert_true(fp_pairs_sort(pairs.items, pairs.count));
		for (size_t i = 0; i < pairs.count; i++) {
			const struct fp_pair *pair = &pairs.items[i];

			assert_int_equal(pair->key, keys[pair->value]);
			assert_true(i == 0 || pair[-1].key < pair->key ||
				    (pair[-1].key == pair->key && pair[-1].value < pair->value));
		}
		FP_VECTOR_FREE(&pairs);
	}
}

static char *map_pages(size_t count)
{
	char *pages = mmap(NULL, count * FP_PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_ptr_not_equal(pages, MAP_FAILED);
	madvise(pages, count * FP_PAGE, MADV_NOHUGEPAGE);
	return pages;
}

static const struct fp_mapping *mapping_at(const fp_mappings *mappings, const void *address)
{
	for (size_t i = 0; i < mappings->count; i++) {
		if (fp_range_has(mappings->items[i].range, (uintptr_t)address))
			return &mappings->items[i];
	}
	return NULL;
}

static void probing_finds_what_proc_lists(void **state)
{
	fp_mappings listed = { 0 }, probed = { 0 };
	char *pages = map_pages(3);

	(void)state;
	if (under_valgrind())
		skip();
	munmap(pages + FP_PAGE, FP_PAGE);
	mprotect(pages, FP_PAGE, PROT_READ);
	assert_true(fp_maps_list(&listed));
	fp_maps_probe(&probed);

	assert_false(mapping_at(&listed, pages)->writable);
	assert_false(mapping_at(&listed, pages)->file);
	assert_true(mapping_at(&listed, "in the executable")->file);
	assert_int_equal(mapping_at(&probed, pages)->range.end, (uintptr_t)pages + FP_PAGE);
	assert_null(mapping_at(&probed, pages + FP_PAGE));
	for (size_t i = 0; i < listed.count; i++) {
		if (!listed.items[i].device)
			assert_non_null(
				mapping_at(&probed, (void *)(listed.items[i].range.end - 1)));
	}
}

static void add_size(struct fp_range run, void *total)
{
	*(size_t *)total += run.end - run.start;
}

static void only_touched_pages_are_visited(void **state)
{
	enum { PAGES = 40000, SKIPPED = 8 };
	char *start = map_pages(PAGES);
	struct fp_range range = { (uintptr_t)start + SKIPPED, (uintptr_t)start + PAGES * FP_PAGE };

	(void)state;
	start[0] = start[FP_PAGE] = start[5000 * FP_PAGE] = start[(PAGES - 1) * FP_PAGE] = 1;
	for (int without_mincore = 0; without_mincore < 2; without_mincore++) {
		struct fp_touched pages = { .without_mincore = without_mincore };
		size_t total = 0;

		fp_touched_each(&pages, range, false, add_size, &total);
		fp_touched_close(&pages);
		assert_int_equal(total, 4 * FP_PAGE - SKIPPED);
	}
}

static void find_self(uintptr_t thread, int tid, void *found)
{
	*(int *)found += thread == pthread_self() && tid == gettid();
}

struct self {
	int found;
	struct fp_range stack;
	bool has_tls;
};

static void *describe_self(void *context)
{
	static _Thread_local int local;
	struct self *self = context;

	fp_nptl_each_thread(find_self, &self->found);
	self->stack = fp_nptl_stack_block(pthread_self());
	self->has_tls = fp_range_has(fp_nptl_storage(pthread_self()), (uintptr_t)&local);
	return NULL;
}

static void threads_are_listed_with_their_stacks(void **state)
{
	enum { PAGES = 512 };
	struct self main_thread = { 0 }, other = { 0 };
	char *stack = map_pages(PAGES);
	pthread_attr_t attributes;
	pthread_t thread;

	(void)state;
	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, stack, PAGES * FP_PAGE);
	assert_int_equal(pthread_create(&thread, &attributes, describe_self, &other), 0);
	pthread_join(thread, NULL);
	describe_self(&main_thread);

	assert_true(main_thread.found == 1 && main_thread.has_tls);
	assert_true(other.found == 1 && other.has_tls);
	assert_int_equal(main_thread.stack.end, 0);
	assert_int_equal(other.stack.start, (uintptr_t)stack);
	assert_int_equal(other.stack.end, (uintptr_t)stack + PAGES * FP_PAGE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sorting_keeps_every_pair),
		cmocka_unit_test(probing_finds_what_proc_lists),
		cmocka_unit_test(only_touched_pages_are_visited),
		cmocka_unit_test(threads_are_listed_with_their_stacks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
