#include "lib/record/encode.h"

#include "lib/options/options.h"
#include "lib/record/fields.h"

#define PUT(member) fp_put_number(out, from->member);

void fp_put_start(struct fp_encoder *out, const void *subject)
{
	const struct fp_start_event *start = subject;

	fp_put_number(out, (uint64_t)start->pid);
	fp_put_number(out, (uint64_t)start->ppid);
	fp_put_number(out, start->time);
	fp_put_number(out, start->flags);
	fp_put_string(out, start->executable);
	fp_put_string(out, start->invoked);
	fp_put_string(out, start->cwd);
	fp_put_bytes(out, start->arguments, start->arguments_size);
}

void fp_put_module(struct fp_encoder *out, const void *subject)
{
	const fp_module_id *id = subject;
	const struct fp_module *module = fp_module_get(*id);

	fp_put_number(out, *id);
	fp_put_string(out, module->path);
	fp_put_bytes(out, module->build_id, module->build_id_size);
	fp_put_number(out, module->file_size);
	fp_put_number(out, module->file_mtime_ns);
	fp_put_number(out, module->system);
	fp_put_number(out, module->runtime);
}

static void put_place(struct fp_encoder *out, fp_module_id *last_module, struct fp_frame place)
{
	*last_module = FP_MAX(*last_module, place.module);
	fp_put_number(out, place.module);
	fp_put_number(out, place.pc - (place.module ? fp_module_get(place.module)->bias : 0));
}

void fp_put_stack(struct fp_encoder *out, fp_module_id *last_module, fp_stack_id id, size_t most)
{
	static struct fp_frame frames[FP_MAX_FRAMES]; /* too large for a small thread's stack */
	size_t depth = fp_stack_frames(id, frames, FP_MIN(most, FP_COUNT(frames)));

	fp_put_string(out, fp_stack_entry(id));
	fp_put_number(out, depth);
	for (size_t i = 0; i < depth; i++)
		put_place(out, last_module, frames[i]);
}

/* An address that the CLI may name, if it is that of a global. */
static void put_address(struct fp_encoder *out, const struct fp_finding_event *event,
			uintptr_t address)
{
	fp_module_id module = address ? fp_module_at(address) : 0;

	put_place(out, event->last_module, (struct fp_frame){ module ? address : 0, module });
}

static void put_chain(struct fp_encoder *out, const struct fp_finding_event *event)
{
	const struct fp_leak *leak = &event->finding->leak;

	fp_put_number(out, leak->chain_length);
	for (size_t i = 0; i < leak->chain_length; i++) {
		const struct fp_link *link = &leak->chain[i];

		fp_put_number(out, link->holder);
		fp_put_number(out, link->size);
		put_address(out, event, link->holder == FP_HOLDER_GLOBAL ? link->address : 0);
		fp_put_stack(out, event->last_module, link->alloc, FP_MAX_FRAMES);
	}
}

void fp_put_finding(struct fp_encoder *out, const void *subject)
{
	const struct fp_finding_event *event = subject;
	const struct fp_finding *from = event->finding;

	FP_FINDING_FIELDS(PUT)
	fp_put_string(out, from->message);
	fp_put_string(out, from->focus);
	fp_put_number(out, event->system);
	fp_put_stack(out, event->last_module, from->error, FP_MAX_FRAMES);
	fp_put_stack(out, event->last_module, from->free, FP_MAX_FRAMES);
	fp_put_stack(out, event->last_module, from->alloc, FP_MAX_FRAMES);
	fp_put_stack(out, event->last_module, from->leak.origin, FP_MAX_FRAMES);
	put_address(out, event, from->block.address ? 0 : from->address);
	fp_put_bytes(out, event->data, event->data_size);
	put_chain(out, event);
	FP_FINDING_LAST_FIELDS(PUT)
}

static void put_class(struct fp_encoder *out, const struct fp_usage_class *from)
{
	FP_USAGE_CLASS_FIELDS(PUT)
}

static void put_type(struct fp_encoder *out, const struct fp_usage_counts *from)
{
	FP_USAGE_TYPE_FIELDS(PUT)
}

/* Only the classes in use are written, each after its index plus one; 0 ends them. */
static void put_usage(struct fp_encoder *out, const struct fp_usage *from)
{
	FP_USAGE_FIELDS(PUT)
	fp_put_number(out, FP_TYPE_COUNT);
	for (size_t i = 0; i < FP_TYPE_COUNT; i++)
		put_type(out, &from->types[i]);
	for (size_t i = 0; i < FP_USAGE_CLASSES; i++) {
		if (!from->classes[i].total_blocks && !from->classes[i].peak_slab_bytes)
			continue;
		fp_put_number(out, i + 1);
		put_class(out, &from->classes[i]);
	}
	fp_put_number(out, 0);
}

void fp_put_scan(struct fp_encoder *out, const void *subject)
{
	const struct fp_scan_event *event = subject;

	fp_put_number(out, event->totals->scan);
	fp_put_number(out, FP_LEAK_COUNT);
	for (size_t i = 0; i < FP_LEAK_COUNT; i++) {
		fp_put_number(out, event->totals->bytes[i]);
		fp_put_number(out, event->totals->blocks[i]);
	}
	fp_put_number(out, event->usage != NULL);
	if (event->usage)
		put_usage(out, event->usage);
}
