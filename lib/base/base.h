/* base.h - compiler attributes and small arithmetic used throughout lib/ and shim/. */
#ifndef FP_BASE_H
#define FP_BASE_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FP_LIKELY(x) __builtin_expect(!!(x), 1)
#define FP_UNLIKELY(x) __builtin_expect(!!(x), 0)
#define FP_INLINE static inline __attribute__((always_inline))
#define FP_NOINLINE __attribute__((noinline))
#define FP_COLD __attribute__((cold, noinline))
#define FP_PRINTF(string, first) __attribute__((format(printf, string, first)))
#define FP_EXPORT __attribute__((visibility("default")))
/* On extern variables: reach them directly, not through the GOT. */
#define FP_HIDDEN __attribute__((visibility("hidden")))

#define FP_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define FP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FP_MAX(a, b) ((a) > (b) ? (a) : (b))
#define FP_KIB ((size_t)1 << 10)
#define FP_MIB ((size_t)1 << 20)

/* A word with this value in each byte. */
#define FP_REPEAT(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* For reading and writing memory of any type, at any address. */
typedef uint64_t fp_unaligned_64 __attribute__((aligned(1), may_alias));
typedef uint32_t fp_unaligned_32 __attribute__((aligned(1), may_alias));

/* For our own bugs, in builds with -DFP_DEBUG. The program's bugs always get a finding. */
#ifdef FP_DEBUG
#define FP_ASSERT(x) ((x) ? (void)0 : __builtin_trap())
#else
#define FP_ASSERT(x) ((void)sizeof(x))
#endif

/* align is a power of two. */
static inline uintptr_t fp_align_down(uintptr_t value, size_t align)
{
	return value & ~(uintptr_t)(align - 1);
}

static inline uintptr_t fp_align_up(uintptr_t value, size_t align)
{
	return fp_align_down(value + align - 1, align);
}

/* Rounded down. value is not 0. */
static inline unsigned fp_log2(uint64_t value)
{
	return 63 - (unsigned)__builtin_clzll(value);
}

/* Stops the compiler from merging or moving accesses. Between threads, use the orders of arch/. */
#define FP_COMPILER_BARRIER() __asm__ volatile("" ::: "memory")

#define FP_HASH_MULTIPLIER 0x9e3779b97f4a7c15U

/* Folds value into hash. The same in every run, so results may be stored. */
static inline uint64_t fp_hash_mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * FP_HASH_MULTIPLIER;
	return hash ^ (hash >> 29);
}

static inline uint64_t fp_hash_string(uint64_t hash, const char *string)
{
	while (*string)
		hash = fp_hash_mix(hash, (unsigned char)*string++);
	return hash;
}

#endif
