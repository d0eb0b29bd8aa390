#include "lib/options/system.h"

#include "lib/os/file.h"

#include <elf.h>
#include <string.h>

enum { NAMES_AT_ONCE = 512 };

static bool names_debug_section(int fd)
{
	/* The end of .debug_info, and of its compressed form .zdebug_info. */
	static const char name[] = "debug_info";
	char names[NAMES_AT_ONCE];
	Elf64_Ehdr header;
	Elf64_Shdr table;

	if (fp_file_read(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    fp_file_read(fd, &table, sizeof(table),
			 header.e_shoff + header.e_shstrndx * sizeof(table)) != sizeof(table) ||
	    table.sh_type != SHT_STRTAB)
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

static bool has_debug_information(const char *path)
{
	int fd = fp_file_open(path, O_RDONLY);
	bool found = fd >= 0 && names_debug_section(fd);

	fp_file_close(fd);
	return found;
}

static bool is_under(const char *file, const char *directory)
{
	size_t length = strlen(directory);

	while (length && directory[length - 1] == '/')
		length--;
	return strncmp(file, directory, length) == 0 && file[length] == '/';
}

bool fp_system_prefixed(const struct fp_options *options, const char *path)
{
	for (size_t i = 0; i < options->system_prefix.count; i++)
		if (is_under(path, options->system_prefix.items[i]))
			return true;
	return false;
}

bool fp_system_file(const struct fp_options *options, const char *path)
{
	static const char *const directories[] = { "/bin", "/sbin", "/lib", "/lib64", "/libexec" };
	const char *within = is_under(path, "/usr") ? path + strlen("/usr") : path;

	if (fp_system_prefixed(options, path))
		return true;
	for (size_t i = 0; i < FP_COUNT(directories); i++)
		if (is_under(within, directories[i]))
			return !has_debug_information(path);
	return false;
}
