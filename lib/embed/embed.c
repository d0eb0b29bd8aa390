#include "lib/embed/embed.h"

#include "lib/arch/x86_64/machine.h"
#include "lib/arch/x86_64/page.h"
#include "lib/elf/libc.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

/* Older <elf.h> files lack the tags of packed relative relocations. */
enum { TAG_RELRSZ = 35, TAG_RELR = 36, TAG_COUNT };

/* image.awk defines these. */
extern FP_HIDDEN char fp_image_libunwind[], fp_image_zydis[];

/* Zydis keeps pointers in packed structures. */
typedef uintptr_t packed_word __attribute__((aligned(1)));

struct image {
	uintptr_t base;
	uintptr_t dynamic[TAG_COUNT]; /* by tag */
	const struct fp_import *imports;
};

static bool read_segments(struct image *image)
{
	struct fp_elf object = { .start = image->base, .file_size = FP_PAGE };

	for (const Elf64_Phdr *s = NULL; (s = fp_elf_segment(&object, PT_LOAD, s));) {
		uintptr_t start = fp_align_down(image->base + s->p_vaddr, FP_PAGE);
		uintptr_t end = fp_align_up(image->base + s->p_vaddr + s->p_memsz, FP_PAGE);

		if (s->p_flags & PF_W &&
		    mprotect((void *)start, end - start, PROT_READ | PROT_WRITE) != 0)
			return false;
	}

	uintptr_t dynamic = image->base + fp_elf_segment(&object, PT_DYNAMIC, NULL)->p_vaddr;
	for (const Elf64_Dyn *entry = (const void *)dynamic; entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag < TAG_COUNT)
			image->dynamic[entry->d_tag] = entry->d_un.d_val;
	}
	return true;
}

/* 0 for what another library defines: only code that we never call needs that. */
static uintptr_t resolve(const struct image *image, size_t index)
{
	const Elf64_Sym *symbols = (const void *)(image->base + image->dynamic[DT_SYMTAB]);
	const char *name =
		(const char *)(image->base + image->dynamic[DT_STRTAB]) + symbols[index].st_name;

	if (symbols[index].st_shndx != SHN_UNDEF)
		return image->base + symbols[index].st_value;
	for (const struct fp_import *import = image->imports; import && import->name; import++) {
		if (strcmp(import->name, name) == 0)
			return (uintptr_t)import->function;
	}
	return (uintptr_t)fp_glibc_address(name);
}

static void relocate(const struct image *image, Elf64_Sxword table, Elf64_Sxword size)
{
	const Elf64_Rela *first = (const void *)(image->base + image->dynamic[table]);

	for (const Elf64_Rela *r = first; r < first + image->dynamic[size] / sizeof(*r); r++) {
		size_t symbol = ELF64_R_SYM(r->r_info);

		if (fp_relocation_is_address(r))
			*(packed_word *)(image->base + r->r_offset) =
				(symbol ? resolve(image, symbol) : image->base) +
				(uintptr_t)r->r_addend;
	}
}

static void rebase(const struct image *image, volatile uintptr_t *word)
{
	uintptr_t value = *word;

	if (value < image->base)
		*word = image->base + value;
}

/* An even entry is the offset of a word to rebase; an odd one is a bitmap of the next words. */
static void relocate_packed(const struct image *image)
{
	enum { BITS = sizeof(uint64_t) * CHAR_BIT };
	const uint64_t *entries = (const void *)(image->base + image->dynamic[TAG_RELR]);
	uintptr_t *word = (uintptr_t *)image->base;

	for (size_t i = 0; i < image->dynamic[TAG_RELRSZ] / sizeof(*entries); i++) {
		if (!(entries[i] & 1)) {
			word = (uintptr_t *)(image->base + entries[i]);
			rebase(image, word++);
			continue;
		}
		for (unsigned bit = 1; bit < BITS; bit++, word++) {
			if (entries[i] >> bit & 1)
				rebase(image, word);
		}
	}
}

/* Threads may do this at once, since all of them store the same values. */
static bool bind_image(const char *base, const struct fp_import *imports, atomic_bool *bound)
{
	if (*bound)
		return true;

	struct image image = { .base = (uintptr_t)base, .imports = imports };
	int saved = errno;
	if (read_segments(&image)) {
		relocate_packed(&image);
		relocate(&image, DT_RELA, DT_RELASZ);
		relocate(&image, DT_JMPREL, DT_PLTRELSZ);
		*bound = true;
	}
	errno = saved;
	return *bound;
}

bool fp_embed_libunwind(const struct fp_import *imports)
{
	static atomic_bool bound;

	return bind_image(fp_image_libunwind, imports, &bound);
}

bool fp_embed_zydis(void)
{
	static atomic_bool bound;

	return bind_image(fp_image_zydis, NULL, &bound);
}
