#include "report/records/read.h"

#include "lib/options/select.h"
#include "lib/os/file.h"
#include "report/records/decode.h"
#include "report/records/profile.h"
#include "report/records/walk.h"
#include "report/text/progress.h"

#include <string.h>

#define SECONDS_PER_TICK 1e-9

struct fp_reader {
	struct fp_decoding to;
	GHashTable *reasons; /* those already in the report */
	GArray *checked;     /* struct fp_program_names */
	unsigned skipped;    /* programs that ran with the library idle */
};

/* Tags and process ids mean something only within one file. */
struct file {
	struct fp_reader *reader;
	GPtrArray *images; /* struct fp_image_records, in order of their start */
	GHashTable *by_tag, *by_pid;
	const char *fault;
};

struct fp_reader *fp_reader_new(struct fp_report *report, const struct fp_options *options)
{
	struct fp_reader *reader = g_new0(struct fp_reader, 1);

	reader->to = (struct fp_decoding){ report, options, fp_symbols_new(report, options), 0 };
	reader->reasons = g_hash_table_new(NULL, NULL);
	reader->checked = g_array_new(false, false, sizeof(struct fp_program_names));
	return reader;
}

void fp_reader_free(struct fp_reader *reader)
{
	fp_symbols_free(reader->to.symbols);
	g_hash_table_unref(reader->reasons);
	g_array_unref(reader->checked);
	g_free(reader);
}

void fp_reader_select_snapshot(struct fp_reader *reader, uint32_t snapshot)
{
	reader->to.snapshot = snapshot;
}

void fp_reader_add_reason(struct fp_reader *reader, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	void *reason = (void *)fp_report_string(reader->to.report, text);
	if (g_hash_table_add(reader->reasons, reason))
		g_ptr_array_add(reader->to.report->unchecked, reason);
}

static void free_image(void *pointer)
{
	struct fp_image_records *image = pointer;

	g_clear_pointer(&image->modules, g_hash_table_unref);
	g_clear_pointer(&image->coverage, g_array_unref);
	g_slist_free(image->profile_records);
	g_free(image);
}

static struct fp_image_records *image_of_pid(const struct file *file, int pid)
{
	return g_hash_table_lookup(file->by_pid, GINT_TO_POINTER(pid));
}

static void note_exec(const struct file *file, int pid)
{
	struct fp_image_records *previous = image_of_pid(file, pid);

	if (previous && !previous->process.ended)
		previous->replaced = true;
}

static struct fp_image_records *add_image(struct file *file, uint32_t tag, struct fp_decoder start)
{
	struct fp_image_records *image = g_new0(struct fp_image_records, 1);

	fp_decode_start(&file->reader->to, image, start);
	if (image->process.pid && !(image->flags & FP_START_FORKED))
		note_exec(file, image->process.pid);
	g_ptr_array_add(file->images, image);
	g_hash_table_insert(file->by_tag, GUINT_TO_POINTER(tag), image);
	g_hash_table_insert(file->by_pid, GINT_TO_POINTER(image->process.pid), image);
	return image;
}

/* What a process found is kept even if the record of its start is gone. */
static struct fp_image_records *image_of(struct file *file, const struct fp_record_head *head)
{
	struct fp_image_records *image =
		g_hash_table_lookup(file->by_tag, GUINT_TO_POINTER(head->process));

	if (image)
		return image;
	if (!file->fault)
		file->fault = "it is damaged";
	return add_image(file, head->process, (struct fp_decoder){ 0 });
}

/* The CLI's record of an end comes last and overrides the process's own, since only the CLI sees
 * a SIGKILL. */
static void read_end(struct file *file, const struct fp_record_head *head)
{
	struct fp_decoder in = fp_record_payload(head);
	int pid = (int)fp_get_number(&in);
	struct fp_image_records *image =
		head->process ? image_of(file, head) : image_of_pid(file, pid);

	if (!image || image->replaced)
		return;
	image->process.ended = true;
	image->process.seconds = (double)(fp_get_number(&in) - image->started) * SECONDS_PER_TICK;
	image->process.status = (int)fp_get_number(&in);
}

static void read_unchecked(struct file *file, const struct fp_record_head *head)
{
	struct fp_decoder in = fp_record_payload(head);
	int pid = (int)fp_get_number(&in);
	const char *executable = fp_get_string(&in);
	const char *cause = fp_get_string(&in);

	if (head->tally || !executable)
		return;
	if (pid)
		note_exec(file, pid);
	if (!cause || !fp_select_wanted(file->reader->to.options,
					(struct fp_program_names){ executable, NULL })) {
		file->reader->skipped++;
		return;
	}

	g_autofree char *name = g_path_get_basename(executable);
	fp_reader_add_reason(file->reader, "%s was not checked: %s; --skip=%s lets it pass",
			     executable, cause, name);
}

