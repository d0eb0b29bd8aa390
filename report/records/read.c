#include "report/records/read.h"

#include "lib/options/select.h"
#include "lib/os/file.h"
#include "report/records/decode.h"
#include "report/records/events.h"
#include "report/records/profile.h"
#include "report/records/standing.h"
#include "report/records/walk.h"
#include "report/text/progress.h"

#include <string.h>

#define SECONDS_PER_TICK 1e-9

struct fp_reader {
	struct fp_decoding to;
	struct fp_standings standings;
	unsigned skipped; /* programs that ran with the library idle */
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
	fp_standings_init(&reader->standings, report, options);
	return reader;
}

void fp_reader_free(struct fp_reader *reader)
{
	fp_symbols_free(reader->to.symbols);
	fp_standings_clear(&reader->standings);
	g_free(reader);
}

void fp_reader_select_snapshot(struct fp_reader *reader, uint32_t snapshot)
{
	reader->to.snapshot = snapshot;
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
	if (image->process.pid && !(image->flags & FP_START_FORKED)) {
		const struct fp_image_records *previous = image_of_pid(file, image->process.pid);

		note_exec(file, image->process.pid);
		/* The process is known by its last program, which must not hide the user's before
		 * it. */
		image->process.user_code |=
			image->process.system && previous && previous->replaced &&
			(fp_start_is_users(previous->flags) || previous->process.user_code);
	}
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

/* The command's record of an end comes last and overrides the process's own, since only a parent
 * sees a SIGKILL. Other parents may count in another PID namespace, so theirs only fill a gap. */
static void read_end(struct file *file, const struct fp_record_head *head)
{
	struct fp_end_event end = fp_get_end(fp_record_payload(head));
	bool from_parent = fp_claim_type(head->claim) == FP_RECORD_CHILD_END;
	struct fp_image_records *image =
		head->process && !from_parent ? image_of(file, head) : image_of_pid(file, end.pid);

	if (!image || image->replaced || (from_parent && image->process.ended))
		return;
	image->process.ended = true;
	image->process.launched |= !head->process;
	image->process.seconds = (double)(end.time - image->started) * SECONDS_PER_TICK;
	image->process.status = end.status;
	image->process.signal = end.signal;
	image->halted |= end.halted;
}

/* A process's word on its own exec. That of a parent on a spawn may follow the child's start. */
static void read_exec(struct file *file, const struct fp_record_head *head)
{
	int pid = fp_get_exec(fp_record_payload(head)).pid;

	if (!head->tally && image_of(file, head)->process.pid == pid)
		note_exec(file, pid);
}

static void read_user_code(struct fp_image_records *image)
{
	image->flags |= FP_START_USER_CODE;
	image->process.user_code = true;
}

/* Without a cause, it need not be checked. */
static void add_unchecked(struct fp_reader *reader, const char *executable, const char *cause)
{
	if (!cause ||
	    !fp_select_wanted(reader->to.options, (struct fp_program_names){ executable, NULL })) {
		reader->skipped++;
		return;
	}

	g_autofree char *name = g_path_get_basename(executable);
	fp_report_add_reason(reader->to.report, "%s was not checked: %s; --skip=%s lets it pass",
			     executable, cause, name);
}

static void read_unchecked(struct file *file, const struct fp_record_head *head)
{
	struct fp_unchecked_event unchecked = fp_get_unchecked(fp_record_payload(head));

	if (head->tally || !unchecked.executable)
		return;
	if (unchecked.pid)
		note_exec(file, unchecked.pid);
	add_unchecked(file->reader, unchecked.executable, unchecked.cause);
}

static void read_note(struct fp_report *report, struct fp_decoder in)
{
	const char *note = fp_report_string(report, fp_get_string(&in));

	if (note)
		fp_report_note(report, note);
}

static void read_suppressions(struct fp_report *report, struct fp_report_process *process,
			      struct fp_decoder in)
{
	const char *origin = fp_report_string(report, fp_get_string(&in));
	size_t size = 0;
	const uint8_t *bytes = fp_get_bytes(&in, &size);
	g_autofree char *text = g_strndup((const char *)bytes, size);
	struct fp_own_suppressions own = { origin, fp_report_string(report, text),
					   process->suppressions };

	if (origin && text)
		process->suppressions = fp_report_copy(report, &own, sizeof(own));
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
		fp_decode_preview(image_of(file, head), fp_record_payload(head));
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
	case FP_RECORD_CHILD_END:
		read_end(file, head);
		break;
	case FP_RECORD_EXEC:
		read_exec(file, head);
		break;
	case FP_RECORD_USER_CODE:
		read_user_code(image_of(file, head));
		break;
	case FP_RECORD_NOTE:
		read_note(to->report, fp_record_payload(head));
		break;
	case FP_RECORD_SUPPRESSIONS:
		read_suppressions(to->report, &image_of(file, head)->process,
				  fp_record_payload(head));
		break;
	case FP_RECORD_UNCHECKED:
		read_unchecked(file, head);
		break;
	default:
		break;
	}
}

