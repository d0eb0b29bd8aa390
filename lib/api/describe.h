/* describe.h - tell a person what an address is. */
#ifndef FP_API_DESCRIBE_H
#define FP_API_DESCRIBE_H

/* Writes to standard error. Returns 1 if address belongs to a heap block or starts a pool object,
 * live or freed. A debugger may call it wherever a thread has stopped. */
int fp_describe(const void *address);

#endif
