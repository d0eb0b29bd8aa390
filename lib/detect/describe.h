/* describe.h - put addresses and bad accesses into words. */
#ifndef FP_DETECT_DESCRIBE_H
#define FP_DETECT_DESCRIBE_H

#include "lib/heap/block.h"
#include "lib/record/record.h"

#define FP_MESSAGE_SIZE 200

/* Fills in the finding's block and its allocation and free stacks. */
void fp_describe_block(struct fp_finding *finding, const struct fp_block *block);

/* The block that pointer was most likely derived from. */
bool fp_block_near(uintptr_t pointer, struct fp_block *block);
/* As fp_describe_block() for that block, if there is one. */
void fp_describe_pointer(struct fp_finding *finding, const void *pointer);

/* Says in words what address is: "at offset 8 of a 24-byte block", "on the stack". */
void fp_describe_address(uintptr_t address, char *text, size_t size);

/* Given the finding's access and address, which is out of block's bounds or lifetime, fills in
 * the same and its kind and message. block is NULL for heap memory that belongs to none. */
void fp_describe_access(struct fp_finding *finding, const struct fp_block *block,
			char message[static FP_MESSAGE_SIZE]);

/* Given the finding's use, error stack, whether it is uncertain, and the address and number of the
 * unset bytes, fills in the rest. It gates only if it is certain, and a decision of the user's own
 * code. block is NULL if it is not known where the bytes came from. */
void fp_describe_unset(struct fp_finding *finding, const struct fp_block *block,
		       char message[static FP_MESSAGE_SIZE]);

/* Is a finding about a pointer made of fill just a follow-on error of this thread's last bad read?
 * Only within the call that made that read and with no allocation since, for the read may be
 * suppressed, and must not take another bug with it. */
bool fp_describe_is_follow_on(const struct fp_finding *finding);

/* If pointer was read from one of the fills, sets the finding's kind and message, which begins
 * with what the program did with it. */
bool fp_describe_fill_pointer(struct fp_finding *finding, uintptr_t pointer, const char *use,
			      char message[static FP_MESSAGE_SIZE]);

#endif
