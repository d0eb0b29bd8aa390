#include "lib/cxx/operators.h"

#include "lib/elf/symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define SYMBOL(symbol, ...) #symbol,
static const char *const symbols[FP_OPERATOR_COUNT] = { FP_OPERATORS(SYMBOL) };

/* A search of every loaded object but ours, for the first that passes test. */
struct query {
	bool (*test)(const struct fp_elf *object, struct query *query);
	const char *symbol;
	void *address;
	const char *path;
	bool runtime;
	bool waiting; /* pass over the objects before ours */
};

static int apply(struct dl_phdr_info *listed, size_t size, void *context)
{
	struct query *query = context;
	struct fp_elf object;

	(void)size;
	if (!fp_elf_at((uintptr_t)listed->dlpi_phdr, &object))
		return false;
	if (object.map->l_ld == _DYNAMIC) {
		query->waiting = false;
		return false;
	}
	return !query->waiting && query->test(&object, query);
}

/* An allocator such as jemalloc counts too: we take the place of its operators as of its malloc. */
static bool is_runtime(const struct fp_elf *object)
{
	const char *name = basename(object->map->l_name);

	return strstr(name, "libstdc++") == name || strstr(name, "libc++") == name ||
	       fp_elf_export(object, "malloc");
}

static bool defines_symbol(const struct fp_elf *object, struct query *query)
{
	const Elf64_Sym *symbol = fp_elf_export(object, query->symbol);

	if (!symbol)
		return false;
	query->address = (void *)(object->bias + symbol->st_value);
	query->path = object->map->l_name;
	query->runtime = is_runtime(object);
	return true;
}

void *fp_cxx_find(const char *symbol)
{
	struct query query = { defines_symbol, .symbol = symbol };

	dl_iterate_phdr(apply, &query);
	return query.address;
}

static bool defines_without_allocator(const struct fp_elf *object, struct query *query)
{
	return !fp_elf_export(object, "malloc") && defines_symbol(object, query);
}

void *fp_cxx_displaced(enum fp_operator id)
{
	struct query query = { defines_without_allocator, symbols[id], .waiting = true };
	int saved_errno = errno;

	/* The loader does not know that others now depend on this object, and would unload it. */
	if (dl_iterate_phdr(apply, &query) && !query.runtime)
		dlopen(query.path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
	errno = saved_errno;
	return query.address;
}

static bool defines_operator(const struct fp_elf *object, struct query *query)
{
	query->runtime = is_runtime(object);
	for (size_t i = 0; i < FP_OPERATOR_COUNT; i++)
		if (fp_elf_export(object, symbols[i]))
			return true;
	return false;
}

/* The runtime defines every operator, so the first object that defines any decides. */
bool fp_cxx_operators_replaced(void)
{
	struct query query = { .test = defines_operator };

	return dl_iterate_phdr(apply, &query) && !query.runtime;
}

static bool imports_operator(const struct fp_elf *object)
{
	for (size_t i = 0; i < FP_OPERATOR_COUNT; i++)
		if (fp_elf_imports(object, symbols[i]))
			return true;
	return false;
}

static bool holds_text(const struct fp_elf *object, const char *text)
{
	for (const Elf64_Phdr *s = NULL; (s = fp_elf_segment(object, PT_LOAD, s));)
		if ((s->p_flags & (PF_R | PF_W)) == PF_R &&
		    memmem((const void *)(object->bias + s->p_vaddr), s->p_filesz, text,
			   strlen(text)))
			return true;
	return false;
}

/* Stripped or not, C++ code holds these type names. If it uses free() and imports no operator, it
 * has linked its own. One that exports an operator may have bound or inlined its own calls. */
static bool has_own_operators(const struct fp_elf *object, struct query *query)
{
	if (defines_operator(object, query))
		return !query->runtime;
	return !query->runtime && fp_elf_imports(object, "free") && !imports_operator(object) &&
	       (holds_text(object, "St9bad_alloc") || holds_text(object, "N10__cxxabiv1"));
}

static int count_loads(struct dl_phdr_info *listed, size_t size, void *loads)
{
	(void)size;
	*(unsigned long long *)loads = listed->dlpi_adds;
	return true;
}

/* operator delete jumps to free(), and may itself be jumped to, so the stack does not tell whose it
 * was: any such module is an excuse. So is one that allocated the block and has been unloaded. */
bool fp_cxx_operators_hidden(fp_stack_id alloc)
{
	static atomic_bool hidden_operators;
	static atomic_ullong loads_examined;
	unsigned long long loads = 0;
	struct fp_frame frame;

	dl_iterate_phdr(count_loads, &loads);
	if (!hidden_operators && loads != loads_examined &&
	    dl_iterate_phdr(apply, &(struct query){ .test = has_own_operators }))
		hidden_operators = true;
	loads_examined = loads;
	return hidden_operators ||
	       (fp_stack_frames(alloc, &frame, 1) == 1 && fp_module_at(frame.pc) != frame.module);
}

void fp_cxx_throw_bad_alloc(void)
{
	void (*throw)(void) = (void (*)(void))fp_cxx_find("_ZSt17__throw_bad_allocv");

	if (throw)
		throw();
	abort();
}
