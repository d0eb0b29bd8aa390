#include "report/records/decode.h"

#include "lib/record/coverage.h"
#include "lib/record/fields.h"
#include "report/records/events.h"
#include "report/verdict/judge.h"

#include <string.h>

#define GET(member) into->member = fp_get_number(in);

static const char *get_string(const struct fp_decoding *to, struct fp_decoder *in)
{
	return fp_report_string(to->report, fp_get_string(in));
}

static const char *const *split_arguments(struct fp_report *report, const char *next, size_t size)
{
	g_autoptr(GPtrArray) argv = g_ptr_array_new();

	for (const char *end; size && (end = memchr(next, '\0', size)); next = end + 1) {
		g_ptr_array_add(argv, (void *)fp_report_string(report, next));
		size -= (size_t)(end - next) + 1;
	}
	g_ptr_array_add(argv, NULL);
	return fp_report_copy(report, argv->pdata, argv->len * sizeof(*argv->pdata));
}

void fp_decode_start(const struct fp_decoding *to, struct fp_image_records *image,
		     struct fp_decoder in)
{
	struct fp_report_process *process = &image->process;
	struct fp_start_event start = fp_get_start(in);

	process->pid = start.pid;
	process->ppid = start.ppid;
	image->started = start.time;
	image->flags = start.flags;
	process->system = image->flags & FP_START_SYSTEM;
	process->user_code = image->flags & FP_START_USER_CODE;
	process->reachable_listed = image->flags & FP_START_REACHABLE_LISTED;
	process->executable = fp_report_string(to->report, start.executable);
	image->invoked = fp_report_string(to->report, start.invoked);
	process->cwd = fp_report_string(to->report, start.cwd);
	process->argv = split_arguments(to->report, start.arguments, start.arguments_size);
}

void fp_decode_module(const struct fp_decoding *to, struct fp_image_records *image,
		      struct fp_decoder in)
{
	unsigned id = (unsigned)fp_get_number(&in);
	struct fp_module module = { .path = get_string(to, &in) };
	const uint8_t *build_id = fp_get_bytes(&in, &module.build_id_size);

	module.build_id_size = MIN(module.build_id_size, sizeof(module.build_id));
	if (build_id)
		memcpy(module.build_id, build_id, module.build_id_size);
	module.file_size = fp_get_number(&in);
	module.file_mtime_ns = fp_get_number(&in);
	module.system = fp_get_number(&in);
	module.runtime = fp_get_number(&in);
	if (!id || !module.path)
		return;
	if (!image->modules)
		image->modules = g_hash_table_new(NULL, NULL);
	g_hash_table_insert(image->modules, GUINT_TO_POINTER(id),
			    fp_symbols_binary(to->symbols, &module));
}

void fp_decode_coverage(const struct fp_decoding *to, struct fp_image_records *image,
			const struct fp_record_head *head)
{
	struct fp_decoder in = fp_record_payload(head);
	struct fp_coverage counts = fp_coverage_unpack(head->tally);
	struct fp_report_coverage coverage = { .module = get_string(to, &in),
					       .translated = counts.translated,
					       .native = counts.native,
					       .cause = counts.cause };

	coverage.system = fp_get_number(&in);
	if (!coverage.module)
		return;
	if (!image->coverage)
		image->coverage = g_array_new(false, false, sizeof(coverage));
	g_array_append_val(image->coverage, coverage);
}

static void get_type(struct fp_decoder *in, struct fp_usage_counts *into)
{
	FP_USAGE_TYPE_FIELDS(GET)
}

static void get_class(struct fp_decoder *in, struct fp_usage_class *into)
{
	FP_USAGE_CLASS_FIELDS(GET)
}

