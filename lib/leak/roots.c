/* The roots are all writable memory, less what is dead or ours, and the threads' registers. Rarer
 * and dearer sources follow, but only while some block is still unreached. */
#include "lib/arch/x86_64/interrupted.h"
#include "lib/arch/x86_64/peek.h"
#include "lib/elf/elf.h"
#include "lib/glibc/nptl.h"
#include "lib/heap/thread.h"
#include "lib/leak/scan.h"
#include "lib/leak/threads.h"
#include "lib/os/seccomp.h"
#include "lib/procfs/cookies.h"
#include "lib/procfs/maps.h"
#include "lib/translate/translate.h"

#include <pthread.h>
#include <sys/single_threaded.h>

/* Larger inaccessible mappings are address space in reserve. */
#define LARGEST_HIDDEN (16 * FP_MIB)
/* Of a shared file, whose holes take as long to read as its data. */
#define MOST_READ_BACK (1024 * FP_MIB)
/* How much stack the scan uses on either side of list_ranges(). */
enum { MOST_ABOVE_LISTING = 8192, LEAST_BELOW_LISTING = 512 };

struct roots {
	struct fp_scan_state *scan;
	fp_mappings mappings;
	bool outdated; /* they can show that a block is reachable, but not that it is lost */
	FP_VECTOR(struct fp_range) ours;
	FP_VECTOR(struct fp_pair) holes; /* from key up to value, sorted */
	struct fp_range own_frames;
	struct fp_live outer; /* what this thread's handler interrupted, if its context is set */
	FP_VECTOR(uintptr_t) registers; /* that were saved in a hole */
};

typedef void root_source(struct roots *roots);

/* The frames of the parent's other threads stay valid in a child, though glibc reuses them. */
static bool forked_among_threads;

void fp_roots_forked(void)
{
	forked_among_threads |= !__libc_single_threaded;
}

static const struct fp_live *live_of(const struct fp_scan_state *scan, uintptr_t thread, int tid)
{
	if (thread == pthread_self())
		return &scan->live;
	return tid > 0 ? fp_threads_find(tid) : NULL;
}

static void add_hole(struct roots *roots, struct fp_range range)
{
	if (range.start < range.end)
		FP_VECTOR_PUSH(&roots->holes, (struct fp_pair){ range.start, range.end });
}

/* Nothing is dead for certain in the stack of a thread that is running on a coroutine's. */
static struct fp_range dead_stack(const struct roots *roots, uintptr_t thread,
				  const struct fp_live *live)
{
	struct fp_range stack = fp_nptl_stack_block(thread);

	if (!stack.end)
		stack = roots->scan->main_stack;

	uintptr_t sp = fp_live_ordinary_sp(live);
	return fp_range_has(stack, sp) ? (struct fp_range){ stack.start, sp }
				       : (struct fp_range){ 0, 0 };
}

static void leave_out_entry(struct roots *roots, const struct fp_live *live)
{
	struct fp_unwound caller;
	struct fp_range frames = fp_live_entry_frames(live, &caller);

	add_hole(roots, frames);
	for (size_t i = 0; frames.end && i < FP_COUNT(caller.saved); i++)
		FP_VECTOR_PUSH(&roots->registers, caller.saved[i]);
}

/* A server's local buffer for its next request is mostly unset, and full of stale pointers. A small
 * one may be a variable, whose old value still counts. */
static void leave_out_input(struct roots *roots, struct fp_range stack, const struct fp_live *live)
{
	enum { SMALLEST_BUFFER = 256 };
	struct fp_range input = fp_live_awaited_input(live);

	if (input.end - input.start >= SMALLEST_BUFFER && fp_range_has(stack, input.start) &&
	    fp_range_has(stack, input.end))
		add_hole(roots, input);
}

static void leave_out_thread(uintptr_t thread, int tid, void *context)
{
	struct roots *roots = context;
	uintptr_t main_stack_bottom = roots->scan->main_stack.start;
	const struct fp_live *live = live_of(roots->scan, thread, tid);
	struct fp_range stack = fp_nptl_stack_block(thread);

	if (live) {
		add_hole(roots, dead_stack(roots, thread, live));
		leave_out_entry(roots, live);
		leave_out_input(roots, stack.end ? stack : roots->scan->main_stack, live);
		if (live->signal_stack.end)
			add_hole(roots, (struct fp_range){ live->signal_stack.start, live->sp });
	} else if (tid <= 0 && stack.end) {
		/* The descriptor has the result, for whoever joins it. */
		add_hole(roots, (struct fp_range){ stack.start, thread });
	} else if (tid <= 0) {
		add_hole(roots, (struct fp_range){ main_stack_bottom, fp_nptl_main_stack_top() });
	}
}

