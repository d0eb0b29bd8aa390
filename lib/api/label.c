#include "lib/api/label.h"

#include "lib/api/lock.h"
#include "lib/container/table.h"
#include "lib/heap/layout.h"

#include <fencepost/crtdbg.h>
#include <string.h>

#define SUBTYPE_SHIFT 16

static_assert(FP_TYPE_RUNTIME == _CRT_BLOCK && FP_TYPE_COUNT == _MAX_BLOCKS, "the same numbers");

/* Keyed by address, and valid for one request. It stays when its block is freed, so that free()
 * pays nothing, and serves the next labelled block at that address. */
struct entry {
	struct fp_row row;
	uint64_t request;
	struct fp_label label;
};

/* Keyed by its hash. A copy, because the original goes away when its plugin is unloaded. */
struct file_name {
	struct fp_row row;
	char text[];
};

static struct fp_table entries, file_names;

static char *intern(const char *text)
{
	uint64_t hash = fp_hash_string(0, text);
	size_t length = strlen(text);
	struct file_name *name = fp_table_find(&file_names, hash);
	while (name && strcmp(name->text, text) != 0)
		name = fp_table_find_next(&name->row);
	if (name)
		return name->text;

	name = fp_table_add(&file_names, hash, sizeof(*name) + length + 1);
	return name ? memcpy(name->text, text, length + 1) : NULL;
}

static bool starts_live_block(const void *data, struct fp_block *block)
{
	return fp_block_at((uintptr_t)data, block) && block->data == (uintptr_t)data &&
	       block->record->state == FP_STATE_LIVE;
}

void fp_label_set(const void *data, int use, const char *file, int line)
{
	int type = _BLOCK_TYPE(use);
	struct fp_block block;

	if (!starts_live_block(data, &block))
		return;
	if (type > FP_TYPE_NORMAL && type < FP_TYPE_COUNT && block.record->type != FP_TYPE_IGNORE)
		fp_block_set_type(&block, (enum fp_block_type)type);

	fp_api_lock();
	struct entry *entry = fp_table_find(&entries, block.data);
	if (!entry)
		entry = fp_table_add(&entries, block.data, sizeof(*entry));
	if (entry) {
		entry->request = block.record->request;
		entry->label =
			(struct fp_label){ file ? intern(file) : NULL, line, _BLOCK_SUBTYPE(use) };
	}
	fp_api_unlock();
}

struct fp_label fp_label_get(uintptr_t data, uint64_t request)
{
	struct fp_label label = { 0 };

	fp_api_lock();
	const struct entry *entry = fp_table_find(&entries, data);
	if (entry && entry->request == request)
		label = entry->label;
	fp_api_unlock();
	return label;
}

int fp_label_identify(const void *data, long *request, char **file, int *line)
{
	struct fp_block block;

	if (!starts_live_block(data, &block))
		return -1;

	struct fp_label label = fp_label_get(block.data, block.record->request);
	if (request)
		*request = (long)block.record->request;
	if (file)
		*file = label.file;
	if (line)
		*line = label.line;
	return (int)((unsigned)label.subtype << SUBTYPE_SHIFT | block.record->type);
}
