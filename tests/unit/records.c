/* records.c - the record file: shared by many writers, and read back whatever happened to it. */
#include "tests/support/harness.h"

#include "lib/record/encode.h"
#include "lib/record/events.h"
#include "lib/record/store.h"
#include "report/records/read.h"
#include "report/records/walk.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WRITERS = 6, RECORDS_EACH = 2000, FINDINGS = 3, SEED = 7, SCRAMBLES = 2000 };

static struct fp_store store;

struct contents {
	char *bytes;
	size_t size;
};

static void create_store(void)
{
	store = (struct fp_store){ 0 };
	assert_true(fp_store_create(&store, test_path("SCRATCH")));
}

static struct contents finish_store(void)
{
	struct contents file;

	fp_store_close(&store);
	assert_int_not_equal(fp_store_use(store.path), FP_STORE_USED);
	fp_store_trim(store.path);
	assert_true(g_file_get_contents(store.path, &file.bytes, &file.size, NULL));
	keep_for_case(file.bytes, g_free);
	return file;
}

static size_t count_records(struct contents file, const char **fault)
{
	g_autoptr(GPtrArray) heads = g_ptr_array_new();

	*fault = fp_records_walk(file.bytes, file.size, heads);
	return heads->len;
}

static void put_text(struct fp_encoder *out, const void *text)
{
	fp_put_string(out, text);
}

static size_t append_text(const char *text)
{
	return fp_store_append(&store, FP_RECORD_FINDING, 1, put_text, text);
}

static void in_child(void (*work)(void))
{
	if (fork() == 0) {
		work();
		_exit(0);
	}
}

static int wait_status(void)
{
	int status = -1;

	assert_true(wait(&status) > 0);
	return status;
}

/* Together they outgrow the first length of the file. */
static void write_many(void)
{
	g_autofree char *text = g_strnfill(3000, 'x');

	for (int i = 0; i < RECORDS_EACH; i++)
		append_text(text + i);
}

static void writers_share_a_growing_file(void **state)
{
	const char *fault;

	(void)state;
	create_store();
	for (int i = 0; i < WRITERS; i++)
		in_child(write_many);
	for (int i = 0; i < WRITERS; i++)
		assert_int_equal(wait_status(), 0);
	assert_int_not_equal(fp_store_use(store.path), FP_STORE_UNUSED);
	assert_int_equal(count_records(finish_store(), &fault), WRITERS * RECORDS_EACH);
	assert_null(fault);
}

static void put_fatally(struct fp_encoder *out, const void *text)
{
	fp_put_string(out, text);
	if (out->bytes)
		(void)raise(SIGKILL);
}

static enum fp_record_type torn_type;

static void die_in_a_record(void)
{
	fp_store_append(&store, torn_type, 1, put_fatally, "torn");
}

static const char *fault_after_tearing(enum fp_record_type type)
{
	const char *fault;

	create_store();
	append_text("before");
	torn_type = type;
	in_child(die_in_a_record);
	assert_true(WIFSIGNALED(wait_status()));
	append_text("after");
	assert_int_equal(count_records(finish_store(), &fault), 2);
	return fault;
}

static void a_killed_writer_loses_one_record(void **state)
{
	(void)state;
	assert_non_null(fault_after_tearing(FP_RECORD_FINDING));
	assert_null(fault_after_tearing(FP_RECORD_START));
}

static void write_past_the_limit(void)
{
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 0, 0 });
	append_text("no room");
}

static void a_size_limit_is_a_loss_and_no_signal(void **state)
{
	const char *fault;

	(void)state;
	create_store();
	append_text("kept");
	finish_store();
	in_child(write_past_the_limit);
	assert_int_equal(wait_status(), 0);
	assert_int_equal(count_records(finish_store(), &fault), 1);
	assert_non_null(fault);
}

/* One process with a few findings. */
static struct contents sample_file(void)
{
	static const char arguments[] = "./t\0-v";
	struct fp_start_event start = { 41,	40,	   1,
					0,	"/src/t",  "./t",
					"/src", arguments, sizeof(arguments) };

