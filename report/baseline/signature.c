#include "report/baseline/signature.h"

struct fp_signature *fp_signature_new(struct fp_report_finding *finding)
{
	struct fp_signature *signature = g_new0(struct fp_signature, 1);
	const struct fp_report_leak *leak = &finding->leak;
	uint64_t own_blocks = leak->blocks - leak->held_blocks;
	bool skip_error = finding->kind == FP_KIND_LEAK || fp_finding_is_late(finding);

	signature->finding = finding;
	signature->size =
		own_blocks ? (leak->bytes - leak->held_bytes) / own_blocks : finding->block.size;
	for (size_t role = skip_error; role < FP_SIGNED_ROLES; role++)
		signature->paths[role] = fp_path_new(finding->stacks[role]);
	return signature;
}

void fp_signature_free(struct fp_signature *signature)
{
	for (size_t role = 0; signature && role < FP_SIGNED_ROLES; role++)
		g_clear_pointer(&signature->paths[role], g_array_unref);
	g_free(signature);
}

bool fp_signature_has_text(const struct fp_signature *signature)
{
	for (size_t role = 0; role < FP_SIGNED_ROLES; role++)
		for (guint i = 0; signature->paths[role] && i < signature->paths[role]->len; i++)
			if (!g_array_index(signature->paths[role], struct fp_step, i).text)
				return false;
	return true;
}

/* One that was listed for information does not excuse one that gates. */
static bool kinds_agree(const struct fp_report_finding *known,
			const struct fp_report_finding *found)
{
	return known->kind == found->kind && known->leak.leak_class == found->leak.leak_class &&
	       known->leak.growth == found->leak.growth && (!known->advisory || found->advisory);
}

/* Compares the roles from first on that both have. */
static unsigned compare_paths(const struct fp_signature *known, const struct fp_signature *found,
			      enum fp_stack_role first)
{
	unsigned likeness = 0;
	bool compared = false;

	for (size_t role = first; role < FP_SIGNED_ROLES; role++) {
		const GArray *a = known->paths[role], *b = found->paths[role];

		if (a && b)
			likeness |= fp_paths_compare(a, b);
		compared |= a && b && a->len && b->len;
	}
	/* Names alone do not tell two lines of a function apart, but their sizes mostly do. */
	if (likeness & FP_LIKE_BY_NAME && known->size && known->size != found->size)
		return FP_UNLIKE;
	return compared && likeness < FP_UNLIKE ? likeness : FP_UNLIKE;
}

unsigned fp_signatures_compare(const struct fp_signature *known, const struct fp_signature *found)
{
	if (!kinds_agree(known->finding, found->finding) ||
	    !known->paths[FP_ROLE_ERROR] != !found->paths[FP_ROLE_ERROR])
		return FP_UNLIKE;

	enum fp_access old = known->finding->access, new = found->finding->access;
	unsigned likeness = compare_paths(known, found, FP_ROLE_ERROR);

	/* Without the text, a read and a write of one function would pass for the same line. */
	return likeness & FP_LIKE_BY_NAME && old && new &&old != new ? FP_UNLIKE : likeness;
}

/* The pointer was read and then followed, mostly within one call of one function. */
static bool in_same_call(const GArray *a, const GArray *b)
{
	if (!a || !b || !a->len || a->len != b->len)
		return false;
	for (guint i = 0; i < a->len; i++) {
		const struct fp_step *left = &g_array_index(a, struct fp_step, i);
		const struct fp_step *right = &g_array_index(b, struct fp_step, i);

		if (i == 0 ? left->name != right->name : !fp_steps_agree(left, right))
			return false;
	}
	return true;
}

static bool followed_fill(const struct fp_report_finding *finding)
{
	return finding->access == FP_ACCESS_NONE &&
	       (finding->kind == FP_KIND_UNINITIALIZED || fp_finding_is_bad_access(finding));
}

bool fp_signature_is_trace(const struct fp_signature *known, const struct fp_signature *found)
{
	const struct fp_report_finding *old = known->finding, *new = found->finding;
	bool same_call = in_same_call(known->paths[FP_ROLE_ERROR], found->paths[FP_ROLE_ERROR]);

	/* Without a block, the kind was a guess. */
	if (fp_finding_is_bad_access(old) && old->access && !known->paths[FP_ROLE_ALLOC])
		return fp_finding_is_far(new) && new->access == old->access &&
		       (fp_finding_is_late(old) || same_call);
	if (!kinds_agree(old, new))
		return false;
	if (followed_fill(old))
		return new->access == FP_ACCESS_READ &&
		       (same_call || compare_paths(known, found, FP_ROLE_FREE) != FP_UNLIKE);
	if (!fp_finding_is_late(old) && !fp_finding_is_late(new))
		return false;
	return fp_finding_can_be_late(old) && fp_finding_can_be_late(new) &&
	       compare_paths(known, found, FP_ROLE_FREE) != FP_UNLIKE;
}
