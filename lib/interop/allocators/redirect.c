#include "lib/interop/allocators/allocators.h"

#include "lib/arch/x86_64/detour.h"
#include "lib/arch/x86_64/page.h"
#include "lib/base/text.h"
#include "lib/container/vector.h"
#include "lib/cxx/operators.h"
#include "lib/detect/misuse/misuse.h"
#include "lib/elf/symbols.h"
#include "lib/interop/allocators/calls.h"
#include "lib/interop/symbols.h"
#include "lib/os/memory.h"

#include <string.h>
#include <sys/mman.h>

#define OWN_MALLOC "it has its own malloc"

/* Allocators give one function several names. The first of these decides what it becomes. */
enum precedence { EXTENDED, STANDARD, OPERATOR, OPERATOR_LIKE };

struct detour {
	uintptr_t entry, target;
	const uintptr_t *slot; /* holds target, within reach of entry */
	enum precedence precedence;
};

static FP_VECTOR(struct detour) detours;
static FP_VECTOR(struct fp_range) opened; /* code that is writable for now */
/* tcmalloc drops a stand-in for itself as it starts. */
static FP_VECTOR(struct fp_range) own_code;
static bool shares_operators; /* one of them is another, or is malloc or free */

/* What the symbols of one object say. */
struct survey {
	struct fp_elf object, self;
	bool displaces; /* its malloc comes before ours */
	size_t first;	/* of its detours */
	bool known;	/* it holds one of the three allocators */
	bool too_short, has_unknown_use, has_own_source, shares_privates;
};

/* Each allocator has one. */
static const char *const signatures[] = { "mallocx", "tc_malloc", "mi_malloc" };

static bool is_among(const char *name, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (name[0] == names[i][0] && strcmp(name, names[i]) == 0)
			return true;
	return false;
}

/* The name under which we export the same function, or NULL. */
static const char *standard_name(const char *name)
{
	static const char *const names[] = { "malloc",	 "calloc",	   "realloc",
					     "free",	 "cfree",	   "free_sized",
					     "memalign", "posix_memalign", "free_aligned_sized",
					     "valloc",	 "aligned_alloc",  "malloc_usable_size",
					     "pvalloc",	 "reallocarray" };
	static const char *const prefixes[] = { "tc_", "mi_", "__libc_", "__", "" };

	for (size_t i = 0; i < FP_COUNT(prefixes); i++)
		if (fp_text_starts_with(name, prefixes[i]) &&
		    is_among(name + strlen(prefixes[i]), names, FP_COUNT(names)))
			return name + strlen(prefixes[i]);
	return NULL;
}

static bool is_operator(const char *name)
{
#define SYMBOL(symbol, ...) #symbol,
	static const char *const names[] = { FP_OPERATORS(SYMBOL) };

	return name[0] == '_' && name[1] == 'Z' && name[2] != 'N' &&
	       is_among(name, names, FP_COUNT(names));
}

static struct detour detour_for(const struct survey *survey, const char *name)
{
	const struct fp_extended_call *call = fp_extended_call_find(name);

	if (call)
		return (struct detour){ .target = (uintptr_t)call->entry,
					.precedence =
						call->like_operator ? OPERATOR_LIKE : EXTENDED };

	const char *own = standard_name(name);
	enum precedence precedence = own ? STANDARD : OPERATOR;

	if (!own && survey->displaces && is_operator(name))
		own = name;

	const Elf64_Sym *symbol = own ? fp_elf_export(&survey->self, own) : NULL;
	return (struct detour){ .target = symbol ? survey->self.bias + symbol->st_value : 0,
				.precedence = precedence };
}

static void add_detour(const struct survey *survey, struct detour detour)
{
	for (size_t i = survey->first; i < detours.count; i++) {
		struct detour *alias = &detours.items[i];

		if (alias->entry != detour.entry)
			continue;
		shares_operators |=
			(alias->precedence == OPERATOR || detour.precedence == OPERATOR);
		if (detour.precedence < alias->precedence)
			*alias = detour;
		return;
	}
	FP_VECTOR_PUSH(&detours, detour);
}

static bool names_allocator(const char *name)
{
	return strstr(name, "jemalloc") || strstr(name, "tcmalloc") || strstr(name, "mimalloc");
}

/* Link-time optimisation may inline an allocator into its callers. Its source files then lose their
 * names or, under ThinLTO, its private symbols get a suffix. */
static void note_origin(struct survey *survey, const char *name, unsigned type)
{
	if (type == STT_FILE)
		survey->has_own_source |= names_allocator(name) ||
					  fp_text_starts_with(name, "static.c") ||
					  fp_text_starts_with(name, "alloc.c");
	else if (strstr(name, ".llvm."))
		survey->shares_privates |=
			names_allocator(name) || fp_text_starts_with(name, "mi_") ||
			fp_text_starts_with(name, "_mi_") || fp_text_starts_with(name, "je_");
}

/* Would it be given one of our heaps, which only the calls that we know can take? */
static bool takes_heap(const char *name)
{
	static const char *const harmless[] = { "mi_heap_get_default", "mi_heap_get_backing",
						"mi_heap_main" };

	return fp_text_starts_with(name, "mi_heap_") &&
	       !is_among(name, harmless, FP_COUNT(harmless));
}

static bool is_imported(const struct survey *survey, const char *name)
{
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
		if (map != survey->object.map && fp_elf_imports(FP_ELF_OF(map), name))
			return true;
	return false;
}

