#include "lib/stack/debug_frame.h"

#include "lib/container/vector.h"
#include "lib/elf/file.h"
#include "lib/os/file.h"
#include "lib/os/meta.h"

#include <string.h>

/* .debug_frame is a series of these: common entries (CIEs), and one entry for each function. */
struct __attribute__((packed)) entry {
	uint32_t length; /* of the rest */
	uint32_t common; /* its common entry's offset in the section, or IS_COMMON */
	union {
		struct __attribute__((packed)) {
			uint64_t start, size;
		};
		struct {
			uint8_t version, augmentation, sizes[2];
		};
	};
};

#define IS_COMMON UINT32_MAX
enum { VERSION_WITH_SIZES = 4, LARGEST_SECTION = 64 << 20 };

/* Moves the rest of the entry down over a field, and fills up with instructions that do nothing. */
static void cut_out(struct entry *entry, size_t offset, size_t size)
{
	char *field = (char *)entry + offset;
	size_t rest = sizeof(entry->length) + entry->length - offset - size;

	memmove(field, field + size, rest);
	memset(field + rest, 0, size);
}

static void convert_common(struct entry *entry)
{
	entry->common = 0;
	if (entry->version == VERSION_WITH_SIZES && !entry->augmentation) {
		cut_out(entry, offsetof(struct entry, sizes), sizeof(entry->sizes));
		entry->version--;
	}
}

static void convert_function(struct fp_debug_frame *frames, struct entry *entry, size_t offset,
			     uintptr_t bias)
{
	/* Free Pascal 3.2 gives the offset 64 bits, so that the low half of start reads as 0. */
	if (entry->start && !(uint32_t)entry->start) {
		cut_out(entry, offsetof(struct entry, start), sizeof(uint32_t));
		frames->free_pascal = true;
	}
	entry->common = (uint32_t)(offset + offsetof(struct entry, common) - entry->common);
	if (entry->start) /* otherwise the linker has dropped the function */
		entry->start += bias;
}

static void convert(struct fp_debug_frame *frames, char *section, size_t size, uintptr_t bias)
{
	FP_VECTOR(struct fp_pair) functions = { 0 };

	for (size_t offset = 0; offset + sizeof(struct entry) <= size;) {
		struct entry *entry = (struct entry *)(section + offset);
		size_t length = sizeof(entry->length) + entry->length;

		if (length > size - offset)
			break;
		if (entry->common == IS_COMMON && length >= offsetof(struct entry, size)) {
			convert_common(entry);
		} else if (entry->common < offset && length >= sizeof(*entry)) {
			convert_function(frames, entry, offset, bias);
			FP_VECTOR_PUSH(&functions,
				       (struct fp_pair){ entry->start, (uintptr_t)entry });
		}
		offset += length;
	}
	if (fp_pairs_sort(functions.items, functions.count)) {
		frames->functions = functions.items;
		frames->count = functions.count;
	}
}

static void read_frames(struct fp_debug_frame *frames, const struct fp_elf *object,
			const char *path)
{
	int saved = errno;
	int fd = fp_file_open(path, O_RDONLY);
	Elf64_Shdr header;

	if (fd >= 0 && fp_elf_is_file_of(fd, object) &&
	    fp_elf_find_section(fd, ".debug_frame", &header) && !header.sh_flags &&
	    header.sh_type == SHT_PROGBITS && header.sh_size <= LARGEST_SECTION) {
		char *section = fp_meta_alloc(header.sh_size);

		if (section)
			convert(frames, section,
				fp_file_read(fd, section, header.sh_size, header.sh_offset),
				object->bias);
	}
	fp_file_close(fd);
	errno = saved;
}

/* Without a frame pointer, Free Pascal 3.2 leaves the registers that it pushes out of the frame. */
static void add_pushes(struct fp_rule *rule, uintptr_t function, uintptr_t pc)
{
	if (rule->stack.reg == FP_REG_STACK) {
		int32_t pushed = (int32_t)fp_frameless_pushes(function, pc);

		rule->stack.offsets[0] += pushed;
		rule->pc.offsets[0] += pushed;
	}
}

bool fp_debug_frame_rule(struct fp_debug_frame *frames, const struct fp_elf *object,
			 const char *path, uintptr_t pc, struct fp_rule *rule)
{
	if (!frames->tried)
		read_frames(frames, object, path);
	frames->tried = true;
	if (!frames->count)
		return false;

	const struct fp_pair *function = frames->functions;
	for (size_t left = frames->count; left > 1; left -= left / 2)
		function += function[left / 2].key <= pc ? left / 2 : 0;
	if (!fp_rule_derive(pc, (const void *)function->value, rule))
		return false;
	if (frames->free_pascal)
		add_pushes(rule, function->key, pc);
	return true;
}
