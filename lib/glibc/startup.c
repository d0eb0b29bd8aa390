#include "lib/glibc/startup.h"

#include <stdint.h>
#include <sys/auxv.h>
#include <unistd.h>

/* The loader points it at what the kernel pushed: argc, the arguments, the environment. */
extern uintptr_t *initial_stack __asm__("__libc_stack_end");

char *const *fp_startup_arguments(void)
{
	return (char *const *)(initial_stack + 1);
}

const char *fp_variable_value(const char *entry, const char *name)
{
	for (; *name; name++, entry++)
		if (*entry != *name)
			return NULL;
	return *entry == '=' ? entry + 1 : NULL;
}

const char *fp_startup_variable(const char *name)
{
	char *const *entry = environ ? environ : fp_startup_arguments() + *initial_stack + 1;
	const char *value = NULL;

	for (; *entry && !value; entry++)
		value = fp_variable_value(*entry, name);
	return getauxval(AT_SECURE) ? NULL : value;
}
