/* gating.h - which findings fail a run. The library and the command ask the same rule. */
#ifndef FP_OPTIONS_GATING_H
#define FP_OPTIONS_GATING_H

#include "lib/options/options.h"

/* What the rule needs to know of a finding. */
struct fp_gating_facts {
	enum fp_kind kind;
	bool advisory;
	enum fp_leak_class leak_class; /* this and the rest are of a leak */
	bool holds_blocks;	       /* others are indirectly lost through it */
	bool growth;
	bool system; /* of system code only */
};

/* Is it a leak of one of these classes, as 1 << enum fp_leak_class? */
static inline bool fp_gating_selects(const struct fp_options *options,
				     struct fp_gating_facts finding, unsigned classes)
{
	unsigned own = 1U << finding.leak_class;

	/* Indirectly lost blocks are reported with the block that holds them. */
	if (finding.leak_class == FP_LEAK_DEFINITE && finding.holds_blocks)
		own |= 1U << FP_LEAK_INDIRECT;
	return own & classes && (!finding.system || options->system_leaks);
}

/* Would a report list it? */
static inline bool fp_gating_lists(const struct fp_options *options, struct fp_gating_facts finding)
{
	return finding.kind != FP_KIND_LEAK || finding.advisory || finding.growth ||
	       fp_gating_selects(options, finding, options->leaks | options->show_leaks);
}

/* Does it fail the run, unless a suppression or the baseline has it? */
static inline bool fp_gating_gates(const struct fp_options *options, struct fp_gating_facts finding)
{
	if (finding.advisory || finding.growth || finding.kind == FP_KIND_BAD_ARGUMENT)
		return false;
	return finding.kind != FP_KIND_LEAK || fp_gating_selects(options, finding, options->leaks);
}

#endif
