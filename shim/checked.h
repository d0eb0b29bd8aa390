/* checked.h - how a checked libc call is written down.
 *
 * Each macro takes a function's result type, its name and its parenthesised parameters. The
 * statements that it is given see those parameters and `call`, a struct fp_call.
 */
#ifndef FP_SHIM_CHECKED_H
#define FP_SHIM_CHECKED_H

#include "lib/arch/x86_64/variadic.h"
#include "lib/detect/call/quick.h"
#include "lib/detect/call/string.h"
#include "shim/libc.h"
#include "shim/shim.h"

#include <stdarg.h>

/* Starts the definition of an entry point. The first line holds its type to that in glibc's
 * headers. In C it has another name, so that their macros and attributes do not apply to it. */
#define FP_ENTRY(type, name, parameters)                          \
	type(name) parameters;                                    \
	FP_EXPORT type fp_entry_##name parameters __asm__(#name); \
	type fp_entry_##name parameters

/* An entry point with these statements as its body. */
#define FP_CHECKED(type, name, parameters, ...) \
	FP_ENTRY(type, name, parameters)        \
	{                                       \
		FP_CALL(#name);                 \
		__VA_ARGS__;                    \
	}

/* One that runs these checks, which may exchange arguments, and then the displaced function. */
#define FP_FORWARDED(type, name, parameters, arguments, ...) \
	FP_CHECKED(type, name, parameters, __VA_ARGS__; return FP_REAL(name) arguments)

/* FP_CHECKED for a call that may wait. A leak scan may meet its frame, where pointers that earlier
 * calls left in the unused repairs would hide lost blocks. */
#define FP_WAITING(type, name, parameters, ...)                                           \
	FP_CHECKED(type, name, parameters, memset(call.repairs, 0, sizeof(call.repairs)); \
		   __VA_ARGS__)

/* Defines slow_NAME, for an entry point to end with. The compiler makes that a jump, so the entry
 * point needs no frame. */
#define FP_SLOW_PATH(type, name, parameters, ...)      \
	static FP_NOINLINE type slow_##name parameters \
	{                                              \
		FP_CALL(#name);                        \
		__VA_ARGS__;                           \
	}

/* An entry point that jumps straight to glibc's routine if fine, and else has these statements. */
#define FP_HOT(type, name, parameters, arguments, fine, ...) \
	type(name) parameters;                               \
	FP_SLOW_PATH(type, name, parameters, __VA_ARGS__)    \
	FP_ENTRY(type, name, parameters)                     \
	{                                                    \
		if (FP_LIKELY(fine))                         \
			return FP_LIBC(name) arguments;      \
		return slow_##name arguments;                \
	}

/* The same for a function and its fortified form, which adds the parameter `limit`. */
#define FP_HOT_PAIR(type, name, parameters, arguments, fine, result)                       \
	FP_HOT(type, name, parameters, arguments, fine, const size_t limit = FP_UNBOUNDED; \
	       return result)                                                              \
	FP_HOT(type, __##name##_chk, (FP_LIST parameters, size_t limit),                   \
	       (FP_LIST arguments, limit), fine, return result)

/* An entry point that jumps to the displaced function, after these checks unless fine. They may
 * return in its place. None of our frame is left while that function runs, or waits. */
#define FP_CHECKED_UNLESS(type, name, parameters, arguments, fine, ...)        \
	type(name) parameters;                                                 \
	static __typeof__(name) *next_##name;                                  \
	static FP_NOINLINE type slow_##name parameters                         \
	{                                                                      \
		{                                                              \
			FP_CALL(#name);                                        \
			if (!(fine))                                           \
				__VA_ARGS__;                                   \
		}                                                              \
		if (!next_##name)                                              \
			next_##name = (__typeof__(name) *)fp_shim_next(#name); \
		return next_##name arguments;                                  \
	}                                                                      \
	FP_ENTRY(type, name, parameters)                                       \
	{                                                                      \
		if (FP_LIKELY(next_##name && (fine)))                          \
			return next_##name arguments;                          \
		return slow_##name arguments;                                  \
	}

/* Without the parentheses that group a list into one macro argument. */
#define FP_LIST(...) __VA_ARGS__

/* FP_CHECKED for a function whose work is then done by another. If one of the program's libraries
 * has its own, such as a mock of syslog(), every call goes to that instead. */
#define FP_UNLESS_OVERRIDDEN(type, name, parameters, ...)                         \
	type(name) parameters;                                                    \
	static type checked_##name parameters                                     \
	{                                                                         \
		FP_CALL(#name);                                                   \
		__VA_ARGS__;                                                      \
	}                                                                         \
	__attribute__((used)) static struct fp_onward route_##name(void)          \
	{                                                                         \
		static void *target;                                              \
		if (FP_UNLIKELY(!target))                                         \
			target = fp_shim_override(#name, (void *)checked_##name); \
		return (struct fp_onward){ .function = target };                  \
	}                                                                         \
	FP_FORWARD_VARIADIC(name, route_##name);

/* A function and its va_list form, whose parameters end with format. Both have the statements as
 * their body, which see `arguments`, and return result. */
#define FP_VARIADIC_AS(type, result, name, list_name, parameters, ...)                    \
	FP_UNLESS_OVERRIDDEN(type, list_name, (FP_LIST parameters, va_list arguments),    \
			     __VA_ARGS__;                                                 \
			     return result)                                               \
	FP_UNLESS_OVERRIDDEN(type, name, (FP_LIST parameters, ...), va_list arguments;    \
			     va_start(arguments, format); __VA_ARGS__; va_end(arguments); \
			     return result)
/* The statements leave an int, `result`. */
#define FP_VARIADIC(...) FP_VARIADIC_AS(int, result, __VA_ARGS__)

#endif
