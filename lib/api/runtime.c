#include "lib/api/runtime.h"

#include "lib/arch/x86_64/machine.h"
#include "lib/arch/x86_64/page.h"
#include "lib/arch/x86_64/peek.h"
#include "lib/elf/symbols.h"
#include "lib/glibc/nptl.h"
#include "lib/glibc/streams.h"
#include "lib/heap/block.h"

#include <gnu/libc-version.h>
#include <link.h>
#include <pthread.h>

/* The C++ library allocates through the program's operator new, if it has one, and its helper. */
#define ALLOCATOR_DEPTH 3

/* Keyed by the block's address. */
struct fp_reached {
	struct fp_row row;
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

	for (uintptr_t at = fp_align_up(start, sizeof(word)); at + sizeof(word) <= start + size;
	     at += sizeof(word)) {
		if (!fp_peek(at, &word))
			at = fp_align_down(at, FP_PAGE) + FP_PAGE - sizeof(word);
		else if (word)
			follow(runtime, word, pointers);
	}
}

/* The linker moves variables such as environ and std::cout into the executable that names them. */
static void trace_copies(struct fp_runtime *runtime, const struct fp_elf *executable)
{
	const Elf64_Sym *symbols = fp_elf_table(executable, DT_SYMTAB, sizeof(*symbols));
	size_t count;
	const Elf64_Rela *relocations = fp_elf_relocations(executable, DT_RELA, &count);

	for (size_t i = 0; symbols && i < count; i++)
		if (ELF64_R_TYPE(relocations[i].r_info) == FP_RELOCATION_COPY)
			trace(runtime, executable->bias + relocations[i].r_offset,
			      symbols[ELF64_R_SYM(relocations[i].r_info)].st_size, ANY_POINTERS);
}

/* A library's variables follow its dynamic section. */
static void trace_library(struct fp_runtime *runtime, uintptr_t dynamic)
{
	fp_module_id module = fp_module_at(dynamic);
	uintptr_t end = fp_elf_extent(dynamic).end;

	if (!is_runtime_module(module) || module == fp_module_at((uintptr_t)trace_library) || !end)
		return;
	/* libc holds its own blocks by their start. What points inside one is strtok()'s bookmark.
	 */
	trace(runtime, dynamic, end - dynamic,
	      module == runtime->libc ? START_POINTERS : ANY_POINTERS);
}

/* Not dl_iterate_phdr(): a child that is forked meanwhile would find its lock taken for ever. */
static void trace_libraries(struct fp_runtime *runtime, const struct link_map *first)
{
	for (uintptr_t map = (uintptr_t)first, dynamic; map;) {
		if (!fp_peek(map + offsetof(struct link_map, l_ld), &dynamic) ||
		    !fp_peek(map + offsetof(struct link_map, l_next), &map)) {
			runtime->incomplete = true;
			return;
		}
		trace_library(runtime, dynamic);
	}
}

static void trace_pending(struct fp_runtime *runtime)
{
	while (runtime->pending) {
		const struct fp_reached *block = runtime->pending;

		runtime->pending = block->next_pending;
		trace(runtime, block->row.key, block->size, ANY_POINTERS);
	}
}

static void trace_all(struct fp_runtime *runtime)
{
	const struct link_map *executable = _r_debug.r_map;
	struct fp_range thread = fp_nptl_storage((uintptr_t)pthread_self());

	/* Streams are chained, and one that another thread closes would hide those behind it. */
	fp_streams_lock();
	trace(runtime, (uintptr_t)&fp_streams_first, sizeof(fp_streams_first), START_POINTERS);
	trace_pending(runtime);
	fp_streams_unlock();

	trace_copies(runtime, FP_ELF_OF(executable));
	trace_libraries(runtime, executable->l_next);
	trace(runtime, thread.start, thread.end - thread.start, ANY_POINTERS);
	trace_pending(runtime);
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
