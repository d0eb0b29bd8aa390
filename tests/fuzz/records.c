/* The input is a record file, which is read, judged and written in every format. */
#include "lib/record/format.h"
#include "report/format/format.h"
#include "report/records/read.h"
#include "report/verdict/judge.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

/* Mutation breaks checksums, which would keep every payload from being decoded. */
static void mend_checksums(uint8_t *bytes, size_t size)
{
	for (size_t at = sizeof(struct fp_file_header);
	     at + sizeof(struct fp_record_head) <= size;) {
		struct fp_record_head *head = (struct fp_record_head *)(bytes + at);
		size_t length = fp_claim_size(head->claim);

		if (length == 0 || length > size - at)
			return;
		if (head->checksum != 0)
			head->checksum = fp_record_checksum(head);
		at += length;
	}
}

static void write_with(fp_writer *write, const struct fp_report *report)
{
	g_autofree char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);

	g_assert(write(out, report, &fp_option_defaults));
	fclose(out);
	g_assert(g_utf8_validate_len(text, size, NULL) && !strchr(text, '\033'));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree uint8_t *bytes = g_memdup2(data, size);
	struct fp_report *report = fp_report_new();
	struct fp_reader *reader = fp_reader_new(report, &fp_option_defaults);
	struct fp_judge *judge = fp_judge_new(&fp_option_defaults, NULL);

	mend_checksums(bytes, size);
	fp_reader_add_bytes(reader, "file", bytes, size);
	fp_reader_finish(reader);
	fp_reader_free(reader);
	fp_report_judge(report, judge);
	write_with(fp_write_text, report);
	for (const struct fp_format *format = fp_formats; format->write; format++)
		write_with(format->write, report);
	fp_judge_free(judge);
	fp_report_free(report);
	return 0;
}
