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
	uintptr_t relay; /* the far jump that entry can reach */
	enum precedence precedence;
};

static FP_VECTOR(struct detour) detours;
static FP_VECTOR(struct fp_range) opened; /* code that is writable for now */
static bool shares_operators;		  /* one of them is another, or is malloc or free */

/* What the symbols of one object say. */
struct survey {
	struct fp_elf object, self;
	bool displaces; /* its malloc comes before ours */
	size_t first;	/* of its detours */
	bool known;	/* it holds one of the three allocators */
	bool optimised_whole, has_own_source;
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

/* Link-time optimisation puts the sources that it merges under one invented name. An allocator
 * among them may have been inlined into its callers. */
static void note_source(struct survey *survey, const char *name)
{
	static const char *const merged[] = { "<artificial>", "ld-temp.o" };
	static const char *const own[] = { "jemalloc.c", "tcmalloc.cc", "static.c", "alloc.c" };

	survey->optimised_whole |=
		is_among(name, merged, FP_COUNT(merged)) || strstr(name, ".ltrans");
	survey->has_own_source |= is_among(name, own, FP_COUNT(own)) || strstr(name, "malloc.o") ||
				  strstr(name, "malloc.pic.o");
}

static void note_symbol(const char *name, const Elf64_Sym *symbol, void *context)
{
	struct survey *survey = context;

	if (ELF64_ST_TYPE(symbol->st_info) == STT_FILE)
		note_source(survey, name);
	if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
		return;
	survey->known |= is_among(name, signatures, FP_COUNT(signatures));

	struct detour detour = detour_for(survey, name);
	if (!detour.target)
		return;
	detour.entry = survey->object.bias + symbol->st_value;
	/* One that short returns an argument or a constant, or jumps to its neighbour. */
	if (symbol->st_size >= sizeof(struct fp_near_jump))
		add_detour(survey, detour);
}

static void *map_below(uintptr_t start, size_t size)
{
	void *area = NULL;

	for (uintptr_t gap = size; !area && gap < FP_MIN(start, FP_DETOUR_REACH / 2); gap *= 2)
		area = fp_memory_map_sparse(start - gap, size, PROT_READ | PROT_WRITE);
	return area;
}

/* Makes the relays, and the code writable. */
static bool open_object(const struct survey *survey)
{
	size_t count = detours.count - survey->first;
	size_t size = fp_align_up(count * sizeof(struct fp_far_jump), FP_PAGE);
	struct fp_far_jump *relays = count ? map_below(survey->object.start, size) : NULL;

	for (size_t i = 0; relays && i < count; i++) {
		struct detour *detour = &detours.items[survey->first + i];
		struct fp_range code = { fp_align_down(detour->entry, FP_PAGE),
					 fp_align_up(detour->entry + sizeof(struct fp_near_jump),
						     FP_PAGE) };

		relays[i] = fp_far_jump(detour->target);
		detour->relay = (uintptr_t)&relays[i];
		if (detour->entry - detour->relay >= FP_DETOUR_REACH ||
		    !FP_VECTOR_RESERVE(&opened, opened.count + 1) ||
		    mprotect((void *)code.start, code.end - code.start,
			     PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
			return false;
		opened.items[opened.count++] = code;
	}
	return relays && mprotect(relays, size, PROT_READ | PROT_EXEC) == 0;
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
	if (executable && survey.optimised_whole && !survey.has_own_source)
		return OWN_MALLOC ", which link-time optimisation may have inlined";
	if (detours.state.failed || !open_object(&survey))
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

		*(struct fp_near_jump *)detour->entry = fp_near_jump(detour->entry, detour->relay);
	}
	if (checked && shares_operators)
		fp_misuse_merge_families();
	for (size_t i = 0; i < opened.count; i++)
		mprotect((void *)opened.items[i].start, opened.items[i].end - opened.items[i].start,
			 PROT_READ | PROT_EXEC);
	FP_VECTOR_FREE(&detours);
	FP_VECTOR_FREE(&opened);
}
