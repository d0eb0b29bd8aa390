/* The input is a baseline, or a JSON report that serves as one. A report is then judged against
 * itself by signature, and what it writes as a baseline must load. */
#include "report/baseline/baseline.h"
#include "report/baseline/file.h"
#include "report/json/read.h"
#include "report/model/fold.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

static struct fp_baseline *load(const void *bytes, size_t size)
{
	int fd = memfd_create("baseline", 0);
	g_autofree char *path = g_strdup_printf("/dev/fd/%d", fd);

	g_assert(write(fd, bytes, size) == (ssize_t)size);

	struct fp_baseline *baseline =
		fp_baseline_load(&(struct fp_list){ (const char *[]){ path }, 1 }, NULL);

	close(fd);
	return baseline;
}

static void compare(struct fp_baseline *baseline, struct fp_report *report)
{
	for (guint i = 0; i < report->findings->len; i++)
		((struct fp_report_finding *)report->findings->pdata[i])->fingerprint =
			fp_report_printf(report, "other %u", i);
	g_ptr_array_unref(fp_baseline_compare(baseline, report));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
	struct fp_baseline *baseline = load(data, size);
	struct fp_report *report = fp_report_new();

	if (baseline && fp_json_parse(report, "file", text, NULL)) {
		g_autofree char *written = NULL;
		FILE *out = open_memstream(&written, &size);

		fp_fold_by_fingerprint(report);
		compare(baseline, report);
		fp_baseline_file_write(out, report);
		fclose(out);
		fp_baseline_free(baseline);
		baseline = load(written, size);
		g_assert(baseline);
	}
	fp_baseline_free(baseline);
	fp_report_free(report);
	return 0;
}
