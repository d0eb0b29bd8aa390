#include "lib/exec/image.h"

#include "lib/arch/x86_64/machine.h"

#include <elf.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>

struct bytes {
	const char *start;
	size_t size;
};

/* Empty unless it lies within whole. */
static struct bytes part_of(struct bytes whole, uint64_t offset, uint64_t size)
{
	if (offset > whole.size || size > whole.size - offset)
		return (struct bytes){ whole.start, 0 };
	return (struct bytes){ whole.start + offset, size };
}

static bool contains(struct bytes text, const char *part)
{
	return memmem(text.start, text.size, part, strlen(part));
}

/* Copies the index-th entry of a table, which need not be aligned. */
static bool entry_of(struct bytes table, size_t index, void *entry, size_t size)
{
	struct bytes bytes = part_of(table, index * size, size);

	memcpy(entry, bytes.start, bytes.size);
	return bytes.size;
}

struct image {
	struct bytes file, segments;
};

static struct bytes segment_of(const struct image *image, Elf64_Word type)
{
	Elf64_Phdr segment;

	for (size_t i = 0; entry_of(image->segments, i, &segment, sizeof(segment)); i++)
		if (segment.p_type == type)
			return part_of(image->file, segment.p_offset, segment.p_filesz);
	return part_of(image->file, 0, 0);
}

/* 0 if it is absent. */
static uint64_t dynamic_value(const struct image *image, Elf64_Sxword tag)
{
	struct bytes table = segment_of(image, PT_DYNAMIC);
	Elf64_Dyn entry;

	for (size_t i = 0; entry_of(table, i, &entry, sizeof(entry)) && entry.d_tag; i++)
		if (entry.d_tag == tag)
			return entry.d_un.d_val;
	return 0;
}

/* The names of the libraries that it needs and of its dynamic symbols. */
static struct bytes dynamic_names(const struct image *image)
{
	uint64_t address = dynamic_value(image, DT_STRTAB);
	Elf64_Phdr segment;

	for (size_t i = 0; entry_of(image->segments, i, &segment, sizeof(segment)); i++)
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
			return part_of(image->file, segment.p_offset + (address - segment.p_vaddr),
				       dynamic_value(image, DT_STRSZ));
	return part_of(image->file, 0, 0);
}

/* These run-time libraries take over malloc, and stop the program if they are not loaded first. */
static bool names_sanitizer(struct bytes names)
{
	static const char *const libraries[] = { "libasan.so", "libtsan.so", "liblsan.so",
						 "libclang_rt.asan", "libclang_rt.tsan" };

	for (size_t i = 0; i < FP_COUNT(libraries); i++)
		if (contains(names, libraries[i]))
			return true;
	return false;
}

static bool is_sanitized(const struct image *image)
{
	struct bytes table = segment_of(image, PT_DYNAMIC);
	struct bytes names = dynamic_names(image);
	Elf64_Dyn entry;

	for (size_t i = 0; entry_of(table, i, &entry, sizeof(entry)) && entry.d_tag; i++) {
		struct bytes name = part_of(names, entry.d_un.d_val, names.size - entry.d_un.d_val);

		if (entry.d_tag == DT_NEEDED &&
		    names_sanitizer(
			    part_of(name, 0, strnlen(name.start, FP_MIN(name.size, PATH_MAX)))))
			return true;
	}
	/* Linked in statically, a sanitizer exports its interceptors. */
	return contains(names, "__interceptor_malloc");
}

static enum fp_image classify(struct bytes file, const char *preload)
{
	Elf64_Ehdr header;

	if (!entry_of(file, 0, &header, sizeof(header)) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
		return FP_IMAGE_PLAIN;
	if (header.e_ident[EI_CLASS] == ELFCLASS32)
		return FP_IMAGE_32_BIT;
	if (header.e_machine != FP_ELF_MACHINE)
		return FP_IMAGE_FOREIGN;

	struct image image = { file,
			       part_of(file, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)) };
	struct bytes loader = segment_of(&image, PT_INTERP);
	if (!loader.size) /* the loader itself has none either, but it has a name */
		return dynamic_value(&image, DT_SONAME) ? FP_IMAGE_PLAIN : FP_IMAGE_STATIC;
	if (contains(loader, "ld-musl"))
		return FP_IMAGE_FOREIGN;
	if (is_sanitized(&image) ||
	    (preload && names_sanitizer((struct bytes){ preload, strlen(preload) })))
		return FP_IMAGE_SANITIZED;
	return FP_IMAGE_PLAIN;
}

enum fp_image fp_image_classify(int fd, size_t size, const char *preload)
{
	void *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (start == MAP_FAILED)
		return FP_IMAGE_PLAIN;

	enum fp_image image = classify((struct bytes){ start, size }, preload);
	munmap(start, size);
	return image;
}
