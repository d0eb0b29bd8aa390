#include "report/model/fingerprint.h"

#include "lib/base/base.h"

#include <inttypes.h>
#include <string.h>

static uint64_t mix_name(uint64_t hash, const char *name)
{
	if (!name)
		name = "";

	/* Clang calls a lambda's type "(lambda at /src/x.cc:12:3)". */
	const char *end = strstr(name, " at ");

	for (; *name && name != end; name++)
		hash = fp_hash_mix(hash, (unsigned char)*name);
	return fp_hash_mix(hash, 0);
}

uint64_t fp_anchor(const char *path, const char *function, uint64_t position)
{
	uint64_t hash = mix_name(1, path ? basename(path) : NULL);

	return fp_hash_mix(mix_name(hash, function), position) | 1;
}

static uint64_t hash_kind(const struct fp_report_finding *finding)
{
	uint64_t hash = mix_name(1, fp_kind_names[finding->kind]);

	hash = fp_hash_mix(hash, finding->access);
	hash = fp_hash_mix(hash, finding->leak.leak_class);
	hash = fp_hash_mix(hash, finding->leak.growth);
	return fp_hash_mix(hash, finding->advisory);
}

/* The user's frames count, and the library functions that they called. The entry point and the
 * runtime's frames do not: compilers turn one libc call into another. Nor do the libraries that
 * called the user's code: an interpreter reaches one bug by many paths. */
static uint64_t mix_user_stack(uint64_t hash, const struct fp_report_stack *stack)
{
	bool past_user = false;

	for (size_t i = 0; i < stack->depth; i++) {
		const struct fp_report_frame *frame = &stack->frames[i];

		if (frame->anchor && (frame->user || !past_user))
			hash = fp_hash_mix(hash, frame->anchor);
		past_user |= frame->user;
	}
	return hash;
}

/* System modules are not rebuilt, so offsets serve, with or without their debug files. */
static uint64_t mix_system_stack(uint64_t hash, const struct fp_report_stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++) {
		const struct fp_report_frame *frame = &stack->frames[i];

		if (frame->module && !frame->inlined)
			hash = fp_hash_mix(hash, fp_anchor(frame->module, NULL, frame->offset));
	}
	return hash;
}

const char *fp_fingerprint(struct fp_report *report, const struct fp_report_finding *finding)
{
	uint64_t hash = hash_kind(finding);

	for (size_t role = 0; role < FP_ROLE_ORIGIN; role++) {
		const struct fp_report_stack *stack = finding->stacks[role];

		hash = fp_hash_mix(hash, role);
		if (fp_stack_user_frame(stack))
			hash = mix_user_stack(hash, stack);
		else if (stack)
			hash = mix_system_stack(hash, stack);
	}
	return fp_report_printf(report, "%016" PRIx64, hash);
}
