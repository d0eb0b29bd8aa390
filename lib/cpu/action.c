#include "lib/cpu/action.h"

#include <sys/syscall.h>
#include <unistd.h>

#define HAS_RESTORER 0x04000000UL

/* Unwinders and debuggers know a signal frame by these very instructions. They look up the byte
 * before a return address, so that byte must belong to no other function. */
void fp_action_return(void) FP_HIDDEN;
__asm__(".pushsection .text\n"
	"nop\n"
	".globl fp_action_return\n"
	".hidden fp_action_return\n"
	"fp_action_return:\n"
	"movq $15, %rax\n"
	"syscall\n"
	".popsection");
static_assert(SYS_rt_sigreturn == 15, "as in fp_action_return");

static void exchange(int number, const struct fp_action *action, struct fp_action *old)
{
	syscall(SYS_rt_sigaction, number, action, old, sizeof(action->mask));
}

void fp_action_borrow(int number, fp_handler *handler, uint64_t mask, struct fp_action *displaced)
{
	struct fp_action old = { 0 };

	/* Read first: once installed, the handler may run in another thread and need it. */
	exchange(number, NULL, &old);
	if (old.handler == handler)
		return;
	*displaced = old;
	exchange(number,
		 &(struct fp_action){ handler, SA_SIGINFO | SA_RESTART | SA_ONSTACK | HAS_RESTORER,
				      old.restorer ? old.restorer : fp_action_return, mask },
		 NULL);
}

void fp_action_restore(int number, const struct fp_action *displaced)
{
	exchange(number, displaced, NULL);
}

void fp_action_forward(const struct fp_action *displaced, int number, siginfo_t *info,
		       void *context)
{
	if ((uintptr_t)displaced->handler > (uintptr_t)SIG_IGN)
		displaced->handler(number, info, context);
}
