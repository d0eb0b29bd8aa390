/* The tables of stacks and modules: identity, hashes and bounds. */
#include "lib/stack/depot.h"
#include "lib/options/options.h"
#include "lib/os/lock.h"
#include "lib/stack/capture.h"
#include "tests/support/harness.h"
#include "tests/unit/paths.h"

#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>

static void *capture_and_end(void *memo)
{
	for (int i = 0; i < ROUNDS; i++)
		capture();
	*(struct fp_memo **)memo = fp_own_memo;
	fp_stack_thread_exit();
	return NULL;
}

static void short_threads_share_a_memo(void **state)
{
	struct fp_memo *first = NULL, *memo;

	(void)state;
	for (int i = 0; i < 1000; i++) {
		pthread_t thread;

		assert_int_equal(pthread_create(&thread, NULL, capture_and_end, &memo), 0);
		pthread_join(thread, NULL);
		first = i ? first : memo;
		assert_non_null(memo);
		assert_ptr_equal(memo, first);
	}
}

FP_NOINLINE static fp_stack_id enter(const char *entry)
{
	return fp_stack_capture(FP_CALLER_NAMED(entry));
}

static void entries_tell_stacks_apart(void **state)
{
	static const char *const entries[] = { "malloc", "free" };
	fp_stack_id ids[2];

	(void)state;
	for (volatile int i = 0; i < ROUNDS; i++) {
		ids[i % 2] = enter(entries[i % 2]);
		assert_ptr_equal(fp_stack_entry(ids[i % 2]), entries[i % 2]);
	}
	assert_true(fp_stack_hash(ids[0]) != fp_stack_hash(ids[1]));
	assert_true(fp_stack_site(ids[0]) != fp_stack_site(ids[1]));
}

static void a_site_is_the_top_of_a_stack(void **state)
{
	(void)state;
	leaf = capture;
	descend(PATH(PLAIN, PLAIN, PLAIN));
	fp_stack_id first = last;
	descend(PATH(TWIN, PLAIN, PLAIN));
	assert_true(fp_stack_site(first) == fp_stack_site(last));
	assert_true(fp_stack_hash(first) != fp_stack_hash(last));
	assert_true(fp_stack_is_user(first));
}

/* As in a signal handler that has interrupted the heap. */
static void under_a_lock(void **state)
{
	(void)state;
	fp_stack_id limit = fp_stack_limit();
	fp_stack_lock();
	capture();
	fp_stack_unlock();
	assert_int_equal(fp_stack_limit(), limit);
	assert_int_equal(depth_of(last), 0);
}

/* The records are written under a lock of their own. */
static void a_new_module_under_an_outer_lock(void **state)
{
	struct fp_lock outer = { 0 };

	(void)state;
	fp_lock_acquire(&outer, FP_RANK_SLAB);
	fp_module_id id = fp_module_at((uintptr_t)g_get_prgname);
	fp_module_id vdso = fp_module_at(getauxval(AT_SYSINFO_EHDR));
	fp_lock_release(&outer);
	assert_int_not_equal(id, 0);
	assert_true(!vdso || fp_module_get(vdso)->system);
}

static void modules(void **state)
{
	const struct fp_module *libc = fp_module_get(fp_module_at((uintptr_t)stdin));
	const struct fp_module *program = fp_module_get(fp_module_at((uintptr_t)capture));
	char *path = g_file_read_link("/proc/self/exe", NULL);

	assert_true(libc->runtime && !libc->loader);
	assert_true(fp_module_get(fp_module_at(_r_debug.r_brk))->loader);
	assert_string_equal(program->path, path);
	assert_false(program->system || program->runtime);
	assert_int_equal(fp_module_at((uintptr_t)state), 0);
	g_free(path);
}

/* Last, since the table stays full. */
static void a_full_table_keeps_shorter_stacks(void **state)
{
	enum { DIGITS = 14 };
	fp_stack_id first = 0;

	(void)state;
	leaf = capture;
	for (uint64_t n = 0; fp_stack_limit() <= FP_DEPOT_WHOLE_STACKS + 1; n++) {
		uint64_t path = 0;

		for (uint64_t i = 0, digits = n; i < DIGITS; i++, digits /= 3)
			path = path * DIGIT + PLAIN + digits % 3;
		descend(path);
		first = n ? first : last;
	}
	assert_int_equal(depth_of(first), fp_options.frames);
	assert_int_equal(depth_of(last), fp_options.frames / 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(short_threads_share_a_memo),
		cmocka_unit_test(entries_tell_stacks_apart),
		cmocka_unit_test(a_site_is_the_top_of_a_stack),
		cmocka_unit_test(under_a_lock),
		cmocka_unit_test(a_new_module_under_an_outer_lock),
		cmocka_unit_test(modules),
		cmocka_unit_test(a_full_table_keeps_shorter_stacks),
	};

	if (under_valgrind())
		cmocka_set_skip_filter("a_full_table*"); /* too slow */
	return cmocka_run_group_tests(tests, NULL, NULL);
}
