#include "report/symbols/elf_file.h"

#include "report/symbols/intervals.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NANOSECONDS 1000000000U
/* Where libdw looks for debug files by default. */
#define USUAL_DEBUG_PATH ":.debug:/usr/lib/debug"
/* ELFCOMPRESS_ZSTD, which older headers lack. */
#define COMPRESSED_WITH_ZSTD 2

struct fp_elf_file {
	Dwfl_Callbacks callbacks;
	char *debug_path;
	Dwfl *session;
	Dwfl_Module *module; /* at bias 0, so its addresses are our offsets */
	struct stat status;
	GArray *symbols; /* intervals whose value is the index in the symbol table; made on first
			    use */
	struct fp_debuginfo *debuginfo;
	bool debuginfo_sought;
	enum fp_lack lack;
};

/* libdw's search ends by asking the servers that DEBUGINFOD_URLS names. The variable is put back,
 * because programs that are run later inherit it. */
static int find_local_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
				const char *file, const char *link, GElf_Word crc, char **found)
{
	static const char variable[] = "DEBUGINFOD_URLS";
	g_autofree char *servers = g_strdup(g_getenv(variable));

	g_unsetenv(variable);

	int fd = dwfl_standard_find_debuginfo(module, data, name, base, file, link, crc, found);

	if (servers)
		g_setenv(variable, servers, true);
	if (fd >= 0)
		fcntl(fd, F_SETFD, FD_CLOEXEC);
	return fd;
}

static bool is_recorded_file(const struct fp_elf_file *elf, const struct fp_module *recorded)
{
	if (recorded->build_id_size == 0) {
		const struct timespec *time = &elf->status.st_mtim;

		return (uint64_t)elf->status.st_size == recorded->file_size &&
		       (uint64_t)time->tv_sec * NANOSECONDS + (uint64_t)time->tv_nsec ==
			       recorded->file_mtime_ns;
	}

	const unsigned char *id;
	GElf_Addr address;
	int size = dwfl_module_build_id(elf->module, &id, &address);

	return size > 0 &&
	       MIN((size_t)size, sizeof(recorded->build_id)) == recorded->build_id_size &&
	       memcmp(id, recorded->build_id, recorded->build_id_size) == 0;
}

