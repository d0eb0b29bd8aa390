#include "lib/arch/x86_64/kernel_action.h"

#include <sys/syscall.h>
#include <unistd.h>

#define HAS_RESTORER 0x04000000UL

/* Unwinders and debuggers know a signal frame by these very instructions. They look up the byte
 * before a return address, so that byte must belong to no other function. */
void fp_kernel_action_return(void) FP_HIDDEN;
__asm__(".pushsection .text\n"
	"nop\n"
	".globl fp_kernel_action_return\n"
	".hidden fp_kernel_action_return\n"
	"fp_kernel_action_return:\n"
	"movq $15, %rax\n"
	"syscall\n"
	".popsection");
static_assert(SYS_rt_sigreturn == 15, "as in fp_kernel_action_return");

static void exchange(int number, const struct fp_kernel_action *action,
		     struct fp_kernel_action *old)
{
	syscall(SYS_rt_sigaction, number, action, old, sizeof(action->mask));
}

void fp_kernel_action_install(int number, fp_handler *handler, uint64_t mask,
			      struct fp_kernel_action *displaced)
{
	struct fp_kernel_action old = { 0 };

	/* Read first: once installed, the handler may run in another thread and need it. */
	exchange(number, NULL, &old);
	if (old.handler == handler)
		return;
	*displaced = old;
	exchange(number,
		 &(struct fp_kernel_action){
			 .handler = handler,
			 .flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | HAS_RESTORER,
			 .restorer = old.restorer ? old.restorer : fp_kernel_action_return,
			 .mask = mask },
		 NULL);
}

void fp_kernel_action_wrap(int number, fp_handler *handler, struct fp_kernel_action *displaced)
{
	exchange(number, NULL, displaced);

	struct fp_kernel_action wrapper = *displaced;
	wrapper.handler = handler;
	if (displaced->flags & SA_SIGINFO)
		exchange(number, &wrapper, NULL);
}

void fp_kernel_action_restore(int number, const struct fp_kernel_action *displaced)
{
	exchange(number, displaced, NULL);
}

void fp_kernel_action_ignore(int number)
{
	exchange(number, &(struct fp_kernel_action){ .disposition = SIG_IGN }, NULL);
}

void fp_kernel_action_forward(const struct fp_kernel_action *displaced, int number, siginfo_t *info,
			      void *context)
{
	if (displaced->disposition != SIG_DFL && displaced->disposition != SIG_IGN)
		displaced->handler(number, info, context);
}
