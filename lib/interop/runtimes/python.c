/* CPython, through what it exports. */
#include "lib/interop/runtimes/runtimes.h"

#include "lib/arch/x86_64/peek.h"
#include "lib/glibc/startup.h"
#include "lib/interop/symbols.h"
#include "lib/malloc/malloc.h"
#include "lib/options/options.h"

#include <stdatomic.h>
#include <string.h>

/* PyMemAllocatorDomain and PyMemAllocatorEx. */
enum domain { DOMAIN_MEM = 1, DOMAIN_OBJECT };
struct allocator {
	void *context;
	void *(*malloc)(void *context, size_t size);
	void *(*calloc)(void *context, size_t count, size_t size);
	void *(*realloc)(void *context, void *pointer, size_t size);
	void (*free)(void *context, void *pointer);
};
typedef void allocator_access(enum domain domain, struct allocator *allocator);

/* It still has the objects from before the switch. Both domains share it. */
static struct allocator pymalloc;

bool fp_python_can_use_malloc(void)
{
	/* The collector of a free-threaded build finds objects by walking its own heap. */
	return fp_symbols_exported("PyMem_SetAllocator").start &&
	       !fp_symbols_exported("_Py_MergeZeroLocalRefcount").start;
}

/* Python promises a distinct byte for a size of 0. */
static void *allocate(void *context, size_t size)
{
	(void)context;
	return fp_malloc(FP_MAX(size, 1), FP_FAMILY_MALLOC, FP_CALLER_NAMED("malloc"));
}

/* Python has checked the product. */
static void *allocate_zeroed(void *context, size_t count, size_t size)
{
	(void)context;
	return fp_malloc_zeroed(FP_MAX(count * size, 1), FP_CALLER_NAMED("calloc"));
}

static void *resize(void *context, void *pointer, size_t size)
{
	if (!pointer)
		return fp_malloc(FP_MAX(size, 1), FP_FAMILY_MALLOC, FP_CALLER_NAMED("realloc"));
	if (fp_span_at((uintptr_t)pointer))
		return fp_realloc(pointer, FP_MAX(size, 1), FP_CALLER_NAMED("realloc"));
	return pymalloc.realloc(context, pointer, size);
}

static void release(void *context, void *pointer)
{
	if (fp_span_at((uintptr_t)pointer))
		fp_free(pointer, FP_FAMILY_MALLOC, FP_CALLER_NAMED("free"));
	else
		pymalloc.free(context, pointer);
}

bool fp_python_has_pools(void)
{
	const char *(*current)(void) =
		(const char *(*)(void))fp_symbols_exported("_PyMem_GetCurrentAllocatorName").start;
	const char *chosen = fp_startup_variable("PYTHONMALLOC");
	const char *name = current && !(chosen && *chosen) ? current() : NULL;

	return name && strcmp(name, "pymalloc") == 0;
}

/* Threads may be allocating meanwhile. pymalloc hands what is not its own to free(), so any mixture
 * of its functions and ours works. */
void fp_python_bypass_pools(void)
{
	static atomic_bool switched;

	if (atomic_exchange(&switched, true))
		return;

	allocator_access *get = (allocator_access *)fp_symbols_exported("PyMem_GetAllocator").start;
	allocator_access *set = (allocator_access *)fp_symbols_exported("PyMem_SetAllocator").start;

	get(DOMAIN_OBJECT, &pymalloc);

	struct allocator ours = { pymalloc.context, allocate, allocate_zeroed, resize, release };
	set(DOMAIN_MEM, &ours);
	set(DOMAIN_OBJECT, &ours);
}

/* From 3.12 on, the strings that Python has interned are never freed. */
static bool is_immortal_string(uintptr_t block)
{
	enum { IMMORTAL_BIT = 31 };
	uintptr_t references, type;

	return fp_peek(block, &references) && references >> IMMORTAL_BIT & 1 &&
	       fp_peek(block + sizeof(references), &type) &&
	       type == fp_symbols_exported("PyUnicode_Type").start;
}

/* What these allocate is the interpreter's to keep: nothing of it is handed to their caller. */
static bool is_housekeeping(uintptr_t pc)
{
	static const char *const functions[] = {
		"Py_InitializeFromConfig",	    "Py_InitializeEx",	       "Py_FinalizeEx",
		"PyImport_ImportModuleLevelObject", "PyRun_SimpleStringFlags", "PyType_Ready",
	};

	for (size_t i = 0; i < FP_COUNT(functions); i++)
		if (fp_range_has(fp_symbols_exported(functions[i]), pc))
			return true;
	return false;
}

bool fp_python_owns(const struct fp_finding *leak)
{
	uintptr_t python = fp_symbols_exported("PyMem_SetAllocator").start;
	struct fp_frame frames[FP_MAX_FRAMES];

	if (!python)
		return false;
	if (is_immortal_string(leak->block.address))
		return true;

	size_t depth = fp_stack_frames(leak->alloc, frames, FP_COUNT(frames));
	fp_module_id own = fp_module_at(python);
	bool passed_interpreter = false;

	for (size_t i = 0; i < depth; i++) {
		const struct fp_module *module = fp_module_get(frames[i].module);

		if (!module || !module->system)
			return false;
		if (is_housekeeping(frames[i].pc))
			return true;
		passed_interpreter |= frames[i].module == own;
	}
	return passed_interpreter;
}