static void leave_out_cached(uintptr_t thread, int tid, void *roots)
{
	(void)tid;
	add_hole(roots, fp_nptl_stack_block(thread));
}

/* A coroutine's stack has no known bottom, but the scan's own frames are there for certain. */
static void leave_out_scan(struct roots *roots)
{
	uintptr_t here = (uintptr_t)__builtin_frame_address(0), sp = roots->scan->live.sp;

	if (!roots->scan->context && sp - here < MOST_ABOVE_LISTING)
		roots->own_frames = (struct fp_range){ here - LEAST_BELOW_LISTING, sp };
	add_hole(roots, roots->own_frames);
}

/* A handler may call exit(). Much of the kernel's frame under it is never written. */
static void leave_out_signal_frame(struct roots *roots)
{
	struct fp_live outer;

	if (!fp_live_find_outer(&roots->scan->live, &outer))
		return;
	roots->outer = outer;
	add_hole(roots, (struct fp_range){ (uintptr_t)outer.context, outer.sp });
	leave_out_entry(roots, &outer);
}

static bool list_ours(struct roots *roots)
{
	size_t room;

	do {
		room = fp_memory_list(NULL, 0) + 2;
		if (!FP_VECTOR_RESERVE(&roots->ours, room))
			return false;
		roots->ours.count = fp_memory_list(roots->ours.items, room);
	} while (roots->ours.count > room);

	FP_VECTOR_PUSH(&roots->ours, fp_elf_extent((uintptr_t)list_ours));
	return !roots->ours.state.failed;
}

static bool list_ranges(struct roots *roots)
{
	/* Reading what turns out to be unreadable takes a signal handler. */
	if (!FP_SECCOMP_ALLOWS(SYS_rt_sigreturn))
		return false;
	roots->outdated = !fp_maps_list(&roots->mappings);
	if ((roots->outdated && !fp_maps_recall(&roots->mappings)) || !list_ours(roots))
		return false;
	for (size_t i = 0; i < roots->mappings.count; i++) {
		if (fp_range_has(roots->mappings.items[i].range, fp_nptl_main_stack_top()))
			roots->scan->main_stack = roots->mappings.items[i].range;
	}
	for (size_t i = 0; i < roots->ours.count; i++)
		add_hole(roots, roots->ours.items[i]);
	leave_out_scan(roots);
	leave_out_signal_frame(roots);
	fp_nptl_each_thread(leave_out_thread, roots);
	if (!forked_among_threads)
		fp_nptl_each_cached(leave_out_cached, roots);
	return !roots->holes.state.failed && !roots->registers.state.failed &&
	       fp_pairs_sort(roots->holes.items, roots->holes.count);
}

static void mark_run(struct fp_range run, void *scan)
{
	fp_mark_range(scan, run, FP_FROM(FP_HOLDER_MAPPING));
}

static void mark_memory(struct fp_scan_state *scan, struct fp_range range, bool private_file)
{
	if (range.start >= range.end || !scan->unreached)
		return;
	fp_touched_each(&scan->pages, range, private_file, mark_run, scan);
	/* The shortest chains come from having all roots in the queue at once. */
	if (!scan->tracing)
		fp_mark_drain(scan);
}

static void mark_mappings(struct roots *roots, bool (*wanted)(const struct fp_mapping *))
{
	const struct fp_pair *hole = roots->holes.items, *no_hole = hole + roots->holes.count;

	for (size_t i = 0; i < roots->mappings.count; i++) {
		const struct fp_mapping *mapping = &roots->mappings.items[i];
		bool private_file = mapping->file && !mapping->shared;
		struct fp_range rest = mapping->range;

		if (mapping->device || !wanted(mapping))
			continue;
		for (; hole != no_hole && hole->key < rest.end; hole++) {
			mark_memory(roots->scan, (struct fp_range){ rest.start, hole->key },
				    private_file);
			rest.start = FP_MAX(rest.start, hole->value);
			if (hole->value > rest.end)
				break;
		}
		mark_memory(roots->scan, rest, private_file);
	}
}

