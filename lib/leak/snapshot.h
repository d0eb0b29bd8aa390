/* snapshot.h - answer `fencepost snapshot`, as lib/record/snapshot.h describes. */
#ifndef FP_LEAK_SNAPSHOT_H
#define FP_LEAK_SNAPSHOT_H

/* At start-up, and in a forked child. */
void fp_snapshot_start(void);

#endif
