#include "lib/options/system.h"

#include "lib/base/text.h"
#include "lib/elf/file.h"
#include "lib/options/toolchain.h"
#include "lib/os/file.h"

#include <string.h>

static bool has_debug_information(const char *path)
{
	int fd = fp_file_open(path, O_RDONLY);
	bool found = fd >= 0 && fp_elf_has_debug_information(fd);

	fp_file_close(fd);
	return found;
}

bool fp_system_prefixed(const struct fp_options *options, const char *path)
{
	for (size_t i = 0; i < options->system_prefix.count; i++)
		if (fp_path_is_under(path, options->system_prefix.items[i]))
			return true;
	return false;
}

bool fp_system_file(const struct fp_options *options, const char *path)
{
	static const char *const directories[] = { "/bin",   "/sbin",	"/lib",	   "/lib32",
						   "/lib64", "/libx32", "/libexec" };
	const char *within = fp_path_is_under(path, "/usr") ? path + strlen("/usr") : path;

	if (fp_system_prefixed(options, path))
		return true;
	for (size_t i = 0; i < FP_COUNT(directories); i++)
		if (fp_path_is_under(within, directories[i]))
			return !has_debug_information(path);
	return fp_toolchain_owns(path) ||
	       (fp_in_published_wheel(path) && !has_debug_information(path));
}
