/* translate.h - run the program's functions from copies that have checks added.
 *
 * A module is armed as it is loaded: each function's first bytes become a jump to a stub. When one
 * is first entered it is copied, and its calls alone stay where they were: the copy jumps back to
 * each, and the bytes after it jump to the copy again. So every return address is the native one.
 *
 * The stages, each in its own file: arm.c finds the functions; graph.c decodes one; liveness.c and
 * plan.c analyse it; emit.c writes the copy; install.c patches the original; addresses.c maps the
 * copy's addresses back. function.c takes a function through them, and native.c takes
 * patches out again.
 */
#ifndef FP_TRANSLATE_H
#define FP_TRANSLATE_H

#include "lib/arch/x86_64/code/callout.h"
#include "lib/arch/x86_64/code/check.h"
#include "lib/elf/elf.h"
#include "lib/finding/kind.h"

#include <signal.h>

enum fp_checkpoint_kind {
	FP_CHECKPOINT_ACCESS, /* check's filter has failed; lanes may say which bytes count */
	FP_CHECKPOINT_LANES,  /* has no filter; check has the operand and the role */
	FP_CHECKPOINT_VALUE,  /* the instruction is about to compare what looks like the fill */
	FP_CHECKPOINT_CLIENT_REQUEST, /* a client request of Valgrind's */
	FP_CHECKPOINT_SYSTEM_CALL,    /* that the program makes without libc */
	/* The translator's own. */
	FP_CHECKPOINT_FRAME,
	FP_CHECKPOINT_EXIT,
	FP_CHECKPOINT_LOOKUP
};

/* A place in a copy from which it may call the library. */
struct fp_checkpoint {
	uint8_t kind;
	bool careful; /* it is in a careful copy */
	uint16_t calls;
	uint32_t offset; /* of the instruction that it comes before */
	uintptr_t function;
	union {
		struct {
			struct fp_lanes lanes;
			struct fp_check *check;
			uintptr_t in_careful_copy; /* the same place there, once it is known */
		};
		struct {
			uint8_t gpr, width; /* FP_GPR_NONE for memory */
			struct fp_operand memory;
		} value;
		struct {
			uint32_t size;
			uint8_t *hook;
		} frame;
		struct {
			uintptr_t target;
			uint8_t *hook;
		} exit;
		const struct fp_instruction *jump;
	};
};

struct fp_translator {
	/* Context: that of a callout's handler. */
	void (*reached)(struct fp_checkpoint *point, struct fp_callout_frame *frame);
	/* Comparisons look out for this, unless it is 0. */
	uint32_t suspect_value;
	/* Called if the program's code has it as a constant. */
	void (*suspect_is_constant)(void);
};

/* Call once. False if this process cannot run translated code. */
bool fp_translate_start(const struct fp_translator *translator);

/* Arms an object, none of whose code is running, once the shadow is there. The caller is the only
 * one to arm or forget. */
enum fp_obstacle fp_translate_arm(const struct fp_elf *object, bool relocated);
/* Has the object that holds address been seen to have code without unwind tables? */
bool fp_translate_lacks_tables(uintptr_t address);
/* Is any function of an armed object known to run unchecked? */
bool fp_translate_has_native_code(void);
/* Lets go of the object that started at this address, if it was armed. */
void fp_translate_forget(uintptr_t start);

#define FP_ALL_CODE ((struct fp_range){ 0, UINTPTR_MAX })
/* The functions that overlap range get their own bytes back, and run unchecked from now on. */
void fp_translate_keep_native(struct fp_range range, enum fp_obstacle cause);
/* mprotect() for the program, through apply. While it may write to pages of code, their functions
 * have their own bytes; afterwards, those that it has not changed are checked again. */
int fp_translate_protect(struct fp_range pages, int protection,
			 int (*apply)(struct fp_range pages, int protection, void *data),
			 void *data);
/* Gives all functions their own bytes for a while. */
void fp_translate_pause(enum fp_obstacle cause);
/* Ends that for those that are unchanged. No other thread may be running in one, and each that was
 * interrupted in one needs fp_translate_resume(). */
void fp_translate_unpause(enum fp_obstacle cause);
/* Is this the code of an armed module? It is writable, but holds no pointer to a block. */
bool fp_translate_is_code(uintptr_t address);

/* The following are for callouts. */

/* Runs work on a stack of ours, with signals held back; it may call libc. Preserves errno. */
void fp_translate_deeply(void (*work)(void *argument), void *argument);
/* One check may stand for several accesses, some of them later ones. That will not do once an
 * access is bad, so this sends the thread on to a careful copy, in which each has its own; it stays
 * there until its next call or return. False if it is in one already, or there is no room for one.
 */
bool fp_translate_take_care(struct fp_checkpoint *point, struct fp_callout_frame *frame);
/* From such work: rewrites an access checkpoint's refinement. */
void fp_translate_refine(struct fp_checkpoint *point);
/* From such work: the program's own bytes at address. False outside the armed modules. */
bool fp_translate_read(uintptr_t address, uint8_t bytes[static FP_LONGEST_INSTRUCTION + 1]);

/* The following are for signal handlers, and safe in any process. */

/* True if the signal interrupted a callout, and will come again when that has ended. */
bool fp_translate_postpone(siginfo_t *info, ucontext_t *context);
/* If the signal interrupted a copy, makes the context what it would have been natively, and returns
 * true. The thread can go on only after fp_translate_resume(). */
bool fp_translate_to_original(ucontext_t *context);
/* If the context's instruction has a copy, makes the thread go on there. */
void fp_translate_resume(ucontext_t *context);
/* The same, but past the instruction's checks. */
void fp_translate_resume_checked(ucontext_t *context);
/* For setcontext(). Changes only a context that a handler has saved, at no entry of its function.
 */
void fp_translate_resume_saved(ucontext_t *context);
/* For SIGSEGV and SIGBUS. True if the fault was one of our making, and the thread can go on. */
bool fp_translate_recover(const siginfo_t *info, ucontext_t *context);

#endif
