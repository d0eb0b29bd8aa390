#include "report/records/walk.h"

#include "lib/os/file.h"

#include <string.h>

/* Checksums that fail may cover the file this many times, before the rest of it is given up. */
enum { MOST_WASTE = 4 };

static const char damaged[] = "it is damaged";

struct walk {
	const char *bytes;
	size_t size, wasted;
	const char *fault;
};

/* A writer that was killed leaves a record without a checksum. */
static void note_torn(struct walk *walk, uint64_t claim)
{
	unsigned type = fp_claim_type(claim);

	if (type == FP_RECORD_FINDING || type == FP_RECORD_UNCHECKED)
		walk->fault = "a process ended while it was recording a finding";
}

/* Returns how far on the next record may start. */
static size_t step(struct walk *walk, size_t offset, GPtrArray *heads)
{
	const struct fp_record_head *head = (const void *)(walk->bytes + offset);
	size_t size = fp_claim_size(head->claim);

	if (size && size <= walk->size - offset) {
		if (!head->checksum) {
			note_torn(walk, head->claim);
			return size;
		}
		if (head->checksum == fp_record_checksum(head)) {
			g_ptr_array_add(heads, (void *)head);
			return size;
		}
		walk->wasted += size;
	}
	walk->fault = damaged;
	return FP_RECORD_ALIGN;
}

static const char *judge_header(const struct fp_file_header *header, size_t size)
{
	if (header->magic != FP_FILE_MAGIC)
		return "it is damaged, or is no record file";
	if (header->version != FP_FILE_VERSION)
		return "it is damaged, or comes from a later release";
	if (header->used > size)
		return "it is cut short";
	if (header->lost)
		return "the disk was full, or a limit on file size or memory was reached";
	return NULL;
}

const char *fp_records_walk(const void *bytes, size_t size, GPtrArray *heads)
{
	const struct fp_file_header *header = bytes;
	struct walk walk = { .bytes = bytes, .size = size };

	if (size < sizeof(*header))
		return "it is cut short";

	uint64_t used = header->used;
	const char *fault = judge_header(header, size);

	/* A writer that was killed may have left a record past that end. */
	for (size_t offset = sizeof(*header); size - offset >= sizeof(uint64_t);) {
		if ((offset >= used && !*(const uint64_t *)(walk.bytes + offset)) ||
		    walk.wasted > MOST_WASTE * size)
			break;
		offset += step(&walk, offset, heads);
	}
	return fault ? fault : walk.fault;
}

/* A process that outlives the run may lengthen the file at any moment. With the header from before
 * its length was taken, it does not seem cut short. */
GMappedFile *fp_records_map(int fd, GError **error)
{
	char header[sizeof(struct fp_file_header)];
	size_t size = fp_file_read(fd, header, sizeof(header), 0);
	GMappedFile *file = g_mapped_file_new_from_fd(fd, true, error);

	if (file && size && size <= g_mapped_file_get_length(file))
		memcpy(g_mapped_file_get_contents(file), header, size);
	return file;
}