	create_store();
	fp_store_append(&store, FP_RECORD_START, 1, fp_put_start, &start);
	for (size_t i = 0; i < FINDINGS; i++) {
		struct fp_finding finding = { .kind = (enum fp_kind)i,
					      .message = "bad",
					      .address = 4096 + 24,
					      .block = { 4096, 24, 7, true } };

		fp_store_append(&store, FP_RECORD_FINDING, 1, fp_put_finding,
				&(struct fp_finding_event){ &finding,
							    .last_module = &(fp_module_id){ 0 } });
	}
	fp_store_append(
		&store, FP_RECORD_SCAN, 1, fp_put_scan,
		&(struct fp_scan_event){ &(struct fp_scan_totals){ .scan = FP_SCAN_COMPLETE },
					 &(struct fp_usage){ .total_blocks = 12 } });
	fp_store_append(&store, (enum fp_record_type)UINT16_MAX, 1, put_text,
			"from a later release");
	fp_store_append(&store, FP_RECORD_END, 1, fp_put_end,
			&(struct fp_end_event){ .pid = 41, .time = 2, .status = 3 });
	return finish_store();
}

static struct fp_report *report_of(const char *bytes, size_t size)
{
	struct fp_report *report = fp_report_new();
	struct fp_reader *reader = fp_reader_new(report, &fp_option_defaults);
	g_autofree void *exact = g_memdup2(bytes, size);

	fp_reader_add_bytes(reader, "sample", exact, size);
	fp_reader_free(reader);
	return report;
}

static void reads_what_was_written(void **state)
{
	(void)state;
	struct contents file = sample_file();
	const struct fp_report *report =
		keep_for_case(report_of(file.bytes, file.size), (GDestroyNotify)fp_report_free);

	assert_int_equal(report->unchecked->len, 0);
	assert_int_equal(report->findings->len, FINDINGS);

	const struct fp_report_process *process = report->processes->pdata[0];
	const struct fp_report_finding *finding = report->findings->pdata[0];
	assert_string_equal(process->argv[1], "-v");
	assert_int_equal(process->status, 3);
	assert_int_equal(process->allocations, 12);
	assert_int_equal(process->leak_scan, FP_SCAN_COMPLETE);
	assert_int_equal(finding->block.offset, 24);
	assert_int_equal(finding->block.request, 7);
}

static void put_nothing(struct fp_encoder *out G_GNUC_UNUSED, const void *subject G_GNUC_UNUSED)
{
}

/* As from a release that had none of today's fields. */
static void missing_fields_are_empty(void **state)
{
	(void)state;
	create_store();
	for (enum fp_record_type type = FP_RECORD_START; type <= FP_RECORD_UNCHECKED; type++)
		fp_store_append(&store, type, 1, put_nothing, NULL);

	struct contents file = finish_store();
	const struct fp_report *report =
		keep_for_case(report_of(file.bytes, file.size), (GDestroyNotify)fp_report_free);

	assert_int_equal(report->processes->len, 1);

	const struct fp_report_process *process = report->processes->pdata[0];
	assert_null(process->argv[0]);
	assert_null(process->executable);
}

static void assert_kept_or_missed(const char *bytes, size_t size, size_t at_least)
{
	struct fp_report *report = report_of(bytes, size);

	assert_true(report->findings->len == FINDINGS || report->unchecked->len);
	assert_true(report->findings->len >= at_least);
	fp_report_free(report);
}

static void no_damage_goes_unnoticed(void **state)
{
	(void)state;
	struct contents file = sample_file();

	for (size_t i = 0; i < file.size; i++) {
		char whole = file.bytes[i];

		assert_kept_or_missed(file.bytes, i, 0);
		file.bytes[i] = (char)~whole;
		assert_kept_or_missed(file.bytes, file.size, FINDINGS - 1);
		file.bytes[i] = 0;
		assert_kept_or_missed(file.bytes, file.size, FINDINGS - 1);
		file.bytes[i] = whole;
	}
}

static void survives_nonsense_with_good_checksums(void **state)
{
	(void)state;
	struct contents file = sample_file();
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
	g_autoptr(GPtrArray) heads = g_ptr_array_new();

	assert_null(fp_records_walk(file.bytes, file.size, heads));
	for (int i = 0; i < SCRAMBLES; i++) {
		struct fp_record_head *head = heads->pdata[g_rand_int(random) % heads->len];
		size_t size = fp_claim_size(head->claim) - sizeof(*head);

		((uint8_t *)(head + 1))[g_rand_int(random) % size] = (uint8_t)g_rand_int(random);
		head->checksum = fp_record_checksum(head);

		struct fp_report *report = report_of(file.bytes, file.size);
		assert_true(report->findings->len <= FINDINGS);
		fp_report_free(report);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(writers_share_a_growing_file),
		harness_test(a_killed_writer_loses_one_record),
		harness_test(a_size_limit_is_a_loss_and_no_signal),
		harness_test(reads_what_was_written),
		harness_test(missing_fields_are_empty),
		harness_test(no_damage_goes_unnoticed),
		harness_test(survives_nonsense_with_good_checksums),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
