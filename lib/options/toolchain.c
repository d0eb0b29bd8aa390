#include "lib/options/toolchain.h"

#include "lib/base/text.h"
#include "lib/os/file.h"

#include <alloca.h>
#include <dirent.h>
#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { LONGEST_MARKER = 32, ENTRIES_SIZE = 1024 };

/* Paths are relative to the prefix that the toolchain was installed in. A marker is a file that its
 * installation has and its own build tree lacks. '*' stands for any part of one name. */
static const struct toolchain {
	char marker[LONGEST_MARKER];
	const char *files;
} toolchains[] = {
	{ "bin/rustup", "bin/rustup bin/cargo bin/cargo-clippy bin/cargo-fmt bin/clippy-driver "
			"bin/rustc bin/rustdoc bin/rustfmt" },
	{ "lib/rustlib/components",
	  "bin/cargo bin/cargo-clippy bin/cargo-fmt bin/clippy-driver bin/rustc bin/rustdoc "
	  "bin/rustfmt lib/librustc_* lib/libstd-* lib/libLLVM* lib/rustlib/*/*/* "
	  "lib/rustlib/*/bin/*/*" },
	{ "bin/pydoc3", "bin/python3 bin/python3.* lib/libpython3* lib/python3*/lib-dynload/*" },
	{ "pyvenv.cfg", "bin/python bin/python3 bin/python3.*" },
	{ "include/node/node.h", "bin/node" },
	{ "bin/irb", "bin/ruby lib/libruby.so*" },
	{ "bin/perldoc", "bin/perl bin/perl5*" },
	{ "lib/jrt-fs.jar", "bin/* lib/* lib/server/*" },
	{ "pkg/tool", "bin/go bin/gofmt pkg/tool/*/*" },
	{ "lib/gcc",
	  "bin/gcc bin/gcc-* bin/g++* bin/c++ bin/cpp bin/gfortran* bin/*-gcc bin/*-gcc-* "
	  "bin/*-g++* bin/*-c++ libexec/gcc/*/*/* lib*/libstdc++.so* lib*/libgcc_s.so* "
	  "lib*/libgomp.so* lib*/libgfortran.so*" },
	{ "bin/objdump", "bin/ar bin/as bin/ld bin/ld.* bin/nm bin/objcopy bin/objdump bin/ranlib "
			 "bin/readelf bin/strip" },
	{ "include/llvm-c/Core.h", "bin/clang* bin/lld bin/llvm-* lib/libLLVM* lib/libclang* "
				   "lib/libc++* lib/*/libc++*" },
	{ "share/aclocal/cmake.m4", "bin/cmake bin/cpack bin/ctest" },
};

/* Does path match the first of some patterns that spaces part? */
static bool matches(const char *pattern, const char *path)
{
	for (; *pattern && *pattern != ' '; pattern++, path++) {
		for (; *pattern == '*'; path++) {
			if (matches(pattern + 1, path))
				return true;
			if (!*path || *path == '/')
				return false;
		}
		if (*pattern != *path)
			return false;
	}
	return !*path;
}

static bool matches_any(const char *patterns, const char *path)
{
	while (patterns && !matches(patterns, path)) {
		patterns = strchr(patterns, ' ');
		patterns += patterns != NULL;
	}
	return patterns != NULL;
}

/* Opens name in the directory that ends where relative, a tail of path, begins. */
static int open_in_prefix(const char *path, const char *relative, const char *name, int flags)
{
	size_t size = (size_t)(relative - path) + strlen(name) + 1;
	char *joined = alloca(size);

	joined[0] = '\0';
	fp_text_append(joined, size, "%.*s%s", (int)(relative - path), path, name);
	return fp_file_open(joined, flags);
}

static bool in_known_toolchain(const char *path, const char *relative)
{
	for (size_t i = 0; i < FP_COUNT(toolchains); i++) {
		int marker = matches_any(toolchains[i].files, relative)
				     ? open_in_prefix(path, relative, toolchains[i].marker, O_PATH)
				     : -1;

		fp_file_close(marker);
		if (marker >= 0)
			return true;
	}
	return false;
}

static bool quotes(const char *text, size_t size, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = text, *end = text + size;
	     (at = memmem(at, (size_t)(end - at), word, length)); at++)
		if (at > text && at[-1] == '"' && at + length < end && at[length] == '"')
			return true;
	return false;
}

/* A manifest is written after its files, so a file that is newer has been replaced. */
static bool manifest_lists(int directory, const char *name, const char *relative,
			   const struct stat *file)
{
	int fd = (int)syscall(SYS_openat, directory, name, O_RDONLY | O_CLOEXEC);
	struct stat manifest;
	bool listed = false;

	if (fd >= 0 && fstat(fd, &manifest) == 0 && manifest.st_mtime >= file->st_mtime) {
		size_t size = (size_t)manifest.st_size;
		void *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

		if (text != MAP_FAILED) {
			listed = quotes(text, size, relative);
			munmap(text, size);
		}
	}
	fp_file_close(fd);
	return listed;
}

static bool any_manifest_lists(int directory, const char *relative, const struct stat *file)
{
	alignas(struct dirent64) char entries[ENTRIES_SIZE];
	const struct dirent64 *entry;

	for (long size; (size = syscall(SYS_getdents64, directory, entries, sizeof(entries))) > 0;)
		for (long at = 0; at < size; at += entry->d_reclen) {
			entry = (const struct dirent64 *)(entries + at);
			if (matches("*.json", entry->d_name) &&
			    manifest_lists(directory, entry->d_name, relative, file))
				return true;
		}
	return false;
}

/* Conda links most files to its cache, which spares us the manifests. So does uv, but only the
 * files of Python's packages, which may be the user's. */
static bool installed_by_conda(const char *path, const char *relative)
{
	int directory = open_in_prefix(path, relative, "conda-meta", O_RDONLY | O_DIRECTORY);
	struct stat file;
	bool installed = directory >= 0 && stat(path, &file) == 0 &&
			 ((file.st_nlink > 1 && !strstr(relative, "/site-packages/")) ||
			  any_manifest_lists(directory, relative, &file));

	fp_file_close(directory);
	return installed;
}

/* Most of the user's files lie in no such directory, and cost no system call. */
static bool starts_in_prefix(const char *relative)
{
	static const char *const directories[] = { "bin/",     "sbin/", "lib/",	       "lib64/",
						   "libexec/", "pkg/",	"x86_64-conda" };

	for (size_t i = 0; i < FP_COUNT(directories); i++)
		if (fp_text_starts_with(relative, directories[i]))
			return true;
	return false;
}

bool fp_toolchain_owns(const char *path)
{
	for (const char *relative = path; (relative = strchr(relative, '/'));) {
		relative++;
		if (starts_in_prefix(relative) &&
		    (in_known_toolchain(path, relative) || installed_by_conda(path, relative)))
			return true;
	}
	return false;
}
