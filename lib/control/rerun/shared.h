/* shared.h - the memory that the CLI shares with the processes of one rerun.
 *
 * The CLI writes the configuration before it starts the program, passes the path as --rerun-state,
 * and reads the results afterwards. Stacks are named by fp_stack_hash(). All zero changes nothing.
 */
#ifndef FP_CONTROL_RERUN_SHARED_H
#define FP_CONTROL_RERUN_SHARED_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define FP_RERUN_STACKS (1U << 18)

struct fp_rerun_config {
	/* With --exact, the least alignment for the user's own stacks, and for the others. */
	uint8_t user_align, system_align;
	/* Some blocks are singled out: those of the stack subject, up to its blocks-th. */
	uint64_t subject, blocks;
	bool fail; /* the last of them is not allocated */
	/* other_fill goes into bytes [from, to) of those, and all through the blocks of the stacks
	 * with a hash in [lowest, subject). */
	uint8_t other_fill;
	uint64_t lowest, from, to;
	bool accuse; /* those bytes of the last of them are an uninitialized finding */
};

struct fp_rerun_stack {
	uint64_t hash;
	_Atomic uint64_t blocks; /* 0 if the entry lost a race, and is unused */
	uint64_t largest;
	bool user;
};

struct fp_rerun_shared {
	struct fp_rerun_config config;
	struct {
		uint64_t device, inode;
	} captured[2]; /* the files that take standard output and error */
	uint64_t failed_request;
	_Atomic uint64_t written;     /* a digest of what went elsewhere, in any order */
	_Atomic uint32_t stack_count; /* may pass FP_RERUN_STACKS; the excess is not listed */
	struct fp_rerun_stack stacks[FP_RERUN_STACKS];
	_Atomic uint32_t by_hash[2 * FP_RERUN_STACKS]; /* indexes plus one */
};

#endif