static void get_usage(struct fp_decoder *in, struct fp_usage *into)
{
	FP_USAGE_FIELDS(GET)
	for (size_t i = 0, count = fp_get_count(in); i < count; i++)
		get_type(in, i < FP_TYPE_COUNT ? &into->types[i] : &(struct fp_usage_counts){ 0 });
	for (uint64_t number; (number = fp_get_number(in));)
		get_class(in, number <= FP_USAGE_CLASSES ? &into->classes[number - 1]
							 : &(struct fp_usage_class){ 0 });
}

void fp_decode_scan(const struct fp_decoding *to, struct fp_image_records *image,
		    struct fp_decoder in)
{
	struct fp_report_process *process = &image->process;
	struct fp_usage usage = { 0 };
	uint64_t scan = fp_get_number(&in);

	process->leak_scan = scan < FP_SCAN_COUNT ? (enum fp_scan)scan : FP_SCAN_NONE;
	for (size_t i = 0, count = fp_get_count(&in); i < count; i++) {
		uint64_t bytes = fp_get_number(&in);
		uint64_t blocks = fp_get_number(&in);

		if (i < FP_LEAK_COUNT) {
			process->leak_bytes[i] = bytes;
			process->leak_blocks[i] = blocks;
		}
	}
	if (!fp_get_number(&in))
		return;
	get_usage(&in, &usage);
	process->allocations = usage.total_blocks;
	process->guarded = usage.guarded_blocks;
	process->usage = fp_report_copy(to->report, &usage, sizeof(usage));
}

/* A finding's payload, while it is being read. */
struct source {
	const struct fp_decoding *to;
	GHashTable *modules;
	struct fp_decoder in;
};

static struct fp_raw_frame get_place(struct source *from)
{
	void *id = GUINT_TO_POINTER((unsigned)fp_get_number(&from->in));

	return (struct fp_raw_frame){ from->modules ? g_hash_table_lookup(from->modules, id) : NULL,
				      fp_get_number(&from->in) };
}

static const struct fp_report_stack *get_stack(struct source *from)
{
	struct fp_raw_frame frames[FP_MAX_FRAMES];
	const char *entry = fp_get_string(&from->in);
	size_t depth = fp_get_count(&from->in);

	depth = MIN(depth, FP_MAX_FRAMES);
	for (size_t i = 0; i < depth; i++)
		frames[i] = get_place(from);
	return fp_symbols_stack(from->to->symbols, entry, frames, depth);
}

const struct fp_report_stack *fp_decode_stack(const struct fp_decoding *to,
					      const struct fp_image_records *image,
					      struct fp_decoder *in)
{
	struct source from = { to, image->modules, *in };
	const struct fp_report_stack *stack = get_stack(&from);

	*in = from.in;
	return stack;
}

static const char *get_global(struct source *from)
{
	struct fp_raw_frame place = get_place(from);

	return fp_symbols_global(from->to->symbols, place.binary, place.offset);
}

static const char *get_data(struct source *from)
{
	char digits[2 * FP_DATA_SHOWN + 1];
	size_t size;
	const uint8_t *bytes = fp_get_bytes(&from->in, &size);

	for (size_t i = 0; i < MIN(size, FP_DATA_SHOWN); i++)
		g_snprintf(digits + 2 * i, sizeof("ff"), "%02x", bytes[i]);
	return size ? fp_report_string(from->to->report, digits) : NULL;
}

static void get_chain(struct source *from, struct fp_report_leak *leak)
{
	size_t length = fp_get_count(&from->in);
	struct fp_report_link *chain = g_new0(struct fp_report_link, length);

	for (size_t i = 0; i < length; i++) {
		uint64_t holder = fp_get_number(&from->in);

		chain[i].holder =
			holder < FP_HOLDER_COUNT ? (enum fp_holder)holder : FP_HOLDER_MAPPING;
		chain[i].size = fp_get_number(&from->in);
		chain[i].name = get_global(from);
		chain[i].alloc = get_stack(from);
	}
	leak->chain_length = length;
	if (length)
		leak->chain = fp_report_copy(from->to->report, chain, length * sizeof(*chain));
	g_free(chain);
}

