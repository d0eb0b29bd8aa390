/* request.h - Valgrind's client requests, which the translator finds in the program's code. */
#ifndef FP_INTEROP_REQUEST_H
#define FP_INTEROP_REQUEST_H

#include "lib/arch/x86_64/caller.h"

#include <ucontext.h>

struct fp_client_request {
	uintptr_t code;
	const uintptr_t *arguments; /* five */
	uintptr_t result;	    /* at first, what the request yields without Valgrind */
	struct fp_caller caller;    /* as if the request were a call */
	uintptr_t roots; /* from here up, the stack holds the program's registers and frames */
};

/* For fp_access_on_client_request(). */
void fp_client_request_answer(ucontext_t *context);

/* The two families with state of their own. Each returns whether the request is one of its. */
bool fp_client_request_serve_pools(struct fp_client_request *request);
bool fp_client_request_serve_memory(struct fp_client_request *request);

#endif
