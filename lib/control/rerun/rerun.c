#include "lib/control/rerun/rerun.h"

#include "lib/base/text.h"
#include "lib/control/rerun/output.h"
#include "lib/detect/call/transfer.h"
#include "lib/detect/describe.h"
#include "lib/heap/layout.h"
#include "lib/options/options.h"
#include "lib/os/file.h"
#include "lib/os/memory.h"
#include "lib/record/wording.h"

#include <sys/mman.h>

/* The first blocks of each stack are filled further than in an ordinary run. Filling them all so
 * would make a program that allocates large buffers and hardly touches them a hundred times slower.
 */
#define FIRST_FILLED (4 * FP_MIB)
enum { FIRST_BLOCKS = 16 };

struct fp_rerun_shared *fp_rerun_state;
static uint32_t *entry_by_id; /* indexes plus one */

void fp_rerun_attach(void)
{
	if (!fp_options.rerun_state)
		return;

	int fd = fp_file_open(fp_options.rerun_state, O_RDWR);
	if (fd < 0)
		return;

	void *shared =
		mmap(NULL, sizeof(*fp_rerun_state), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	fp_file_close(fd);
	entry_by_id = fp_memory_map(sizeof(*entry_by_id) << FP_STACK_ID_BITS);
	if (shared == MAP_FAILED || !entry_by_id)
		return;
	fp_rerun_state = shared;
	fp_request_close_fast_paths();
	fp_call_observe_output(fp_rerun_note_output);
	fp_rerun_watch_streams();
}

/* Returns the entry's index plus one, or 0 if the table is full. */
static uint32_t enter(fp_stack_id stack)
{
	uint64_t hash = fp_stack_hash(stack);
	uint32_t added = 0;

	for (uint64_t probe = hash;; probe++) {
		_Atomic uint32_t *slot =
			&fp_rerun_state->by_hash[probe % FP_COUNT(fp_rerun_state->by_hash)];
		uint32_t found = *slot;

		if (!found && !added) {
			added = ++fp_rerun_state->stack_count;
			if (added > FP_RERUN_STACKS)
				return 0;
			fp_rerun_state->stacks[added - 1].hash = hash;
			fp_rerun_state->stacks[added - 1].user = fp_stack_is_user(stack);
		}
		if (!found && atomic_compare_exchange_strong(slot, &found, added))
			return added;
		if (fp_rerun_state->stacks[found - 1].hash == hash)
			return found;
	}
}

static struct fp_rerun_stack *entry_of(fp_stack_id stack)
{
	if (!entry_by_id[stack] && fp_rerun_state->stack_count <= FP_RERUN_STACKS)
		entry_by_id[stack] = enter(stack);
	return entry_by_id[stack] ? &fp_rerun_state->stacks[entry_by_id[stack] - 1] : NULL;
}

bool fp_rerun_admit(struct fp_request *request)
{
	const struct fp_rerun_config *config = &fp_rerun_state->config;
	struct fp_rerun_stack *entry = entry_of(request->stack);
	if (!entry)
		return true;

	request->ordinal = ++entry->blocks;
	entry->largest = FP_MAX(entry->largest, request->size);
	if (!config->fail || entry->hash != config->subject || request->ordinal != config->blocks)
		return true;
	fp_rerun_state->failed_request = request->number;
	return false;
}

size_t fp_rerun_least_alignment(const struct fp_request *request)
{
	const struct fp_rerun_config *config = &fp_rerun_state->config;
	const struct fp_rerun_stack *entry = entry_of(request->stack);

	return entry && entry->user ? config->user_align : config->system_align;
}

static void accuse(const struct fp_block *block, struct fp_range bytes)
{
	char message[FP_MESSAGE_SIZE] = "";
	size_t length = bytes.end - bytes.start;
	struct fp_finding finding = { .kind = FP_KIND_UNINITIALIZED,
				      .detected = FP_DETECTED_SCAN,
				      .message = message,
				      .access = FP_ACCESS_READ,
				      .access_size = length,
				      .address = bytes.start };

	fp_describe_block(&finding, block);
	fp_word_unset(message, sizeof(message), &finding);
	fp_record_finding(&finding);
}

void fp_rerun_fill(const struct fp_request *request, const struct fp_block *block, size_t offset)
{
	const struct fp_rerun_config *config = &fp_rerun_state->config;
	const struct fp_rerun_stack *entry = entry_of(request->stack);
	size_t filled = entry && request->ordinal <= FIRST_BLOCKS ? FIRST_FILLED : FP_FILLED;
	size_t end = FP_MIN(block->size, offset + filled);

	fp_bytes_fill((struct fp_range){ block->data + offset, block->data + end },
		      (uint8_t)fp_options.fill);
	if (!entry || config->fail || entry->hash < config->lowest || entry->hash > config->subject)
		return;

	bool is_subject = entry->hash == config->subject;
	if (is_subject) {
		offset = FP_MAX(offset, config->from);
		end = FP_MIN(end, config->to);
	}
	if (offset >= end || (is_subject && request->ordinal > config->blocks))
		return;

	struct fp_range bytes = { block->data + offset, block->data + end };
	fp_bytes_fill(bytes, config->other_fill);
	if (config->accuse && is_subject && request->ordinal == config->blocks)
		accuse(block, bytes);
}
