/* capture.c - the way in: each thread's memo, and noticing that objects are unloaded. */
#include "lib/stack/capture.h"

#include "lib/elf/elf.h"
#include "lib/os/lock.h"

/* A thread that hardly allocates is better off without a memo. */
enum { WALKS_BEFORE_MEMO = 16 };

_Thread_local struct fp_memo *volatile fp_own_memo;

static _Thread_local struct {
	unsigned walks;
	bool served; /* has had its memo, or is ending */
} self;

/* ld.so frees an object's link map after unmapping it and before it can load another, whether the
 * program or libc asked for that. So its calls tell us of every unloading in good time, and no
 * wrapper of dlclose is needed. They must never be answered from the memo. */
static bool is_loader(uintptr_t pc)
{
	static _Atomic uintptr_t end;

	if (FP_UNLIKELY(!end))
		end = fp_elf_extent(_r_debug.r_brk).end;
	return pc >= _r_debug.r_ldbase && pc < end;
}

static void (*_Atomic on_user_code)(void);

void fp_stack_on_user_code(void (*handler)(void))
{
	on_user_code = handler;
}

static void (*on_loader_call)(void);

void fp_stack_on_loader_call(void (*handler)(void))
{
	on_loader_call = handler;
}

static void announce_user_code(void)
{
	void (*handler)(void) = fp_lock_any_held() ? NULL : atomic_exchange(&on_user_code, NULL);

	if (handler)
		handler();
}

fp_stack_id fp_capture_slowly(const struct fp_caller *caller, struct fp_memo *memo)
{
	if (FP_UNLIKELY(!memo) && !self.served && ++self.walks > WALKS_BEFORE_MEMO) {
		self.served = true;
		memo = fp_memo_take();
		self.served = memo != NULL;
	}

	bool from_loader = is_loader(caller->pc);
	if (from_loader)
		fp_location_sweep();

	fp_stack_id id =
		memo && !from_loader ? fp_memo_search(memo, caller) : fp_walk(caller, NULL);
	if (memo)
		fp_capture_put_down(memo);
	if (from_loader && on_loader_call)
		on_loader_call();
	if (FP_UNLIKELY(fp_location_saw_user && on_user_code))
		announce_user_code();
	return id;
}

fp_stack_id fp_stack_capture(const struct fp_caller *caller)
{
	return fp_capture(caller);
}

void fp_stack_thread_exit(void)
{
	struct fp_memo *memo = fp_own_memo;

	self.served = true;
	fp_own_memo = NULL;
	if (memo)
		fp_memo_give_back(memo);
}
