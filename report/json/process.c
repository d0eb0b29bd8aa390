#include "report/json/process.h"

#include "report/json/profile.h"

/* A size class as stored: only those in use are. */
struct indexed_class {
	struct fp_usage_class counts; /* first, so that its table of fields applies */
	int64_t index;
};

/* An object with a member for each of names. */
static void read_counts(struct fp_cursor *in, const char *const *names, size_t name_count,
			struct fp_usage_counts *counts)
{
	for (fp_cursor_open(in, '{'); fp_cursor_member(in);) {
		int index = fp_cursor_among(in, names, name_count);

		if (index < 0)
			fp_cursor_skip(in);
		else
			fp_cursor_object(in, fp_usage_count_fields, &counts[index], NULL);
	}
}

static bool read_class_member(struct fp_cursor *in, void *size_class)
{
	if (!fp_cursor_at(in, "index"))
		return false;
	((struct indexed_class *)size_class)->index = fp_cursor_integer(in, 0, INT64_MAX);
	return true;
}

static bool read_usage_member(struct fp_cursor *in, void *owner)
{
	struct fp_usage *usage = owner;

	if (fp_cursor_at(in, "types")) {
		read_counts(in, fp_block_type_names, FP_TYPE_COUNT, usage->types);
		return true;
	}
	if (!fp_cursor_at(in, "size_classes"))
		return false;
	for (fp_cursor_open(in, '['); fp_cursor_element(in);) {
		struct indexed_class size_class = { .index = FP_USAGE_CLASSES };

		fp_cursor_object(in, fp_usage_class_fields, &size_class, read_class_member);
		if (size_class.index < FP_USAGE_CLASSES)
			usage->classes[size_class.index] = size_class.counts;
	}
	return true;
}

static void read_coverage(struct fp_cursor *in, struct fp_report_process *process)
{
	g_autoptr(GArray) modules = g_array_new(false, false, sizeof(struct fp_report_coverage));

	for (fp_cursor_open(in, '['); fp_cursor_element(in);) {
		struct fp_report_coverage module = { 0 };

		fp_cursor_object(in, fp_coverage_fields, &module, NULL);
		if (module.module)
			g_array_append_val(modules, module);
	}
	fp_process_set_coverage(in->report, process, modules);
}

static bool read_process_member(struct fp_cursor *in, void *owner)
{
	struct fp_report_process *process = owner;

	if (fp_cursor_at(in, "argv")) {
		process->argv = fp_cursor_strings(in);
	} else if (fp_cursor_at(in, "status")) {
		process->status = (int)fp_cursor_integer(in, INT_MIN, INT_MAX);
		process->ended = true;
	} else if (fp_cursor_at(in, "leaks")) {
		struct fp_usage_counts leaks[FP_LEAK_COUNT] = { 0 };

		read_counts(in, fp_leak_class_names, FP_LEAK_COUNT, leaks);
		for (size_t i = 0; i < FP_LEAK_COUNT; i++) {
			process->leak_bytes[i] = leaks[i].live_bytes;
			process->leak_blocks[i] = leaks[i].live_blocks;
		}
	} else if (fp_cursor_at(in, "coverage")) {
		read_coverage(in, process);
	} else if (fp_cursor_at(in, "profile")) {
		fp_json_read_profile(in, fp_process_profile(in->report, process));
	} else if (fp_cursor_at(in, "usage")) {
		struct fp_usage usage = { 0 };

		fp_cursor_object(in, fp_usage_fields, &usage, read_usage_member);
		process->usage = fp_report_copy(in->report, &usage, sizeof(usage));
	} else {
		return false;
	}
	return true;
}

void fp_json_read_process(struct fp_cursor *in)
{
	fp_cursor_object(in, fp_process_fields, fp_report_add_process(in->report),
			 read_process_member);
}