static bool is_writable(const struct fp_mapping *mapping)
{
	return mapping->writable &&
	       !(mapping->executable && fp_translate_is_code(mapping->range.start));
}

static void mark_writable(struct roots *roots)
{
	mark_mappings(roots, is_writable);
}

static void mark_slot(struct fp_scan_state *scan, uintptr_t address, bool surely,
		      enum fp_holder holder)
{
	struct fp_block block;

	if (fp_census_find(scan, address, &block))
		fp_mark_block(scan, &block, surely, holder);
}

static void mark_registers(struct fp_scan_state *scan, const struct fp_live *live)
{
	const uintptr_t *saved = live->caller.saved;
	struct fp_range general = { (uintptr_t)saved,
				    (uintptr_t)saved + sizeof(live->caller.saved) };

	if (!live->caller.sp)
		general = fp_interrupted_registers(live->context);
	fp_mark_range(scan, general, FP_FROM(FP_HOLDER_REGISTER));
	if (!fp_live_is_running(live))
		return;

	fp_mark_range(scan, fp_interrupted_vectors(live->context), FP_FROM(FP_HOLDER_REGISTER));
	/* Optimised loops, and our own malloc, may for a moment know a block only by an address
	 * just outside it. */
	for (uintptr_t at = general.start; at < general.end; at += sizeof(at))
		mark_slot(scan, *(const uintptr_t *)at, false, FP_HOLDER_REGISTER);
}

static void mark_thread(uintptr_t thread, int tid, void *context)
{
	struct roots *roots = context;
	const struct fp_live *live = live_of(roots->scan, thread, tid);

	/* Its stack may be a block. */
	mark_slot(roots->scan, thread, true, FP_HOLDER_STACK);
	if (!live)
		return;
	mark_slot(roots->scan, live->sp, true, FP_HOLDER_STACK);
	mark_slot(roots->scan, live->alternate, true, FP_HOLDER_RUNTIME);
	mark_registers(roots->scan, live);

	/* Or our signal stack, on which a handler of the program's may run. */
	if (live->signal_stack.end)
		mark_run((struct fp_range){ live->sp, live->signal_stack.end }, roots->scan);
}

static void mark_threads(struct roots *roots)
{
	uintptr_t saved = (uintptr_t)roots->registers.items;

	fp_mark_range(roots->scan,
		      (struct fp_range){ saved, saved + roots->registers.count * sizeof(saved) },
		      FP_FROM(FP_HOLDER_REGISTER));
	if (roots->outer.context)
		mark_registers(roots->scan, &roots->outer);
	fp_nptl_each_thread(mark_thread, roots);
}

/* The loader keeps the TLS of ended threads, and points to much of what it allocates from memory
 * that it has made read-only. */
FP_INLINE bool is_loaders(struct fp_scan_state *scan, fp_stack_id alloc)
{
	if (alloc == scan->ordinary_stack)
		return false;

	const struct fp_module *caller = fp_module_get(fp_stack_caller(alloc));
	if (caller && caller->loader)
		return true;
	scan->ordinary_stack = alloc;
	return false;
}

FP_INLINE void mark_if_exempt(struct fp_scan_state *scan, const struct fp_block *block)
{
	const struct fp_block_record *record = block->record;

	if (record->mark == FP_MARK_REACHED)
		return;
	if (record->state == FP_STATE_BUSY || record->type == FP_TYPE_IGNORE ||
	    record->type == FP_TYPE_RUNTIME || is_loaders(scan, record->alloc_stack))
		fp_mark_block(scan, block, true, FP_HOLDER_RUNTIME);
}

static void mark_exempt(struct roots *roots)
{
	fp_scan_each(roots->scan, mark_if_exempt);
}

/* A coroutine's stack may be an array in a frame of the thread's own, with live frames below. */
static void mark_below_coroutine(uintptr_t thread, int tid, void *context)
{
	struct roots *roots = context;
	const struct fp_live *live = live_of(roots->scan, thread, tid);
	if (!live)
		return;

	struct fp_range dead = dead_stack(roots, thread, live);
	if (dead.end == roots->own_frames.end)
		dead.end = roots->own_frames.start;
	if (dead.end && fp_live_is_coroutine(live))
		mark_memory(roots->scan, dead, false);
}

