/* namespace.h - code that dlmopen() loads into a namespace of its own goes unchecked.
 *
 * It gets another copy of libc, and none of this library. Our dlmopen() never sees the result, so
 * the attempt is recorded first, and withdrawn later if it made no namespace.
 */
#ifndef FP_PROCESS_NAMESPACE_H
#define FP_PROCESS_NAMESPACE_H

void fp_namespace_opening(const char *file);
/* Call before dlclose(), and as the process ends. */
void fp_namespace_settle(void);

#endif
