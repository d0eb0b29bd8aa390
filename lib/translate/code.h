/* code.h - what the translator keeps for each armed module.
 *
 * It all lies in one sparse area within reach of the module's code:
 *
 *   | struct fp_code, functions, data ... | pieces | jump table | stubs, copies ... | cold code ...
 * |
 *
 * Nothing is given back until the module is unloaded, since a thread may be running in any copy.
 * Locking: changes need fp_translator_lock(). Signal handlers read without it.
 */
#ifndef FP_TRANSLATE_CODE_H
#define FP_TRANSLATE_CODE_H

#include "lib/arch/x86_64/code/move.h"
#include "lib/arch/x86_64/code/patch.h"
#include "lib/elf/frames.h"
#include "lib/record/coverage.h"
#include "lib/translate/translate.h"

enum fp_function_state {
	FP_FUNCTION_IGNORED, /* jumps to other modules, or has no sound entry in the tables */
	FP_FUNCTION_UNARMED, /* too short for a jump, or the cold part of another */
	FP_FUNCTION_ARMED,
	FP_FUNCTION_INSTALLING, /* seen only by the child of a fork in another thread */
	FP_FUNCTION_MOVED,
	FP_FUNCTION_IN_PLACE, /* has nothing to check */
	FP_FUNCTION_NATIVE
};

/* The index of the unwind tables has a row for each. Data is named by its offset in the area. */
struct fp_function {
	uint8_t state;
	bool was_armed : 1;
	bool spared : 1;      /* a jump at its start would cover a second entry, or a relocation */
	bool is_compiled : 1; /* certainly not assembly; found out together with lost */
	bool has_own_red_zone : 1; /* it is dead on entry, since the function's calls overwrite it
				    */
	uint8_t first_bytes[FP_JUMP_SIZE];
	uint8_t paused;	 /* of a native one, the state that it may go back to; or 0 */
	uint32_t digest; /* of its bytes when it was paused */
	uint32_t size;
	uint32_t copy, careful_copy, callers;
	fp_registers lost; /* overwritten as it begins; 0 until that has been looked at */
};

/* Generated code that has origins. */
struct fp_piece {
	uint8_t *start, *end;
	uintptr_t function;
	const struct fp_origin *origins;
	size_t origin_count;
};

struct fp_copy {
	struct fp_piece piece;
	const uint8_t *original, *patched;
	uint32_t size; /* with the padding that follows */
	uint32_t entry_count;
	const uint32_t *entries; /* the offsets at which the original jumps to the copy */
};

struct fp_region {
	uint8_t *at, *end;
};

/* In order of address. */
struct fp_pieces {
	uint32_t *items;
	size_t count, capacity;
};

struct fp_code {
	struct fp_jump_table table;
	void *callout;
	struct fp_range text, area;
	struct fp_range segments; /* of code; text is those of their pages that have functions */
	struct fp_range image;	  /* all that was loaded */
	struct fp_frames frames;  /* its readable ranges are the segments */
	struct fp_function *functions;
	uint32_t *rows; /* for each stretch of the text, the last function that starts before it */
	uint8_t *stubs;
	struct fp_region data, hot, cold;
	struct fp_pieces hot_pieces, cold_pieces;
	struct fp_range writable[FP_FRAMES_RANGES];
	bool reprotected;	/* by ld.so, after it was armed */
	bool pausing;		/* what is made native now is only paused */
	uintptr_t untabled[64]; /* some functions without unwind tables that have been counted */
	bool *open_pages;	/* for each of the text: has the program made it writable? */
	uint64_t patchings;	/* each may have put a trap in and taken it out again */
	struct fp_coverage coverage;
};

extern FP_HIDDEN struct fp_translator fp_translator;

/* NULL if there is no room near text, of which code_size bytes are mapped. Not yet listed. */
struct fp_code *fp_code_new(const struct fp_frames *frames, struct fp_range text, size_t code_size,
			    struct fp_range image);
bool fp_code_list(struct fp_code *code);
void fp_code_free(struct fp_code *code);

/* The module whose image or area holds address, or NULL. */
struct fp_code *fp_code_at(uintptr_t address);
/* The next whose image or area overlaps range, or NULL. *cursor starts as 0. */
struct fp_code *fp_code_next(struct fp_range range, size_t *cursor);

/* Records its coverage. Needs fp_translate_deeply(), but not the lock. */
void fp_code_publish(struct fp_code *code);

/* Zeroed and aligned. The caller has made sure of room. */
void *fp_code_allocate(struct fp_code *code, size_t size);
static inline bool fp_region_has(const struct fp_region *region, size_t size)
{
	return size <= (size_t)(region->end - region->at);
}

static inline void *fp_code_data(const struct fp_code *code, uint32_t offset)
{
	return offset ? (char *)code + offset : NULL;
}

static inline uint32_t fp_code_offset(const struct fp_code *code, const void *data)
{
	return (uint32_t)((const char *)data - (const char *)code);
}

static inline uintptr_t fp_function_start(const struct fp_code *code,
					  const struct fp_function *function)
{
	return fp_frames_start(&code->frames, (size_t)(function - code->functions));
}

static inline bool fp_function_is_patched(const struct fp_function *function)
{
	return function->state == FP_FUNCTION_INSTALLING || function->state == FP_FUNCTION_MOVED;
}

static inline uint8_t *fp_function_stub(const struct fp_code *code,
					const struct fp_function *function)
{
	return code->stubs + (size_t)(function - code->functions) * FP_STUB_SIZE;
}

/* The one, not ignored, whose code or padding holds address; or NULL. */
struct fp_function *fp_function_at(const struct fp_code *code, uintptr_t address);
/* How many bytes of padding follow a function's code, which has not been patched. */
size_t fp_function_padding(const struct fp_code *code, const struct fp_function *function,
			   uintptr_t end);

/* An assembler for the free part of a region. */
struct fp_assembler fp_code_assembler(struct fp_code *code, const struct fp_region *region,
				      struct fp_origin *origins);
/* Makes what the assembler wrote a piece, at *piece, and lists that. */
void fp_code_add_piece(struct fp_code *code, const struct fp_assembler *assembler,
		       uintptr_t function, struct fp_piece *piece);

/* Where the instruction at this offset begins in the copy, before or after its checks; or 0. */
uintptr_t fp_copy_address(const struct fp_copy *copy, size_t offset, bool past_checks);

#endif
