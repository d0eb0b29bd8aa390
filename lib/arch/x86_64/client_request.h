/* client_request.h - where a client request of Valgrind's has its arguments and its result. */
#ifndef FP_ARCH_CLIENT_REQUEST_H
#define FP_ARCH_CLIENT_REQUEST_H

#include "lib/arch/x86_64/caller.h"

#include <ucontext.h>

/* The request's code, and then its arguments. */
static inline const uintptr_t *fp_client_request_words(const ucontext_t *context)
{
	return (const uintptr_t *)context->uc_mcontext.gregs[REG_RAX];
}

static inline uintptr_t *fp_client_request_result(ucontext_t *context)
{
	return (uintptr_t *)&context->uc_mcontext.gregs[REG_RDX];
}

/* As if its instruction were a call that returns to its own second byte. */
static inline struct fp_caller fp_client_request_caller(const ucontext_t *context)
{
	const greg_t *registers = context->uc_mcontext.gregs;

	return (struct fp_caller){ NULL, (uintptr_t)registers[REG_RIP] + 1,
				   (uintptr_t)registers[REG_RSP], (uintptr_t)registers[REG_RBP] };
}

#endif
