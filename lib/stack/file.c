#include "lib/stack/file.h"

#include "lib/arch/x86_64/page.h"
#include "lib/base/text.h"
#include "lib/options/select.h"
#include "lib/options/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NS_PER_SECOND = 1000000000 };

static char path[PATH_MAX];

static bool read_link(const char *link)
{
	long length = syscall(SYS_readlinkat, AT_FDCWD, link, path, sizeof(path) - 1);

	path[FP_MAX(length, 0)] = '\0';
	return path[0] == '/';
}

/* The kernel knows the file whatever the working directory was when it was loaded. */
static bool ask_kernel(const struct fp_elf *object)
{
	const Elf64_Phdr *first = fp_elf_segment(object, PT_LOAD, NULL);
	char link[sizeof("/proc/self/map_files/123456789abcdef0-123456789abcdef0")] = "";

	if (first)
		fp_text_append(
			link, sizeof(link), "/proc/self/map_files/%lx-%lx", object->start,
			fp_align_up(object->bias + first->p_vaddr + first->p_filesz, FP_PAGE));
	return read_link(link) || (object->map->l_name[0] == '\0' && read_link("/proc/self/exe"));
}

static void ask_loader(const struct fp_elf *object)
{
	const char *name = object->map->l_name;

	if (name[0] == '\0')
		name = (const char *)getauxval(AT_EXECFN);
	if (name[0] == '/' || syscall(SYS_getcwd, path, sizeof(path)) < 0)
		path[0] = '\0';
	fp_text_append(path, sizeof(path), "%s%s", path[0] ? "/" : "", name);
}

/* Sets path. False if the file is known to be there no longer. */
static bool find_path(const struct fp_elf *object)
{
	static const char suffix[] = " (deleted)";

	if (!ask_kernel(object)) {
		ask_loader(object);
		return true;
	}

	char *tail = strrchr(path, ' ');
	if (!tail || strcmp(tail, suffix) != 0)
		return true;
	*tail = '\0';
	return false;
}

static bool is_runtime(const struct fp_elf *object)
{
	static const char *const names[] = { "libc.so.", "libstdc++.so.", "libgcc_s.so.",
					     "libc++.so.", "libc++abi.so." };

	for (size_t i = 0; i < FP_COUNT(names); i++) {
		if (fp_text_starts_with(basename(object->map->l_name), names[i]))
			return true;
	}
	return false;
}

static bool is_same_file(const char *other)
{
	struct stat own, status;

	return syscall(SYS_newfstatat, AT_FDCWD, path, &own, 0) == 0 &&
	       syscall(SYS_newfstatat, AT_FDCWD, other, &status, 0) == 0 &&
	       own.st_dev == status.st_dev && own.st_ino == status.st_ino;
}

/* A link to a program names it too. A script does not name its interpreter, whose leaks would gate.
 */
static bool is_named(const struct fp_elf *object)
{
	const char *invoked = (const char *)getauxval(AT_EXECFN);

	if (object->map->l_name[0])
		return fp_select_named(&fp_options,
				       (struct fp_program_names){ path, object->map->l_name });
	return fp_select_named(&fp_options, (struct fp_program_names){ path, NULL }) ||
	       (fp_select_named(&fp_options, (struct fp_program_names){ NULL, invoked }) &&
		is_same_file(invoked));
}

void fp_file_describe(const struct fp_elf *object, struct fp_module *module)
{
	*module = (struct fp_module){ .path = path, .bias = object->bias };

	const void *build_id =
		fp_elf_note(object, ELF_NOTE_GNU, NT_GNU_BUILD_ID, &module->build_id_size);
	module->build_id_size = FP_MIN(module->build_id_size, sizeof(module->build_id));
	if (build_id)
		memcpy(module->build_id, build_id, module->build_id_size);
	module->loader = module->bias == _r_debug.r_ldbase;
	module->runtime = module->loader || is_runtime(object);

	int saved = errno;
	struct stat status;
	if (object->start == getauxval(AT_SYSINFO_EHDR)) {
		module->path = "[vdso]";
		module->system = true;
	} else {
		if (find_path(object) && !module->build_id_size &&
		    syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0) {
			module->file_size = (uint64_t)status.st_size;
			module->file_mtime_ns = (uint64_t)status.st_mtim.tv_sec * NS_PER_SECOND +
						(uint64_t)status.st_mtim.tv_nsec;
		}
		module->named = !module->runtime && is_named(object);
		module->system =
			!module->named && (fp_system_file(&fp_options, path) ||
					   fp_system_prefixed(&fp_options, object->map->l_name));
	}
	errno = saved;
}
