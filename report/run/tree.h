/* tree.h - which processes under a bare preload belong to one run. */
#ifndef FP_RUN_TREE_H
#define FP_RUN_TREE_H

/* A name, for g_free(), that pid shares with exactly the processes that descend from the same
 * outermost preloaded ancestor. NULL without /proc. */
char *fp_tree_name(int pid);

#endif
