/* groups.h - give the accesses of one basic block that use the same registers one check. */
#ifndef FP_TRANSLATE_GROUPS_H
#define FP_TRANSLATE_GROUPS_H

#include "lib/arch/x86_64/shadow_layout.h"
#include "lib/translate/plan.h"

#define FP_OPEN_GROUPS 4
#define FP_LONGEST_ACCESS (FP_CHECK_SPAN - FP_GRANULE)

struct fp_access_plan {
	const struct fp_graph_node *node;
	struct fp_operand operand;
	size_t size;
	enum fp_role role;
};

/* The last two are for checks that are hoisted out of a loop. */
enum fp_grouping { FP_GROUPS_IN_PLACE, FP_GROUPS_ON_WAY_IN, FP_GROUPS_BEFORE_JUMP };

struct fp_groups {
	struct fp_graph *graph;
	enum fp_grouping how; /* changes only while all are closed */
	size_t opened;
	struct fp_group {
		struct fp_graph_node *first; /* NULL if it is closed */
		struct fp_operand address;
		int64_t moved; /* what has been added to the registers since first */
		int64_t low, high;
		size_t count;
		struct fp_group_member {
			const struct fp_graph_node *node;
			int64_t displacement;
			size_t size;
			enum fp_role role;
		} members[FP_CHECK_ACCESSES];
	} open[FP_OPEN_GROUPS];
};

void fp_groups_start(struct fp_groups *groups, struct fp_graph *graph);
/* The access is to be checked before node, or earlier. */
void fp_groups_add(struct fp_groups *groups, struct fp_graph_node *node,
		   struct fp_access_plan access);
/* Closes the groups whose registers the instruction changes by anything but a constant. */
void fp_groups_follow(struct fp_groups *groups, const struct fp_instruction *instruction);
/* A group that is closed becomes a planned checkpoint. */
void fp_groups_close(struct fp_groups *groups);

/* Checkpoints that belong to no group. */
struct fp_checkpoint *fp_planned_add(struct fp_graph *graph, struct fp_graph_node *node,
				     enum fp_checkpoint_kind kind);
void fp_planned_add_lanes(struct fp_graph *graph, struct fp_graph_node *node);

#endif
