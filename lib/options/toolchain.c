#include "lib/options/toolchain.h"

#include "lib/base/text.h"
#include "lib/os/file.h"

#include <alloca.h>
#include <dirent.h>
#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { LONGEST_MARKER = 32, LONGEST_PACKAGE = 64, ENTRIES_SIZE = 1024 };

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

/* A package manager's lists of the files that it has installed. */
struct manifests {
	int directory;
	const char *relative; /* the file that is looked for */
	struct stat file;
	/* Does this entry of the directory stand for a package that counts, and has the file? */
	bool (*lists)(const struct manifests *manifests, const char *entry);
};

static int open_entry(int directory, const char *entry, int flags)
{
	return (int)syscall(SYS_openat, directory, entry, flags | O_CLOEXEC | O_NONBLOCK);
}

/* Is word there, between those two bytes? The start counts as a newline. */
static bool has_word(const char *text, size_t size, const char *word, char before, char after)
{
	size_t length = strlen(word);

	for (const char *at = text, *end = text + size;
	     (at = memmem(at, (size_t)(end - at), word, length)); at++)
		if ((at > text ? at[-1] : '\n') == before && at + length < end &&
		    at[length] == after)
			return true;
	return false;
}

/* A manifest is written after its files, so one that is newer has been replaced. */
static bool file_has_word(int directory, const char *name, const struct stat *not_before,
			  const char *word, const char delimiters[2])
{
	int fd = open_entry(directory, name, O_RDONLY);
	struct stat status;
	bool found = false;

	if (fd >= 0 && fstat(fd, &status) == 0 &&
	    (!not_before || status.st_mtime >= not_before->st_mtime)) {
		size_t size = (size_t)status.st_size;
		void *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

		if (text != MAP_FAILED) {
			found = has_word(text, size, word, delimiters[0], delimiters[1]);
			munmap(text, size);
		}
	}
	fp_file_close(fd);
	return found;
}

/* A process tends to load several files of one package in a row. */
static bool any_lists(const struct manifests *manifests)
{
	static _Thread_local char latest[LONGEST_PACKAGE];
	alignas(struct dirent64) char entries[ENTRIES_SIZE];
	const struct dirent64 *entry;

	if (manifests->lists(manifests, latest))
		return true;
	for (long size;
	     (size = syscall(SYS_getdents64, manifests->directory, entries, sizeof(entries))) > 0;)
		for (long at = 0; at < size; at += entry->d_reclen) {
			entry = (const struct dirent64 *)(entries + at);
			if (manifests->lists(manifests, entry->d_name)) {
				latest[0] = '\0';
				fp_text_append(latest, sizeof(latest), "%s", entry->d_name);
				return true;
			}
		}
	return false;
}

static bool conda_package_lists(const struct manifests *manifests, const char *entry)
{
	return matches("*.json", entry) &&
	       file_has_word(manifests->directory, entry, &manifests->file, manifests->relative,
			     "\"\"");
}

/* What is installed from a directory, a file or a repository has direct_url.json, and what pip has
 * built from an index's sources is no manylinux wheel. Either may be the user's. */
static bool published_wheel_lists(const struct manifests *manifests, const char *entry)
{
	int package = matches("*.dist-info", entry)
			      ? open_entry(manifests->directory, entry, O_PATH)
			      : -1;
	bool listed =
		package >= 0 &&
		file_has_word(package, "RECORD", &manifests->file, manifests->relative, "\n,") &&
		faccessat(package, "direct_url.json", F_OK, 0) != 0 &&
		(file_has_word(package, "WHEEL", NULL, "manylinux", "-_") ||
		 file_has_word(package, "WHEEL", NULL, "manylinux2014", "-_"));

	fp_file_close(package);
	return listed;
}

bool fp_in_published_wheel(const char *path)
{
	const char *packages = strstr(path, "-packages/");
	if (!packages)
		return false;

	struct manifests manifests = { .relative = strchr(packages, '/') + 1,
				       .lists = published_wheel_lists };
	manifests.directory = open_in_prefix(path, manifests.relative, ".", O_RDONLY | O_DIRECTORY);

	bool listed = manifests.directory >= 0 && stat(path, &manifests.file) == 0 &&
		      any_lists(&manifests);
	fp_file_close(manifests.directory);
	return listed;
}

/* Conda links most files to its cache, which spares us the manifests. So does uv, but only the
 * files of Python's packages, which may be the user's. */
static bool installed_by_conda(const char *path, const char *relative)
{
	struct manifests manifests = { open_in_prefix(path, relative, "conda-meta",
						      O_RDONLY | O_DIRECTORY),
				       relative, .lists = conda_package_lists };
	bool installed = manifests.directory >= 0 && stat(path, &manifests.file) == 0 &&
			 ((manifests.file.st_nlink > 1 && !strstr(relative, "/site-packages/")) ||
			  any_lists(&manifests));

	fp_file_close(manifests.directory);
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