/* Once all starts are known: a program that nobody examined must have recorded one. */
static void check_spawn(struct file *file, const struct fp_record_head *head)
{
	if (fp_claim_type(head->claim) != FP_RECORD_EXEC)
		return;

	struct fp_exec_event exec = fp_get_exec(fp_record_payload(head));
	const struct fp_image_records *image = image_of_pid(file, exec.pid);

	if (exec.unexamined && !(image && image->started >= exec.time))
		add_unchecked(file->reader, exec.unexamined, "it did not load the library");
}

/* A shell that forks and executes a program is one process, known by that program. */
static void list_image(void *pointer, void *context)
{
	struct fp_image_records *image = pointer;
	struct fp_reader *reader = context;

	if (image->flags & FP_START_SKIPPED && !image->has_findings) {
		reader->skipped += !(image->flags & FP_START_FORKED);
		return;
	}

	/* A snapshot's process is meant to be running, and its scan is not among its records. */
	const char *gap = reader->to.snapshot ? NULL : fp_standings_add(&reader->standings, image);
	if (gap)
		fp_report_add_reason(reader->to.report, "%s", gap);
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
	for (unsigned i = 0; i < heads->len; i++)
		check_spawn(&file, heads->pdata[i]);
	g_ptr_array_foreach(images, list_image, reader);
	for (unsigned i = 0; i < heads->len; i++) {
		fp_progress_show("reading record", i + 1, heads->len);
		read_finding(&file, heads->pdata[i]);
	}
	fp_profile_decode(&reader->to, images);
	if (file.fault)
		fp_report_add_reason(reader->to.report, "records were lost from %s: %s", name,
				     file.fault);
}

void fp_reader_add_file(struct fp_reader *reader, const char *path)
{
	int fd = fp_file_open(path, O_RDONLY);
	g_autoptr(GError) error = NULL;
	g_autoptr(GMappedFile) file = fd < 0 ? NULL : fp_records_map(fd, &error);

	fp_file_close(fd);
	if (file)
		fp_reader_add_bytes(reader, path, g_mapped_file_get_contents(file),
				    g_mapped_file_get_length(file));
	else
		fp_report_add_reason(reader->to.report, "cannot read %s: %s", path,
				     error ? error->message : g_strerror(errno));
}

bool fp_reader_saw_program(const struct fp_reader *reader)
{
	return reader->standings.programs->len || reader->skipped ||
	       reader->to.report->unchecked->len;
}

void fp_reader_finish(struct fp_reader *reader)
{
	struct fp_report *report = reader->to.report;
	const struct fp_list *required = &reader->to.options->require;

	if (!report->processes->len && !report->unchecked->len && reader->skipped)
		fp_report_add_reason(report, "nothing was checked: every program was skipped, or "
					     "is a system program that cannot be checked");
	for (size_t i = 0; i < required->count; i++) {
		const char *gap = fp_standings_require(&reader->standings, required->items[i]);

		if (gap)
			fp_report_add_reason(report, "%s", gap);
	}
}