static void mark_below_coroutines(struct roots *roots)
{
	fp_nptl_each_thread(mark_below_coroutine, roots);
}

static bool is_protected(const struct fp_mapping *mapping)
{
	return !mapping->writable && !mapping->executable && !mapping->file &&
	       (mapping->readable || mapping->range.end - mapping->range.start <= LARGEST_HIDDEN);
}

static void mark_protected(struct roots *roots)
{
	mark_mappings(roots, is_protected);
}

/* The kernel cannot tell a shared page that it has evicted from one that was never written. */
static void mark_evicted(struct roots *roots)
{
	const struct fp_ranges ours = { roots->ours.items, roots->ours.count - 1, 0 };

	for (size_t i = 0; i < roots->mappings.count && roots->scan->unreached; i++) {
		const struct fp_mapping *mapping = &roots->mappings.items[i];
		struct fp_range range = mapping->range;
		size_t next = fp_ranges_find(&ours, range.start);

		if (!mapping->shared || !mapping->writable || mapping->device ||
		    !(mapping->on_disk || roots->scan->pages.without_mincore) ||
		    (next < ours.count && ours.table[next].start <= range.start))
			continue;
		range.end = FP_MIN(range.end, range.start + MOST_READ_BACK);
		for (uintptr_t page = range.start, word; page < range.end && fp_peek(page, &word);
		     page += FP_PAGE)
			mark_run((struct fp_range){ page, page + FP_PAGE }, roots->scan);
	}
}

static void mark_cookie(uintptr_t cookie, void *scan)
{
	mark_slot(scan, cookie, true, FP_HOLDER_RUNTIME);
}

static void mark_kernel_cookies(struct roots *roots)
{
	fp_cookies_each(mark_cookie, roots->scan);
}

/* A thread that would not stop may have any of its blocks in a register. */
FP_INLINE void doubt_if_foreign(struct fp_scan_state *scan, const struct fp_block *block)
{
	struct fp_block_record own = { .status = fp_self->live_status };

	if (block->record->other != own.other)
		fp_mark_block(scan, block, false, FP_HOLDER_REGISTER);
}

static void mark_unstopped(struct roots *roots)
{
	if (roots->scan->totals.scan == FP_SCAN_PARTIAL)
		fp_scan_each(roots->scan, doubt_if_foreign);
}

void fp_roots_mark(struct fp_scan_state *scan)
{
	static root_source *const sources[] = {
		mark_writable,	mark_threads,	     mark_exempt,  mark_below_coroutines,
		mark_protected, mark_kernel_cookies, mark_evicted, mark_unstopped,
	};
	struct roots roots = { .scan = scan };

	scan->failed |= !list_ranges(&roots);
	for (size_t i = 0; i < FP_COUNT(sources) && scan->unreached && !scan->failed; i++) {
		sources[i](&roots);
		fp_mark_drain(scan);
	}
	scan->failed |= roots.outdated && scan->unreached;
	FP_VECTOR_FREE(&roots.mappings);
	FP_VECTOR_FREE(&roots.ours);
	FP_VECTOR_FREE(&roots.holes);
	FP_VECTOR_FREE(&roots.registers);
}

struct search {
	uintptr_t address;
	enum fp_holder holder;
};

static void search_thread(uintptr_t thread, int tid, void *context)
{
	struct search *search = context;

	(void)tid;
	if (fp_range_has(fp_nptl_storage(thread), search->address))
		search->holder = FP_HOLDER_TLS;
	else if (fp_range_has(fp_nptl_stack_block(thread), search->address))
		search->holder = FP_HOLDER_STACK;
}

enum fp_holder fp_roots_holder(const struct fp_scan_state *scan, uintptr_t address)
{
	struct search search = { address, FP_HOLDER_MAPPING };

	if (fp_elf_extent(address).end)
		return FP_HOLDER_GLOBAL;
	if (fp_range_has(scan->main_stack, address))
		return FP_HOLDER_STACK;
	fp_nptl_each_thread(search_thread, &search);
	return search.holder;
}
