/* environment.c - tell runtimes that ask the environment not to pool their objects. */
#include "lib/interop/runtimes/runtimes.h"
#include "shim/shim.h"

#include <stdlib.h>

FP_EXPORT char *getenv(const char *name)
{
	char *value = FP_REAL(getenv)(name);

	return value ? value : (char *)fp_runtimes_variable(name);
}

FP_EXPORT char *secure_getenv(const char *name)
{
	char *value = FP_REAL(secure_getenv)(name);

	return value ? value : (char *)fp_runtimes_variable(name);
}