static void get_last_fields(struct fp_decoder *in, struct fp_report_finding *into)
{
	FP_FINDING_LAST_FIELDS(GET)
	if (into->use >= FP_USE_COUNT)
		into->use = FP_USE_NONE;
}

/* What takes symbols to read, and the fields that are stored after that. */
static void get_details(struct source *from, struct fp_report_finding *finding)
{
	finding->stacks[FP_ROLE_ERROR] = get_stack(from);
	finding->stacks[FP_ROLE_FREE] = get_stack(from);
	finding->stacks[FP_ROLE_ALLOC] = get_stack(from);
	finding->stacks[FP_ROLE_ORIGIN] = get_stack(from);

	const char *global = get_global(from);
	if (global && finding->message)
		finding->message =
			fp_report_printf(from->to->report, "%s ('%s')", finding->message, global);
	finding->block.data = get_data(from);
	get_chain(from, &finding->leak);
	get_last_fields(&from->in, finding);
}

static struct fp_report_finding model_of(struct fp_report *report, const struct fp_finding *raw)
{
	const struct fp_leak *leak = &raw->leak;
	bool in_block = raw->block.address && raw->address;

	return (struct fp_report_finding){
		.kind = raw->kind,
		.detected = raw->detected,
		.message = fp_report_string(report, raw->message ? raw->message : ""),
		.access = raw->access,
		.access_size = raw->access_size,
		.block = { .present = raw->block.address != 0,
			   .guarded = raw->block.guarded,
			   .size = raw->block.size,
			   .request = raw->block.request,
			   .offset = in_block ? (int64_t)(raw->address - raw->block.address) : 0 },
		.leak = { .leak_class = leak->leak_class,
			  .bytes = leak->bytes + leak->held_bytes,
			  .blocks = leak->blocks + leak->held_blocks,
			  .held_bytes = leak->held_bytes,
			  .held_blocks = leak->held_blocks,
			  .cycle_blocks = leak->cycle_blocks,
			  .chain_omitted = leak->chain_omitted,
			  .growth = leak->growth },
		.focus = fp_report_string(report, raw->focus),
		.advisory = raw->advisory,
	};
}

void fp_decode_preview(struct fp_image_records *image, struct fp_decoder in)
{
	struct fp_finding raw;

	image->has_findings = true;
	if (fp_get_finding(&in, &raw) && raw.kind == FP_KIND_MISMATCHED_FREE &&
	    raw.detected == FP_DETECTED_ACCESS)
		image->lacks_cookie = raw.block.request;
}

/* delete[] of a single object begins by reading the array cookie that is not there. When that is
 * recorded, it looks like any read of element -1; only the fault that follows tells them apart. */
static bool reads_missing_cookie(const struct fp_image_records *image, const struct fp_finding *raw)
{
	return raw->kind == FP_KIND_UNDERFLOW && raw->access == FP_ACCESS_READ &&
	       raw->block.request == image->lacks_cookie &&
	       raw->address + sizeof(uint64_t) == raw->block.address;
}

bool fp_decode_finding(const struct fp_decoding *to, const struct fp_image_records *image,
		       const struct fp_record_head *head)
{
	struct source from = { to, image->modules, fp_record_payload(head) };
	struct fp_finding raw;

	if (!fp_get_finding(&from.in, &raw))
		return false;
	if ((raw.kind == FP_KIND_LEAK && raw.leak.snapshot != to->snapshot) ||
	    (!head->tally && reads_missing_cookie(image, &raw)))
		return true;

	struct fp_report_finding finding = model_of(to->report, &raw);
	finding.count = 1 + MIN(head->tally, (uint64_t)INT64_MAX / 2);
	finding.system = fp_get_number(&from.in);
	if (fp_judge_wants(to->options, &finding))
		get_details(&from, &finding);
	fp_report_add_finding(to->report, &finding, image->listed);
	return true;
}
