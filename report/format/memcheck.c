/* memcheck.c - findings in the terms of Valgrind's Memcheck, whose wording other tools parse. */
#include "report/format/memcheck.h"

#include "report/format/describe.h"

#include <inttypes.h>

struct fp_memcheck_list fp_memcheck_list(const struct fp_report *report)
{
	struct fp_memcheck_list list = { g_ptr_array_new(), g_ptr_array_new() };

	for (guint i = 0; i < report->findings->len; i++) {
		struct fp_report_finding *finding = report->findings->pdata[i];

		if (!finding->baselined)
			g_ptr_array_add(finding->kind == FP_KIND_LEAK ? list.leaks : list.errors,
					finding);
	}
	return list;
}

void fp_memcheck_list_clear(struct fp_memcheck_list *list)
{
	g_clear_pointer(&list->errors, g_ptr_array_unref);
	g_clear_pointer(&list->leaks, g_ptr_array_unref);
}

const struct fp_report_process *fp_memcheck_process(const struct fp_report *report)
{
	static const char *const no_words[] = { NULL };
	static const struct fp_report_process blank = { .argv = no_words };

	return report->processes->len > 0 ? report->processes->pdata[0] : &blank;
}

struct wording {
	const char *kind, *what;
	bool sized;
};

/* Memcheck gives the size of the address, and not that of the unset bytes that went into it. */
static struct wording word_unset(const struct fp_report_finding *finding)
{
	if (finding->use == FP_USE_BRANCH || finding->use == FP_USE_CALL)
		return (struct wording){
			"UninitCondition",
			"Conditional jump or move depends on uninitialised value(s)", false
		};
	/* Release 0.1.0 recorded no use, and only its findings about output were advisory. */
	if (finding->use == FP_USE_OUTPUT || (!finding->use && finding->advisory))
		return (struct wording){ "SyscallParam",
					 "Syscall param buffer points to uninitialised byte(s)",
					 false };
	return (struct wording){ "UninitValue", "Use of uninitialised value of size 8", false };
}

static struct wording word_error(const struct fp_report_finding *finding)
{
	switch (finding->kind) {
	case FP_KIND_DOUBLE_FREE:
	case FP_KIND_INVALID_FREE:
		return (struct wording){ "InvalidFree",
					 "Invalid free() / delete / delete[] / realloc()", false };
	case FP_KIND_MISMATCHED_FREE:
	case FP_KIND_SIZE_MISMATCH:
		return (struct wording){ "MismatchedFree", "Mismatched free() / delete / delete []",
					 false };
	case FP_KIND_OVERLAP:
		return (struct wording){ "Overlap", "Source and destination overlap", false };
	case FP_KIND_BAD_ARGUMENT:
		return (struct wording){ "FishyValue", "Argument has a fishy value", false };
	case FP_KIND_UNINITIALIZED:
		return word_unset(finding);
	default:
		if (finding->access == FP_ACCESS_READ)
			return (struct wording){ "InvalidRead", "Invalid read", true };
		if (finding->kind == FP_KIND_CRASH && finding->access == FP_ACCESS_NONE)
			return (struct wording){ "InvalidJump", "Process terminating on a fault",
						 false };
		return (struct wording){ "InvalidWrite", "Invalid write", true };
	}
}

const char *fp_memcheck_kind(const struct fp_report_finding *finding)
{
	static const char *const leaks[FP_LEAK_COUNT] = { "Leak_DefinitelyLost",
							  "Leak_IndirectlyLost",
							  "Leak_PossiblyLost",
							  "Leak_StillReachable" };

	if (finding->kind == FP_KIND_LEAK)
		return leaks[finding->leak.leak_class];
	return word_error(finding).kind;
}

void fp_memcheck_append_number(GString *out, uint64_t number)
{
	enum { GROUP = 3 };
	size_t start = out->len;

	g_string_append_printf(out, "%" PRIu64, number);
	for (size_t end = out->len; end > start + GROUP; end -= GROUP)
		g_string_insert_c(out, (gssize)(end - GROUP), ',');
}

void fp_memcheck_append_error(GString *out, const struct fp_report_finding *finding)
{
	struct wording wording = word_error(finding);

	g_string_append(out, wording.what);
	/* A fault does not tell the size of the access. */
	if (wording.sized)
		g_string_append_printf(out, " of size %" PRIu64 "%s", MAX(finding->access_size, 1),
				       finding->access_size ? "" : " or more");
}

void fp_memcheck_append_leak(GString *out, const struct fp_memcheck_list *list, guint index)
{
	const struct fp_report_finding *finding = list->leaks->pdata[index];
	const struct fp_report_leak *leak = &finding->leak;

	fp_memcheck_append_number(out, leak->bytes);
	if (leak->held_bytes > 0) {
		g_string_append(out, " (");
		fp_memcheck_append_number(out, leak->bytes - leak->held_bytes);
		g_string_append(out, " direct, ");
		fp_memcheck_append_number(out, leak->held_bytes);
		g_string_append(out, " indirect)");
	}
	g_string_append(out, " bytes in ");
	fp_memcheck_append_number(out, leak->blocks - leak->held_blocks);
	g_string_append_printf(out, " blocks are %s in loss record ",
			       fp_leak_fates[leak->leak_class]);
	fp_memcheck_append_number(out, index + 1);
	g_string_append(out, " of ");
	fp_memcheck_append_number(out, list->leaks->len);
}

static void append_address(GString *out, int64_t offset, uint64_t size)
{
	uint64_t distance = (uint64_t)offset;
	const char *side = "inside";

	if (offset < 0) {
		distance = -distance;
		side = "before";
	} else if (distance >= size) {
		distance -= size;
		side = "after";
	}
	g_string_append(out, "Address is ");
	fp_memcheck_append_number(out, distance);
	g_string_append_printf(out, " bytes %s a block of size ", side);
	fp_memcheck_append_number(out, size);
}

void fp_memcheck_append_heading(GString *out, const struct fp_report_finding *finding,
				enum fp_stack_role role)
{
	const char *event = role == FP_ROLE_FREE ? "free'd" : "alloc'd";
	enum fp_stack_role latest = finding->stacks[FP_ROLE_FREE] ? FP_ROLE_FREE : FP_ROLE_ALLOC;

	if (role != FP_ROLE_FREE && role != FP_ROLE_ALLOC) {
		g_string_append(out, fp_stack_heading(finding, role));
	} else if (finding->use && finding->use != FP_USE_OUTPUT) {
		g_string_append(out, "Uninitialised value was created by a heap allocation");
	} else if (role == latest && finding->block.present) {
		/* Memcheck gives the address of an instruction's access, but a call's first bad
		 * byte. */
		uint64_t before = finding->detected == FP_DETECTED_ACCESS ? finding->in_bounds : 0;

		append_address(out, (int64_t)((uint64_t)finding->block.offset - before),
			       finding->block.size);
		g_string_append_printf(out, " %s", event);
	} else {
		g_string_append_printf(out, "Block was %s at", event);
	}
}

enum fp_stack_role fp_memcheck_first_role(const struct fp_report_finding *finding)
{
	return finding->kind == FP_KIND_LEAK ? FP_ROLE_ALLOC : FP_ROLE_ERROR;
}
