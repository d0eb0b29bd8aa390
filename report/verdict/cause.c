#include "report/verdict/cause.h"

#include "lib/base/base.h"
#include "report/model/fold.h"

/* Up to this many lines or origins may well be as many bugs. */
#define MANY 3

/* Disjoint sets of findings, by index. The root of a set is its first finding. */
struct sets {
	const GPtrArray *findings;
	guint *parents;
	uint64_t *origins; /* the key of the line that allocated each one's block, or 0 */
};

/* 0 leaves a finding alone. */
typedef uint64_t key_function(const struct fp_report_finding *finding, uint64_t origin);

static guint root_of(const struct sets *sets, guint index)
{
	while (sets->parents[index] != index)
		index = sets->parents[index] = sets->parents[sets->parents[index]];
	return index;
}

static void unite(struct sets *sets, guint left, guint right)
{
	guint a = root_of(sets, left), b = root_of(sets, right);

	sets->parents[MAX(a, b)] = MIN(a, b);
}

/* A stack of system code alone has no line to blame, so it stands for itself. */
static uint64_t line_of(const struct fp_report_finding *finding, enum fp_stack_role role)
{
	const struct fp_report_frame *frame = fp_finding_user_frame(finding, role);

	return frame ? fp_line_key(frame) : (uintptr_t)finding->stacks[role];
}

static uint64_t guilty_line(const struct fp_report_finding *finding)
{
	if (finding->kind == FP_KIND_LEAK || fp_finding_is_late(finding))
		return 0;
	return line_of(finding, FP_ROLE_ERROR);
}

static uint64_t key_of(const struct fp_report_finding *finding, uint64_t first, uint64_t second)
{
	const uint64_t parts[] = { finding->kind,
				   finding->gating,
				   finding->baselined,
				   finding->leak.leak_class,
				   finding->leak.growth,
				   finding->known_blocks != 0,
				   first,
				   second };
	uint64_t key = 1;

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		key = fp_hash_mix(key, parts[i]);
	return first || second ? key : 0;
}

/* What is to blame for a reachable block is whatever holds it. */
static uint64_t holders_of(const struct fp_report_leak *leak)
{
	if (leak->leak_class != FP_LEAK_REACHABLE || !leak->chain_length)
		return 0;

	const struct fp_report_link *root = leak->chain, *last = root + leak->chain_length - 1;

	return fp_hash_mix(fp_hash_mix(root->holder + 1, (uintptr_t)root->name),
			   fp_line_key(fp_stack_user_frame(last->alloc)));
}

static uint64_t by_line_and_origin(const struct fp_report_finding *finding, uint64_t origin)
{
	uint64_t line =
		finding->kind == FP_KIND_LEAK ? holders_of(&finding->leak) : guilty_line(finding);

	return key_of(finding, line, origin);
}

static uint64_t by_line(const struct fp_report_finding *finding, uint64_t origin G_GNUC_UNUSED)
{
	return key_of(finding, guilty_line(finding), 0);
}

/* "The same way" is after the same free, or at the same place in or beside the block. */
static uint64_t by_origin(const struct fp_report_finding *finding, uint64_t origin)
{
	uint64_t place = (uint64_t)finding->block.offset;

	if (finding->stacks[FP_ROLE_FREE])
		place = line_of(finding, FP_ROLE_FREE);
	else if (finding->kind == FP_KIND_OVERFLOW)
		place -= finding->block.size;
	return origin && finding->kind != FP_KIND_LEAK ? key_of(finding, origin, place) : 0;
}

/* Once an error has shown a line inside a wrapper to be at fault, that line is the origin for the
 * later errors of the kind too: each caller of a faulty xstrdup goes on to read past its copy. */
static void find_origins(struct sets *sets)
{
	g_autoptr(GHashTable) at_fault = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < sets->findings->len; i++) {
		const struct fp_report_finding *finding = sets->findings->pdata[i];
		const struct fp_report_stack *stack = finding->stacks[FP_ROLE_ALLOC];
		const struct fp_report_frame *origin =
			fp_finding_user_frame(finding, FP_ROLE_ALLOC);

		sets->origins[i] = line_of(finding, FP_ROLE_ALLOC);
		if (origin && origin->wrapper)
			g_hash_table_add(at_fault,
					 GSIZE_TO_POINTER(sets->origins[i] + finding->kind));
		for (size_t j = 0; origin && stack->frames + j < origin; j++) {
			uint64_t line = fp_line_key(&stack->frames[j]);

			if (g_hash_table_contains(at_fault, GSIZE_TO_POINTER(line + finding->kind)))
				sets->origins[i] = line;
		}
	}
}

