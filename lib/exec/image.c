#include "lib/exec/image.h"

#include "lib/arch/x86_64/machine.h"
#include "lib/elf/file.h"

#include <limits.h>
#include <string.h>

static bool contains(const char *text, size_t size, const char *part)
{
	return text && memmem(text, size, part, strlen(part));
}

/* These run-time libraries take over malloc, and stop the program if they are not loaded first. */
static bool names_sanitizer(const char *names, size_t size)
{
	static const char *const libraries[] = { "libasan.so", "libtsan.so", "liblsan.so",
						 "libclang_rt.asan", "libclang_rt.tsan" };

	for (size_t i = 0; i < FP_COUNT(libraries); i++)
		if (contains(names, size, libraries[i]))
			return true;
	return false;
}

static bool is_sanitized(const struct fp_elf *file)
{
	size_t size = fp_elf_value(file, DT_STRSZ);
	const char *names = fp_elf_table(file, DT_STRTAB, size);

	for (const Elf64_Dyn *entry = NULL;
	     names && (entry = fp_elf_dynamic(file, DT_NEEDED, entry));) {
		size_t at = FP_MIN(entry->d_un.d_val, size);

		if (names_sanitizer(names + at, strnlen(names + at, FP_MIN(size - at, PATH_MAX))))
			return true;
	}
	/* Linked in statically, a sanitizer exports its interceptors. */
	return contains(names, size, "__interceptor_malloc");
}

static enum fp_image classify(const struct fp_elf *file, const char *preload)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)file->start;

	if (header->e_ident[EI_CLASS] == ELFCLASS32)
		return FP_IMAGE_32_BIT;
	if (header->e_machine != FP_ELF_MACHINE)
		return FP_IMAGE_FOREIGN;

	const Elf64_Phdr *loader = fp_elf_segment(file, PT_INTERP, NULL);
	if (!loader) /* the loader itself has none either, but it has a name */
		return fp_elf_value(file, DT_SONAME) ? FP_IMAGE_PLAIN : FP_IMAGE_STATIC;
	if (contains(fp_elf_contents(file, loader), loader->p_filesz, "ld-musl"))
		return FP_IMAGE_FOREIGN;
	if (is_sanitized(file) || (preload && names_sanitizer(preload, strlen(preload))))
		return FP_IMAGE_SANITIZED;
	return FP_IMAGE_PLAIN;
}

enum fp_image fp_image_classify(int fd, size_t size, const char *preload)
{
	struct fp_elf file;

	if (!fp_elf_map(fd, size, &file))
		return FP_IMAGE_PLAIN;

	enum fp_image image = classify(&file, preload);
	fp_elf_unmap(&file);
	return image;
}
