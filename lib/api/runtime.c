#include "lib/api/runtime.h"

#include "lib/cpu/peek.h"
#include "lib/cpu/relocation.h"
#include "lib/heap/block.h"
#include "lib/os/nptl.h"

#include <gnu/libc-version.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>

/* The C++ library allocates through the program's operator new, if it has one, and its helper. */
#define ALLOCATOR_DEPTH 3

/* Keyed by the block's address. */
struct fp_reached {
	struct fp_node node;
	struct fp_reached *next_pending;
	size_t size;
};

enum pointers { ANY_POINTERS, START_POINTERS };

static bool is_runtime_module(fp_module_id id)
{
	const struct fp_module *module = fp_module_get(id);

	return module && (module->runtime || module->system);
}

static bool allocated_by_runtime(const struct fp_runtime *runtime, fp_stack_id alloc)
{
	struct fp_frame frames[ALLOCATOR_DEPTH];
	size_t depth = fp_stack_frames(alloc, frames, ALLOCATOR_DEPTH);

	if (depth && is_runtime_module(frames[0].module))
		return true;
	for (size_t i = 1; i < depth; i++) {
		const struct fp_module *module = fp_module_get(frames[i].module);

		if (module && module->runtime && !module->loader &&
		    frames[i].module != runtime->libc)
			return true;
	}
	return false;
}

static void follow(struct fp_runtime *runtime, uintptr_t pointer, enum pointers pointers)
{
	struct fp_block block;

	if (!fp_block_at(pointer, &block) || block.record->state != FP_STATE_LIVE)
		return;
	if (pointer != block.data &&
	    (pointers == START_POINTERS || pointer - block.data >= block.size))
		return;
	if (fp_table_find(&runtime->reached, block.data) ||
	    !allocated_by_runtime(runtime, block.record->alloc_stack))
		return;

	struct fp_reached *reached = fp_table_add(&runtime->reached, block.data, sizeof(*reached));
	if (!reached) {
		runtime->incomplete = true;
		return;
	}
	reached->size = block.size;
	reached->next_pending = runtime->pending;
	runtime->pending = reached;
}

/* Other threads run on, so a block may be freed and sealed while it is read. */
static void trace(struct fp_runtime *runtime, uintptr_t start, size_t size, enum pointers pointers)
{
	uintptr_t word;

	for (uintptr_t at = fp_align_up(start, sizeof(word));
	     at + sizeof(word) <= start + size && fp_peek(at, &word); at += sizeof(word))
		if (word)
			follow(runtime, word, pointers);
}

/* The linker moves variables such as environ and std::cout into the executable that names them. */
static void trace_copies(struct fp_runtime *runtime, const ElfW(Dyn) * dynamic, uintptr_t bias)
{
	const ElfW(Rela) *relocations = NULL;
	const ElfW(Sym) *symbols = NULL;
	size_t relative = 0, count = 0;

	for (; dynamic->d_tag != DT_NULL; dynamic++) {
		/* The loader has added the bias, unless the section is read-only. */
		uintptr_t address = dynamic->d_un.d_ptr + (dynamic->d_un.d_ptr < bias ? bias : 0);

		if (dynamic->d_tag == DT_RELA)
			relocations = (const ElfW(Rela) *)address;
		else if (dynamic->d_tag == DT_SYMTAB)
			symbols = (const ElfW(Sym) *)address;
		else if (dynamic->d_tag == DT_RELASZ)
			count = dynamic->d_un.d_val / sizeof(*relocations);
		else if (dynamic->d_tag == DT_RELACOUNT)
			relative = dynamic->d_un.d_val;
	}
	for (size_t i = relative; relocations && symbols && i < count; i++)
		if (ELF64_R_TYPE(relocations[i].r_info) == FP_RELOCATION_COPY)
			trace(runtime, bias + relocations[i].r_offset,
			      symbols[ELF64_R_SYM(relocations[i].r_info)].st_size, ANY_POINTERS);
}

static fp_module_id module_of(const struct dl_phdr_info *object)
{
	for (size_t i = 0; i < object->dlpi_phnum; i++)
		if (object->dlpi_phdr[i].p_type == PT_LOAD)
			return fp_module_at(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
	return 0;
}

static int trace_object(struct dl_phdr_info *object, size_t info_size, void *context)
{
	struct fp_runtime *runtime = context;
	fp_module_id module = module_of(object);
	bool executable = (uintptr_t)object->dlpi_phdr == getauxval(AT_PHDR);
	bool library = !executable && is_runtime_module(module) &&
		       module != fp_module_at((uintptr_t)trace_object);
	/* libc holds its own blocks by their start. What points inside one is strtok()'s bookmark.
	 */
	enum pointers pointers = module == runtime->libc ? START_POINTERS : ANY_POINTERS;

	(void)info_size;
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		uintptr_t start = object->dlpi_addr + segment->p_vaddr;

		if (executable && segment->p_type == PT_DYNAMIC)
			trace_copies(runtime, (const ElfW(Dyn) *)start, object->dlpi_addr);
		else if (library && segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
			trace(runtime, start, segment->p_memsz, pointers);
		else if (library && segment->p_type == PT_TLS && object->dlpi_tls_data)
			trace(runtime, (uintptr_t)object->dlpi_tls_data, segment->p_memsz,
			      ANY_POINTERS);
	}
	return 0;
}

static void trace_all(struct fp_runtime *runtime)
{
	struct fp_range thread = fp_nptl_descriptor((uintptr_t)pthread_self());

	dl_iterate_phdr(trace_object, runtime);
	trace(runtime, thread.start, thread.end - thread.start, ANY_POINTERS);
	while (runtime->pending) {
		const struct fp_reached *block = runtime->pending;

		runtime->pending = block->next_pending;
		trace(runtime, block->node.key, block->size, ANY_POINTERS);
	}
	runtime->traced = true;
}

bool fp_runtime_owns(struct fp_runtime *runtime, uintptr_t data, fp_stack_id alloc)
{
	const struct fp_module *caller = fp_module_get(fp_stack_caller(alloc));

	if (caller && caller->loader)
		return true;
	if (!runtime->libc)
		runtime->libc = fp_module_at((uintptr_t)gnu_get_libc_version());
	if (!allocated_by_runtime(runtime, alloc))
		return false;
	if (!runtime->traced)
		trace_all(runtime);
	return runtime->incomplete || fp_table_find(&runtime->reached, data);
}

void fp_runtime_drop(struct fp_runtime *runtime)
{
	fp_table_clear(&runtime->reached, sizeof(struct fp_reached));
}