/* Returns NULL, or why it failed. */
static const char *load(struct fp_elf_file *elf, const struct fp_module *recorded)
{
	int fd = open(recorded->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return errno == ENOENT ? "no longer exists" : "cannot be read";
	elf->session = dwfl_begin(&elf->callbacks);
	if (elf->session && fstat(fd, &elf->status) == 0 && S_ISREG(elf->status.st_mode))
		elf->module = dwfl_report_elf(elf->session, "", recorded->path, fd, 0, true);
	if (elf->module)
		dwfl_report_end(elf->session, NULL, NULL);
	else
		close(fd);
	return elf->module && is_recorded_file(elf, recorded) ? NULL : "has changed since it ran";
}

static char *join_debug_path(const struct fp_list *directories)
{
	GString *path = g_string_new(NULL);

	for (size_t i = 0; i < directories->count; i++) {
		/* libdw takes a relative directory to start from the module's. */
		g_autofree char *absolute = g_canonicalize_filename(directories->items[i], NULL);

		g_string_append_printf(path, "%s:", absolute);
	}
	return g_string_free(g_string_append(path, USUAL_DEBUG_PATH), false);
}

struct fp_elf_file *fp_elf_file_open(const struct fp_module *module,
				     const struct fp_list *debug_directories, const char **why)
{
	struct fp_elf_file *elf = g_new0(struct fp_elf_file, 1);

	elf->debug_path = join_debug_path(debug_directories);
	elf->callbacks = (Dwfl_Callbacks){ .find_debuginfo = find_local_debuginfo,
					   .debuginfo_path = &elf->debug_path };
	*why = load(elf, module);
	if (*why)
		g_clear_pointer(&elf, fp_elf_file_close);
	return elf;
}

void fp_elf_file_close(struct fp_elf_file *elf)
{
	g_clear_pointer(&elf->debuginfo, fp_debuginfo_free);
	g_clear_pointer(&elf->symbols, g_array_unref);
	dwfl_end(elf->session);
	g_free(elf->debug_path);
	g_free(elf);
}

struct timespec fp_elf_file_changed(const struct fp_elf_file *elf)
{
	return elf->status.st_ctim;
}

/* Returns the symbol's size, or 0 if it is no function or variable of this file. */
static uint64_t read_symbol(const struct fp_elf_file *elf, int index, struct fp_symbol *symbol)
{
	GElf_Sym entry;
	GElf_Word section;

	symbol->name = dwfl_module_getsym_info(elf->module, index, &entry, &symbol->start, &section,
					       NULL, NULL);
	if (!symbol->name || !*symbol->name || section == SHN_UNDEF)
		return 0;
	symbol->exported = GELF_ST_BIND(entry.st_info) != STB_LOCAL;

	int type = GELF_ST_TYPE(entry.st_info);

	return type == STT_TLS || type == STT_SECTION || type == STT_FILE ? 0 : entry.st_size;
}

/* libdw's own look-up reads the whole table for every address. */
static GArray *index_symbols(const struct fp_elf_file *elf)
{
	GArray *intervals = fp_intervals_new();
	int count = dwfl_module_getsymtab(elf->module);

	for (int i = 1; i < count; i++) {
		struct fp_symbol symbol;
		uint64_t size = read_symbol(elf, i, &symbol);

		if (size)
			fp_intervals_add(intervals, symbol.start, symbol.start + size, (uint64_t)i);
	}
	fp_intervals_sort(intervals);
	return intervals;
}

/* Among aliases, people know strdup, not __strdup or __GI___strdup. */
static bool is_better_name(const struct fp_symbol *a, const struct fp_symbol *b)
{
	if (a->exported != b->exported)
		return a->exported;

	size_t a_length = strcspn(a->name, "@"), b_length = strcspn(b->name, "@");

	return a_length != b_length ? a_length < b_length : strcmp(a->name, b->name) < 0;
}

bool fp_elf_file_symbol(struct fp_elf_file *elf, uint64_t offset, struct fp_symbol *symbol)
{
	if (!elf->symbols)
		elf->symbols = index_symbols(elf);

	const struct fp_interval *last = fp_intervals_last(elf->symbols, offset);
	bool found = false;

	if (!last)
		return false;
	for (const struct fp_interval *interval =
		     &g_array_index(elf->symbols, struct fp_interval,
				    fp_intervals_rank(elf->symbols, last->start, 0));
	     interval <= last; interval++) {
		struct fp_symbol alias;

		if (offset < interval->end && read_symbol(elf, (int)interval->value, &alias) &&
		    (!found || is_better_name(&alias, symbol))) {
			*symbol = alias;
			found = true;
		}
	}
	return found;
}

/* What the sections of a file say of its debug information. libdw has unpacked those that it can.
 */
static enum fp_lack inspect_sections(Elf *file)
{
	enum fp_lack lack = FP_LACK_SYMBOLS;
	GElf_Word checksum;
	GElf_Shdr header;
	GElf_Chdr compression;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));) {
		if (gelf_getchdr(section, &compression) &&
		    compression.ch_type == COMPRESSED_WITH_ZSTD)
			return FP_LACK_ZSTD;
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
			lack = FP_LACK_DEBUG_INFO;
	}
	return dwelf_elf_gnu_debuglink(file, &checksum) ? FP_LACK_DEBUG_FILE : lack;
}

static enum fp_lack inspect_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf *file = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	enum fp_lack lack = file ? inspect_sections(file) : FP_LACK_DEBUG_FILE;

	elf_end(file);
	if (fd >= 0)
		close(fd);
	return lack;
}

static enum fp_lack find_lack(const struct fp_elf_file *elf, Dwarf *dwarf)
{
	const char *debug_file = NULL;
	Dwarf_Addr bias;

	if (dwarf) {
		enum fp_lack lack = inspect_sections(dwarf_getelf(dwarf));

		return lack == FP_LACK_ZSTD ? lack : FP_LACK_DEBUG_INFO;
	}
	dwfl_module_info(elf->module, NULL, NULL, NULL, NULL, NULL, NULL, &debug_file);
	return debug_file ? inspect_file(debug_file)
			  : inspect_sections(dwfl_module_getelf(elf->module, &bias));
}

enum fp_lack fp_elf_file_lack(const struct fp_elf_file *elf)
{
	return elf->lack;
}

struct fp_debuginfo *fp_elf_file_debuginfo(struct fp_elf_file *elf)
{
	if (!elf->debuginfo_sought) {
		Dwarf_Addr bias;
		Dwarf *dwarf = dwfl_module_getdwarf(elf->module, &bias);

		elf->debuginfo_sought = true;
		elf->lack = find_lack(elf, dwarf);
		elf->debuginfo = dwarf ? fp_debuginfo_new(dwarf, bias) : NULL;
	}
	return elf->debuginfo;
}