/* Unites the sets whose findings share a key, wherever more than least sets do. */
static void unite_by(struct sets *sets, key_function *key_for, guint least)
{
	g_autoptr(GHashTable) groups = /* key to a set of roots */
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
	GHashTableIter each_group, each_root;
	gpointer roots, first, other;

	for (guint i = 0; i < sets->findings->len; i++) {
		gpointer key =
			GSIZE_TO_POINTER(key_for(sets->findings->pdata[i], sets->origins[i]));

		if (!key)
			continue;
		if (!g_hash_table_contains(groups, key))
			g_hash_table_insert(groups, key, g_hash_table_new(NULL, NULL));
		g_hash_table_add(g_hash_table_lookup(groups, key),
				 GUINT_TO_POINTER(root_of(sets, i)));
	}
	g_hash_table_iter_init(&each_group, groups);
	while (g_hash_table_iter_next(&each_group, NULL, &roots)) {
		g_hash_table_iter_init(&each_root, roots);
		if (g_hash_table_size(roots) <= least ||
		    !g_hash_table_iter_next(&each_root, &first, NULL))
			continue;
		while (g_hash_table_iter_next(&each_root, &other, NULL))
			unite(sets, GPOINTER_TO_UINT(first), GPOINTER_TO_UINT(other));
	}
}

/* Errors are in the order in which they happened, so a write comes before the reads of it. */
static void unite_read_backs(struct sets *sets)
{
	g_autoptr(GHashTable) writes = g_hash_table_new(NULL, NULL); /* key to index */

	for (guint i = 0; i < sets->findings->len; i++) {
		const struct fp_report_finding *finding = sets->findings->pdata[i];
		gpointer key = GSIZE_TO_POINTER(by_origin(finding, sets->origins[i])), write;

		if (!key ||
		    (finding->kind != FP_KIND_OVERFLOW && finding->kind != FP_KIND_UNDERFLOW))
			continue;
		if (finding->access == FP_ACCESS_WRITE)
			g_hash_table_insert(writes, key, GUINT_TO_POINTER(i));
		else if (g_hash_table_lookup_extended(writes, key, NULL, &write))
			unite(sets, GPOINTER_TO_UINT(write), i);
	}
}

static struct fp_report_cause *add_cause(struct fp_report *report,
					 const struct fp_report_finding *first)
{
	struct fp_report_cause *cause = g_new(struct fp_report_cause, 1);

	*cause = (struct fp_report_cause){ *first, g_ptr_array_new() };
	cause->total.processes = g_ptr_array_new();
	g_ptr_array_add(report->causes, cause);
	return cause;
}

void fp_find_causes(struct fp_report *report)
{
	guint count = report->findings->len;
	g_autofree guint *parents = g_new(guint, count);
	struct fp_report_cause **causes = g_new0(struct fp_report_cause *, count);
	g_autofree uint64_t *origins = g_new(uint64_t, count);
	struct sets sets = { report->findings, parents, origins };

	for (guint i = 0; i < count; i++)
		parents[i] = i;
	find_origins(&sets);
	unite_by(&sets, by_line_and_origin, 1);
	unite_read_backs(&sets);
	unite_by(&sets, by_origin, MANY);
	unite_by(&sets, by_line, MANY);
	for (guint i = 0; i < count; i++) {
		struct fp_report_finding *finding = report->findings->pdata[i];
		struct fp_report_cause **cause = &causes[root_of(&sets, i)];

		if (*cause)
			fp_fold(report, &(*cause)->total, finding);
		else
			*cause = add_cause(report, finding);
		g_ptr_array_add((*cause)->findings, finding);
		g_ptr_array_extend((*cause)->total.processes, finding->processes, NULL, NULL);
	}
	g_free(causes);
	for (guint i = 0; i < report->causes->len; i++)
		fp_fold_processes(
			((struct fp_report_cause *)report->causes->pdata[i])->total.processes);
}
