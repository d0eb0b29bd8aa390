/* startup.h - what the process was started with. Works before libc's constructors. */
#ifndef FP_GLIBC_STARTUP_H
#define FP_GLIBC_STARTUP_H

/* Ends with NULL. */
char *const *fp_startup_arguments(void);

/* As secure_getenv(). */
const char *fp_startup_variable(const char *name);

/* The value in entry, which is NAME=VALUE, if it is name's; otherwise NULL. */
const char *fp_variable_value(const char *entry, const char *name);

#endif
