#include "lib/elf/file.h"

#include "lib/os/file.h"

#include <string.h>
#include <sys/mman.h>

enum { LONGEST_NAME = 64, NAMES_AT_ONCE = 512 };

bool fp_elf_map(int fd, size_t size, struct fp_elf *file)
{
	void *start = size < sizeof(Elf64_Ehdr) ? MAP_FAILED
						: mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (start == MAP_FAILED)
		return false;

	*file = (struct fp_elf){ .start = (uintptr_t)start, .file_size = size };
	if (memcmp(start, ELFMAG, SELFMAG) == 0)
		return true;
	fp_elf_unmap(file);
	return false;
}

void fp_elf_unmap(const struct fp_elf *file)
{
	munmap((void *)file->start, file->file_size);
}

static bool read_section(int fd, const Elf64_Ehdr *header, size_t index, Elf64_Shdr *section)
{
	return index < header->e_shnum &&
	       fp_file_read(fd, section, sizeof(*section),
			    header->e_shoff + index * sizeof(*section)) == sizeof(*section);
}

/* The file's header, and the section that holds the names of sections. */
static bool read_headers(int fd, Elf64_Ehdr *header, Elf64_Shdr *names)
{
	return fp_file_read(fd, header, sizeof(*header), 0) == sizeof(*header) &&
	       read_section(fd, header, header->e_shstrndx, names) && names->sh_type == SHT_STRTAB;
}

bool fp_elf_find_section(int fd, const char *name, Elf64_Shdr *section)
{
	char own[LONGEST_NAME];
	size_t size = FP_MIN(strlen(name) + 1, sizeof(own));
	Elf64_Ehdr header;
	Elf64_Shdr names;

	if (!read_headers(fd, &header, &names))
		return false;
	for (size_t i = 0; read_section(fd, &header, i, section); i++) {
		if (fp_file_read(fd, own, size, names.sh_offset + section->sh_name) == size &&
		    memcmp(own, name, size) == 0)
			return true;
	}
	return false;
}

/* Every process asks this of each library, so it looks only at the names: three reads, not sixty.
 */
bool fp_elf_has_debug_information(int fd)
{
	/* The end of .debug_info, and of its compressed form .zdebug_info. */
	static const char name[] = "debug_info";
	char names[NAMES_AT_ONCE];
	Elf64_Ehdr header;
	Elf64_Shdr table;

	if (!read_headers(fd, &header, &table))
		return false;
	for (size_t done = 0; done < table.sh_size; done += sizeof(names) - sizeof(name)) {
		size_t length = fp_file_read(fd, names, FP_MIN(sizeof(names), table.sh_size - done),
					     table.sh_offset + done);
		if (!length)
			break;
		if (memmem(names, length, name, sizeof(name)))
			return true;
	}
	return false;
}

bool fp_elf_is_file_of(int fd, const struct fp_elf *object)
{
	/* These hold the sizes of the segments, and any build id. */
	enum { COMPARED_BYTES = 1024 };
	char part[COMPARED_BYTES / 4]; /* the caller's stack may be small */

	if (!fp_elf_segment(object, PT_LOAD, NULL))
		return false;
	for (size_t at = 0; at < COMPARED_BYTES; at += sizeof(part)) {
		if (fp_file_read(fd, part, sizeof(part), at) != sizeof(part) ||
		    memcmp(part, (const char *)object->start + at, sizeof(part)) != 0)
			return false;
	}
	return true;
}