static void note_symbol(const char *name, const Elf64_Sym *symbol, void *context)
{
	struct survey *survey = context;

	note_origin(survey, name, ELF64_ST_TYPE(symbol->st_info));
	if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
		return;
	survey->known |= is_among(name, signatures, FP_COUNT(signatures));
	if (fp_text_starts_with(name, "_ZN15MallocExtension") ||
	    strcmp(name, "_ZL10InitModulev") == 0)
		FP_VECTOR_PUSH(&own_code,
			       (struct fp_range){ survey->object.bias + symbol->st_value,
						  survey->object.bias + symbol->st_value +
							  symbol->st_size });

	struct detour detour = detour_for(survey, name);
	if (!detour.target) {
		survey->has_unknown_use |= takes_heap(name) && is_imported(survey, name);
		return;
	}
	detour.entry = survey->object.bias + symbol->st_value;
	if (fp_detour_fits((const uint8_t *)detour.entry, symbol->st_size))
		add_detour(survey, detour);
	else
		survey->too_short = true;
}

static void *map_below(uintptr_t start, size_t size)
{
	void *area = NULL;

	for (uintptr_t gap = size; !area && gap < FP_MIN(start, FP_DETOUR_REACH / 2); gap *= 2)
		area = fp_memory_map_sparse(start - gap, size, PROT_READ | PROT_WRITE);
	return area;
}

/* Makes the slots, and the code writable. */
static bool open_object(const struct survey *survey)
{
	size_t count = detours.count - survey->first;
	size_t size = fp_align_up(count * sizeof(uintptr_t), FP_PAGE);
	uintptr_t *slots = count ? map_below(survey->object.start, size) : NULL;

	for (size_t i = 0; slots && i < count; i++) {
		struct detour *detour = &detours.items[survey->first + i];
		struct fp_range code = { fp_align_down(detour->entry, FP_PAGE),
					 fp_align_up(detour->entry + sizeof(struct fp_detour),
						     FP_PAGE) };

		slots[i] = detour->target;
		detour->slot = &slots[i];
		if (detour->entry - (uintptr_t)detour->slot >= FP_DETOUR_REACH ||
		    !FP_VECTOR_RESERVE(&opened, opened.count + 1) ||
		    mprotect((void *)code.start, code.end - code.start,
			     PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
			return false;
		opened.items[opened.count++] = code;
	}
	return slots != NULL;
}

static const char *prepare_object(const struct link_map *map, bool displaces)
{
	struct survey survey = { .displaces = displaces, .first = detours.count };

	if (!fp_elf_at((uintptr_t)map->l_ld, &survey.object) ||
	    !fp_elf_at((uintptr_t)_DYNAMIC, &survey.self))
		return OWN_MALLOC;

	/* The system's tools are quicker with their own, and their errors are not the user's. */
	const struct fp_module *module = fp_module_get(fp_module_at(survey.object.start));
	bool executable = !map->l_prev;
	if (executable && module && module->system)
		return OWN_MALLOC;

	/* An executable calls its own functions without exporting them. */
	bool complete = fp_symbols_each(&survey.object, note_symbol, &survey) || !executable;
	if (!complete)
		return OWN_MALLOC ", and is stripped of its symbols";
	if (!survey.known)
		return OWN_MALLOC;
	if (executable && (!survey.has_own_source || survey.shares_privates))
		return OWN_MALLOC ", which link-time optimisation may have inlined";
	if (survey.has_unknown_use)
		return OWN_MALLOC ", and calls a function of it that we lack";
	if (survey.too_short || detours.state.failed || !open_object(&survey))
		return OWN_MALLOC ", whose code cannot be changed";
	return NULL;
}

static bool exports_signature(const struct link_map *map)
{
	for (size_t i = 0; i < FP_COUNT(signatures); i++)
		if (fp_elf_export(FP_ELF_OF(map), signatures[i]))
			return true;
	return false;
}

const char *fp_allocators_prepare(void)
{
	const char *obstacle = NULL;
	bool malloc_defined = false;

	for (const struct link_map *map = _r_debug.r_map; map && !obstacle; map = map->l_next) {
		bool first = !malloc_defined && fp_elf_export(FP_ELF_OF(map), "malloc");

		malloc_defined |= first;
		/* Without a malloc of its own, an allocator in the executable keeps to itself. */
		if (map->l_ld != _DYNAMIC && (first || (map->l_prev && exports_signature(map))))
			obstacle = prepare_object(map, first);
	}
	return obstacle;
}

void fp_allocators_finish(bool checked)
{
	for (size_t i = 0; checked && i < detours.count; i++) {
		const struct detour *detour = &detours.items[i];

		*(struct fp_detour *)detour->entry = fp_detour(detour->entry, detour->slot);
	}
	if (checked && shares_operators)
		fp_misuse_merge_families();
	for (size_t i = 0; i < opened.count; i++)
		mprotect((void *)opened.items[i].start, opened.items[i].end - opened.items[i].start,
			 PROT_READ | PROT_EXEC);
	FP_VECTOR_FREE(&detours);
	FP_VECTOR_FREE(&opened);
}

bool fp_allocators_own(fp_stack_id alloc)
{
	struct fp_frame caller = { 0 };

	fp_stack_frames(alloc, &caller, 1);
	for (size_t i = 0; i < own_code.count; i++)
		if (fp_range_has(own_code.items[i], caller.pc))
			return true;
	return false;
}
