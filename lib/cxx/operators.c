#include "lib/cxx/operators.h"

#include "lib/os/symbols.h"

#include <stdatomic.h>
#include <string.h>

#define SYMBOL(symbol, ...) #symbol,
const char *const fp_operator_symbols[FP_OPERATOR_COUNT] = { FP_OPERATORS(SYMBOL) };

struct lookup {
	const char *symbol;
	void *address;
};

static bool is_ours(const struct dl_phdr_info *object)
{
	extern const Elf64_Ehdr __ehdr_start FP_HIDDEN;

	return (uintptr_t)object->dlpi_phdr == (uintptr_t)&__ehdr_start + __ehdr_start.e_phoff;
}

static bool is_runtime(const struct dl_phdr_info *object)
{
	return strstr(object->dlpi_name, "/libstdc++") || strstr(object->dlpi_name, "/libc++");
}

static int look_up(struct dl_phdr_info *object, size_t size, void *context)
{
	struct lookup *lookup = context;
	struct fp_symbols symbols = fp_symbols_of(object);

	(void)size;
	if (!is_ours(object))
		lookup->address = fp_symbols_find(&symbols, lookup->symbol);
	return lookup->address != NULL;
}

void *fp_cxx_find(const char *symbol)
{
	struct lookup lookup = { symbol, NULL };

	dl_iterate_phdr(look_up, &lookup);
	return lookup.address;
}

static bool defines_operator(const struct fp_symbols *symbols)
{
	for (size_t i = 0; i < FP_OPERATOR_COUNT; i++)
		if (fp_symbols_find(symbols, fp_operator_symbols[i]))
			return true;
	return false;
}

static bool imports_operator(const struct fp_symbols *symbols)
{
	for (size_t i = 0; i < FP_OPERATOR_COUNT; i++)
		if (fp_symbols_imports(symbols, fp_operator_symbols[i]))
			return true;
	return false;
}

/* The runtime defines every operator, so the first object that defines any decides. */
static int find_first_definer(struct dl_phdr_info *object, size_t size, void *replaced)
{
	struct fp_symbols symbols = fp_symbols_of(object);

	(void)size;
	if (is_ours(object) || !defines_operator(&symbols))
		return false;
	*(bool *)replaced = !is_runtime(object);
	return true;
}

bool fp_cxx_operators_replaced(void)
{
	bool replaced = false;

	dl_iterate_phdr(find_first_definer, &replaced);
	return replaced;
}

static bool holds_text(const struct dl_phdr_info *object, const char *text)
{
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
		    memmem((const void *)(object->dlpi_addr + segment->p_vaddr), segment->p_filesz,
			   text, strlen(text)))
			return true;
	}
	return false;
}

/* Stripped or not, C++ code holds these type names. If it uses free() and imports no operator, it
 * has linked its own. One that exports an operator may have bound or inlined its own calls. */
static bool has_own_operators(const struct dl_phdr_info *object)
{
	struct fp_symbols symbols = fp_symbols_of(object);

	if (is_ours(object) || is_runtime(object))
		return false;
	return defines_operator(&symbols) ||
	       (fp_symbols_imports(&symbols, "free") && !imports_operator(&symbols) &&
		(holds_text(object, "St9bad_alloc") || holds_text(object, "N10__cxxabiv1")));
}

static atomic_bool seen_own_operators;
static atomic_ullong loads_examined;

static int examine(struct dl_phdr_info *object, size_t size, void *loads)
{
	(void)size;
	*(unsigned long long *)loads = object->dlpi_adds;
	if (object->dlpi_adds == loads_examined)
		return true;
	if (has_own_operators(object))
		seen_own_operators = true;
	return seen_own_operators;
}

/* operator delete jumps to free(), and may itself be jumped to, so the stack does not tell whose it
 * was: any such module is an excuse. So is one that allocated the block and has been unloaded. */
bool fp_cxx_operators_hidden(fp_stack_id alloc)
{
	unsigned long long loads = 0;
	struct fp_frame frame;

	dl_iterate_phdr(examine, &loads);
	loads_examined = loads;
	return seen_own_operators ||
	       (fp_stack_frames(alloc, &frame, 1) == 1 && fp_module_at(frame.pc) != frame.module);
}

void fp_cxx_expect_hidden_operators(void)
{
	seen_own_operators = true;
}