static void read_life(struct file *file, const struct fp_record_head *head)
{
	const struct fp_decoding *to = &file->reader->to;

	switch (fp_claim_type(head->claim)) {
	case FP_RECORD_START:
		add_image(file, head->process, fp_record_payload(head));
		break;
	case FP_RECORD_MODULE:
		fp_decode_module(to, image_of(file, head), fp_record_payload(head));
		break;
	case FP_RECORD_FINDING:
		image_of(file, head)->has_findings = true;
		break;
	case FP_RECORD_SCAN:
		fp_decode_scan(to, image_of(file, head), fp_record_payload(head));
		break;
	case FP_RECORD_COVERAGE:
		fp_decode_coverage(to, image_of(file, head), head);
		break;
	case FP_RECORD_RANKING:
	case FP_RECORD_TIMELINE:
		fp_profile_collect(to, image_of(file, head), head);
		break;
	case FP_RECORD_END:
		read_end(file, head);
		break;
	case FP_RECORD_UNCHECKED:
		read_unchecked(file, head);
		break;
	default:
		break;
	}
}

/* A shell that forks and executes a program is one process, known by that program. */
static void list_image(void *pointer, void *context)
{
	struct fp_image_records *image = pointer;
	struct fp_reader *reader = context;
	struct fp_program_names names = { image->process.executable, image->invoked };

	if (image->flags & FP_START_SKIPPED && !image->has_findings) {
		reader->skipped += !(image->flags & FP_START_FORKED);
		return;
	}
	g_array_append_val(reader->checked, names);
	if (image->replaced && !image->has_findings)
		return;
	image->listed = fp_report_add_process(reader->to.report);
	*image->listed = image->process;
	if (image->coverage)
		fp_process_set_coverage(reader->to.report, image->listed, image->coverage);
}

static void read_finding(struct file *file, const struct fp_record_head *head)
{
	if (fp_claim_type(head->claim) != FP_RECORD_FINDING)
		return;

	const struct fp_image_records *image = image_of(file, head);
	if (!image->listed || !fp_decode_finding(&file->reader->to, image, head))
		file->fault = "it holds a finding that this release cannot read";
}

void fp_reader_add_bytes(struct fp_reader *reader, const char *name, const void *bytes, size_t size)
{
	g_autoptr(GPtrArray) heads = g_ptr_array_new();
	g_autoptr(GPtrArray) images = g_ptr_array_new_with_free_func(free_image);
	g_autoptr(GHashTable) by_tag = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) by_pid = g_hash_table_new(NULL, NULL);
	struct file file = { reader, images, by_tag, by_pid, fp_records_walk(bytes, size, heads) };

	for (unsigned i = 0; i < heads->len; i++)
		read_life(&file, heads->pdata[i]);
	g_ptr_array_foreach(images, list_image, reader);
	for (unsigned i = 0; i < heads->len; i++) {
		fp_progress_show("reading record", i + 1, heads->len);
		read_finding(&file, heads->pdata[i]);
	}
	fp_profile_decode(&reader->to, images);
	if (file.fault)
		fp_reader_add_reason(reader, "records were lost from %s: %s", name, file.fault);
}

/* A process that outlives the run may lengthen the file at any moment. With the header from before
 * its length was taken, it does not seem cut short. */
static GMappedFile *map_records(int fd, GError **error)
{
	char header[sizeof(struct fp_file_header)];
	size_t size = fp_file_read(fd, header, sizeof(header), 0);
	GMappedFile *file = g_mapped_file_new_from_fd(fd, true, error);

	if (file && size && size <= g_mapped_file_get_length(file))
		memcpy(g_mapped_file_get_contents(file), header, size);
	return file;
}

void fp_reader_add_file(struct fp_reader *reader, const char *path)
{
	int fd = fp_file_open(path, O_RDONLY);
	g_autoptr(GError) error = NULL;
	g_autoptr(GMappedFile) file = fd < 0 ? NULL : map_records(fd, &error);

	fp_file_close(fd);
	if (file)
		fp_reader_add_bytes(reader, path, g_mapped_file_get_contents(file),
				    g_mapped_file_get_length(file));
	else
		fp_reader_add_reason(reader, "cannot read %s: %s", path,
				     error ? error->message : g_strerror(errno));
}

bool fp_reader_saw_program(const struct fp_reader *reader)
{
	return reader->checked->len || reader->skipped || reader->to.report->unchecked->len;
}

static bool was_checked(const struct fp_reader *reader, const char *glob)
{
	const GPtrArray *processes = reader->to.report->processes;

	for (unsigned i = 0; i < reader->checked->len; i++)
		if (fp_select_matches(glob,
				      g_array_index(reader->checked, struct fp_program_names, i)))
			return true;
	/* Those of JSON reports are known only there. */
	for (unsigned i = 0; i < processes->len; i++) {
		const struct fp_report_process *process = processes->pdata[i];

		if (fp_select_matches(
			    glob, (struct fp_program_names){ fp_process_program(process), NULL }))
			return true;
	}
	return false;
}

void fp_reader_finish(struct fp_reader *reader)
{
	struct fp_report *report = reader->to.report;
	const struct fp_list *required = &reader->to.options->require;

	if (!report->processes->len && !report->unchecked->len && reader->skipped)
		fp_reader_add_reason(reader, "nothing was checked: every program was skipped, or "
					     "is a system program that cannot be checked");
	for (size_t i = 0; i < required->count; i++)
		if (!was_checked(reader, required->items[i]))
			fp_reader_add_reason(reader,
					     "no program that matches --require=%s was checked",
					     required->items[i]);
}
