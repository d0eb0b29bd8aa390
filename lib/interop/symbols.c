#include "lib/interop/symbols.h"

#include "lib/elf/file.h"
#include "lib/elf/symbols.h"
#include "lib/os/file.h"
#include "lib/stack/stack.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

static const struct link_map *last_initial;

void fp_symbols_start(void)
{
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
		last_initial = map;
}

struct fp_range fp_symbols_exported(const char *name)
{
	for (const struct link_map *map = _r_debug.r_map; last_initial; map = map->l_next) {
		const Elf64_Sym *symbol = fp_elf_export(FP_ELF_OF(map), name);

		if (symbol)
			return (struct fp_range){ map->l_addr + symbol->st_value,
						  map->l_addr + symbol->st_value +
							  symbol->st_size };
		if (map == last_initial)
			break;
	}
	return (struct fp_range){ 0, 0 };
}

static bool lies_in(const struct fp_elf *file, const Elf64_Shdr *section)
{
	return section->sh_size && section->sh_offset <= file->file_size &&
	       section->sh_size <= file->file_size - section->sh_offset;
}

static bool visit_table(const struct fp_elf *file, int fd, const char *const sections[2],
			fp_symbol_visitor *visit, void *context)
{
	Elf64_Shdr table, names;

	if (!fp_elf_find_section(fd, sections[0], &table) || !lies_in(file, &table) ||
	    !fp_elf_find_section(fd, sections[1], &names) || !lies_in(file, &names))
		return false;

	const Elf64_Sym *symbols = (const Elf64_Sym *)(file->start + table.sh_offset);
	const char *text = (const char *)(file->start + names.sh_offset);
	if (text[names.sh_size - 1])
		return false;
	for (size_t i = 0; i < table.sh_size / sizeof(*symbols); i++)
		if (symbols[i].st_shndx != SHN_UNDEF && symbols[i].st_name < names.sh_size)
			visit(text + symbols[i].st_name, &symbols[i], context);
	return true;
}

bool fp_symbols_each(const struct fp_elf *object, fp_symbol_visitor *visit, void *context)
{
	static const char *const all[] = { ".symtab", ".strtab" };
	static const char *const exported[] = { ".dynsym", ".dynstr" };
	const struct fp_module *module = fp_module_get(fp_module_at(object->start));
	int fd = module ? fp_file_open(module->path, O_RDONLY) : -1;
	struct stat status;
	struct fp_elf file;
	bool complete = false;

	if (fd >= 0 && fp_elf_is_file_of(fd, object) && fstat(fd, &status) == 0 &&
	    fp_elf_map(fd, (size_t)status.st_size, &file)) {
		complete = visit_table(&file, fd, all, visit, context);
		if (!complete)
			visit_table(&file, fd, exported, visit, context);
		fp_elf_unmap(&file);
	}
	fp_file_close(fd);
	return complete;
}

struct search {
	const char *name;
	uintptr_t offset;
};

static void consider(const char *name, const Elf64_Sym *symbol, void *context)
{
	struct search *search = context;

	if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && strcmp(name, search->name) == 0)
		search->offset = symbol->st_value;
}

uintptr_t fp_symbols_function(const char *name)
{
	uintptr_t exported = fp_symbols_exported(name).start;
	struct search search = { name, 0 };
	struct fp_elf program;

	if (exported || !fp_elf_at(getauxval(AT_PHDR), &program))
		return exported;
	fp_symbols_each(&program, consider, &search);
	return search.offset ? program.bias + search.offset : 0;
}
