#include "lib/api/describe.h"

#include "lib/api/label.h"
#include "lib/api/pool/pool.h"
#include "lib/base/text.h"
#include "lib/detect/describe.h"
#include "lib/os/lock.h"
#include "lib/os/say.h"
#include "lib/process/standalone.h"

#include <unistd.h>

#define LINE_SIZE 512
#define FRAMES_SHOWN 16

static void print_line(char *line)
{
	fp_say_text(STDERR_FILENO, line);
	fp_say_text(STDERR_FILENO, "\n");
	line[0] = '\0';
}

/* For when the CLI cannot name the frames. gdb takes the address, and addr2line the file and
 * offset. */
static void print_stack(char *line, const char *verb, fp_stack_id stack)
{
	struct fp_frame frames[FRAMES_SHOWN];
	size_t depth = fp_stack_frames(stack, frames, FRAMES_SHOWN);
	const char *entry = fp_stack_entry(stack);

	fp_text_append(line, LINE_SIZE, "  %s by %s", verb, entry ? entry : "an unknown call");
	print_line(line);
	for (size_t i = 0; i < depth; i++) {
		const struct fp_module *module = fp_module_get(frames[i].module);

		fp_text_append(line, LINE_SIZE, "    0x%lx", frames[i].pc);
		if (module)
			fp_text_append(line, LINE_SIZE, " %s+0x%lx", module->path,
				       frames[i].pc - module->bias);
		print_line(line);
	}
}

/* Ends the line that names the block. */
static void print_history(char *line, const struct fp_block_record *record, struct fp_label label)
{
	bool freed = record->state == FP_STATE_FREED;

	print_line(line);
	fp_text_append(line, LINE_SIZE, "  request %lu, %s block", (uint64_t)record->request,
		       fp_block_type_names[freed ? FP_TYPE_FREE : record->type]);
	if (label.file)
		fp_text_append(line, LINE_SIZE, ", from %s:%d", label.file, label.line);
	print_line(line);
	if (!fp_lock_any_held() &&
	    fp_standalone_print_stacks(freed ? record->other : 0, record->alloc_stack))
		return;
	if (freed)
		print_stack(line, "freed", record->other);
	print_stack(line, "allocated", record->alloc_stack);
}

int fp_describe(const void *address)
{
	uintptr_t at = (uintptr_t)address;
	bool may_lock = !fp_lock_any_held();
	char line[LINE_SIZE] = "";
	struct fp_block_record record;
	struct fp_label label = { 0 };
	struct fp_block block;
	size_t used = fp_text_append(line, LINE_SIZE, "fencepost: 0x%lx is ", at);

	if (may_lock && fp_pool_describe(at, line, LINE_SIZE, &record)) {
		print_history(line, &record, label);
		return 1;
	}

	fp_describe_address(at, line + used, LINE_SIZE - used);
	if (!fp_block_at(at, &block) || !block.record->request) {
		print_line(line);
		return 0;
	}
	record = *block.record;
	if (may_lock)
		label = fp_label_get(block.data, record.request);
	print_history(line, &record, label);
	return 1;
}
