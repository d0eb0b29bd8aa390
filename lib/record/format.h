/* format.h - the layout of a record file, version 1.
 *
 *   | header | record | record | ... | zeros, up to capacity |
 *
 * All the processes of a run append to one file. A record is a head and a payload, padded to 8
 * bytes. A payload is a sequence of numbers (LEB128) and strings (a number of bytes, then those
 * bytes). To stay readable by every release, add fields at the end of a payload and types at the
 * end of the list: readers skip what they do not know, and take missing fields as zero.
 */
#ifndef FP_RECORD_FORMAT_H
#define FP_RECORD_FORMAT_H

#include "lib/base/base.h"

#include <stdatomic.h>

#define FP_FILE_MAGIC 0x44524f4345525046 /* "FPRECORD" */
#define FP_FILE_VERSION 1
#define FP_FILE_SUFFIX ".fprec"
/* Holds the path of the run's file. A process without it reports by itself. */
#define FP_RUN_VARIABLE "FENCEPOST_RUN"

struct fp_file_header {
	uint64_t magic;
	uint32_t version;
	_Atomic uint32_t processes; /* the last process tag handed out */
	_Atomic uint64_t used;	    /* records reach at least this far */
	_Atomic uint64_t capacity;  /* the file is at least this long */
	_Atomic uint64_t lost;	    /* records that there was no room for */
};
static_assert(sizeof(struct fp_file_header) == 40, "the header is stored");

#define FP_EMPTY_FILE                                                                            \
	{                                                                                        \
		.magic = FP_FILE_MAGIC, .version = FP_FILE_VERSION,                              \
		.used = sizeof(struct fp_file_header), .capacity = sizeof(struct fp_file_header) \
	}

/* A stack is: entry point, depth, then module id and offset of each frame. */
enum fp_record_type {
	/* pid, ppid, time, enum fp_start_flags, executable, name it was run by, cwd, arguments */
	FP_RECORD_START = 1,
	FP_RECORD_MODULE,    /* id, path, build id, file size, mtime, system, runtime */
	FP_RECORD_FINDING,   /* see fp_put_finding() */
	FP_RECORD_SCAN,	     /* enum fp_scan, classes, bytes and blocks of each, usage */
	FP_RECORD_END,	     /* pid, time, exit status or 128 + signal, signal, halted */
	FP_RECORD_UNCHECKED, /* pid, executable, cause; without a cause it need not be checked */
	FP_RECORD_COVERAGE,  /* path of a module, system; the tally holds the counts */
	/* snapshot, enum fp_ranking, bytes, blocks, stacks, then bytes, blocks and stack of each */
	FP_RECORD_RANKING,
	FP_RECORD_TIMELINE,  /* snapshot, points, then nanoseconds and bytes of each */
	FP_RECORD_USER_CODE, /* nothing: a system program has begun to run the user's code */
	FP_RECORD_EXEC, /* pid, time, file if it was not examined: that process is about to start a
			   program */
	FP_RECORD_CHILD_END,	/* as FP_RECORD_END, from the parent that waited for it */
	FP_RECORD_NOTE,		/* a line for the summary */
	FP_RECORD_SUPPRESSIONS, /* their origin, their text */
};

enum fp_start_flags {
	FP_START_SYSTEM = 1,
	FP_START_FORKED = 2,
	FP_START_SKIPPED = 4,
	FP_START_REACHABLE_LISTED = 8,
	FP_START_USER_CODE = 16, /* a system program that has run the user's code */
	FP_START_GO = 32,	 /* Go ends a process without libc, so no scan can be expected */
};

/* Does the verdict depend on a process with these flags being checked? */
static inline bool fp_start_is_users(unsigned flags)
{
	return !(flags & FP_START_SKIPPED) &&
	       (flags & FP_START_USER_CODE || !(flags & FP_START_SYSTEM));
}

struct fp_record_head {
	/* fp_record_claim(). Setting it reserves the space, so even a record whose writer was
	 * killed has a known size and type. */
	_Atomic uint64_t claim;
	uint32_t process;	   /* tag; 0 for the CLI's own records */
	_Atomic uint32_t checksum; /* written last; 0 until then */
	/* Outside the checksum. How often a finding was repeated; for an exec or an unchecked
	 * program, 1 if it did not start after all; for coverage, see fp_coverage_pack(). */
	_Atomic uint64_t tally;
};
static_assert(sizeof(struct fp_record_head) == 24, "heads are stored");

#define FP_RECORD_ALIGN sizeof(uint64_t)
#define FP_RECORD_MAGIC 0xFE9CU

/* size includes the head and the padding. */
static inline uint64_t fp_record_claim(enum fp_record_type type, uint32_t size)
{
	return (uint64_t)FP_RECORD_MAGIC << 48 | (uint64_t)type << 32 | size;
}

static inline unsigned fp_claim_type(uint64_t claim)
{
	return (uint16_t)(claim >> 32);
}

/* 0 if this is no claim. */
static inline size_t fp_claim_size(uint64_t claim)
{
	size_t size = (uint32_t)claim;
	bool valid = claim >> 48 == FP_RECORD_MAGIC && size >= sizeof(struct fp_record_head) &&
		     size % FP_RECORD_ALIGN == 0;

	return valid ? size : 0;
}

/* Never 0. */
uint32_t fp_record_checksum(const struct fp_record_head *head);

/* Writes as much of a payload as fits. All zero only measures it. */
struct fp_encoder {
	uint8_t *bytes;
	size_t capacity, size;
};

void fp_put_number(struct fp_encoder *out, uint64_t number);
void fp_put_bytes(struct fp_encoder *out, const void *bytes, size_t size);
/* With its terminator, so that readers can use it in place. NULL has no bytes. */
void fp_put_string(struct fp_encoder *out, const char *text);

/* Reads a payload. Past its end everything is 0 or NULL. */
struct fp_decoder {
	const uint8_t *next, *end;
};

struct fp_decoder fp_record_payload(const struct fp_record_head *head);
uint64_t fp_get_number(struct fp_decoder *in);
/* The number of items that follow, at most one for each byte that is left. */
size_t fp_get_count(struct fp_decoder *in);
const uint8_t *fp_get_bytes(struct fp_decoder *in, size_t *size);
const char *fp_get_string(struct fp_decoder *in);

#endif
