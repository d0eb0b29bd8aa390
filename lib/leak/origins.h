/* origins.h - for --leak-origins: where the last block that pointed to each block was freed. */
#ifndef FP_LEAK_ORIGINS_H
#define FP_LEAK_ORIGINS_H

#include "lib/heap/block.h"

/* Starts watching frees. Call it once. */
void fp_origins_start(void);

/* 0 if no freed block pointed to it. Takes no lock. */
fp_stack_id fp_origin_of(const struct fp_block_record *record);

#endif
