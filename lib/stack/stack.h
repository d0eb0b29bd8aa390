/* stack.h - exact call stacks, interned as small ids.
 *
 * Context: inside malloc and signal handlers, on any stack, before any constructor has run.
 * Nothing here calls malloc, changes errno or takes the loader's lock.
 */
#ifndef FP_STACK_H
#define FP_STACK_H

#include "lib/arch/x86_64/caller.h"
#include "lib/arch/x86_64/registers.h"

#include <ucontext.h>

/* Ids count up from 1 in order of first capture. 0 is "no stack". */
typedef uint32_t fp_stack_id;
#define FP_STACK_ID_BITS 22

/* A loaded object, as it was then. Ids count up from 1 and are never reused for another file or
 * address; 0 is code outside any object. */
typedef uint32_t fp_module_id;

struct fp_module {
	const char *path; /* absolute */
	uintptr_t bias;	  /* dlpi_addr */
	uint8_t build_id[32];
	size_t build_id_size;
	uint64_t file_size, file_mtime_ns; /* identify a file that has no build id */
	bool system; /* in a system directory without debug information, or under --system-prefix */
	bool named;  /* by --user, --only or --require, which overrides that */
	bool loader; /* ld.so itself */
	bool runtime; /* ld.so, libc or the C++ runtime */
};

struct fp_frame {
	uintptr_t pc; /* to look up: a return address less one, or an interrupted instruction */
	fp_module_id module;
};

/* The stack above an entry point, at most --frames deep, with none of our own frames. */
fp_stack_id fp_stack_capture(const struct fp_caller *caller);
/* The stack of interrupted code, starting at its instruction. It has no entry. */
fp_stack_id fp_stack_capture_context(const ucontext_t *context);

/* The stack that such code will have a little later: its own without the innermost frames_left
 * frames, under count others. Those are given by their pcs, as in struct fp_frame. */
fp_stack_id fp_stack_capture_ahead(const ucontext_t *context, size_t frames_left,
				   const uintptr_t *pcs, size_t count);

/* Has handler called whenever ld.so allocates or frees. */
void fp_stack_on_loader_call(void (*handler)(void));

/* A frame's registers; those that cannot be recovered are 0. */
struct fp_unwound {
	uintptr_t pc; /* a return address, or an interrupted instruction */
	uintptr_t sp;
	uintptr_t saved[FP_SAVED_COUNT];
};

/* Calls visit for each frame, innermost first and ours included, until it returns false or the
 * stack ends. It starts from context, which may be a stopped thread's, or with NULL from here. It
 * takes a microsecond a frame, and works under fp_stack_lock(). */
void fp_stack_unwind(const ucontext_t *context,
		     bool (*visit)(const struct fp_unwound *frame, void *data), void *data);

/* The following take any id that a capture returned, 0 included, and take no lock. */
const char *fp_stack_entry(fp_stack_id id); /* or NULL */
/* Innermost first. Returns how many were stored. */
size_t fp_stack_frames(fp_stack_id id, struct fp_frame *frames, size_t capacity);
/* Equal for the same stack in another run of the same files, wherever they are loaded. */
uint64_t fp_stack_hash(fp_stack_id id);
/* The same over the allocation site: the entry and the top few frames. */
#define FP_SITE_FRAMES 4
uint64_t fp_stack_site(fp_stack_id id);
/* Is any frame in a module that is not a system module? */
bool fp_stack_is_user(fp_stack_id id);
/* The module of the innermost frame: who called the entry point. */
fp_module_id fp_stack_caller(fp_stack_id id);
/* Does id pass through the function of outer's innermost frame, with the same callers? */
bool fp_stack_is_within(fp_stack_id id, fp_stack_id outer);
/* One more than the largest id so far. */
fp_stack_id fp_stack_limit(void);

/* NULL for 0. The result lives for ever. */
const struct fp_module *fp_module_get(fp_module_id id);
/* The object whose code or data holds address now. For an object that has not been seen before it
 * takes the stack lock; under fp_stack_lock() the answer is then 0. */
fp_module_id fp_module_at(uintptr_t address);
/* The same for an object that ld.so may still be loading. */
struct fp_elf;
fp_module_id fp_module_of(const struct fp_elf *object);

/* Has handler called once, with no lock held, after a capture has met the user's code. */
void fp_stack_on_user_code(void (*handler)(void));

/* Call as a thread ends, to recycle its memo. The thread may still capture afterwards. */
void fp_stack_thread_exit(void);
/* Bracket fork and the stopping of threads. */
void fp_stack_lock(void);
void fp_stack_unlock(void);

#endif
