#include "report/format/describe.h"

#include "report/format/frames.h"
#include "report/text/safe.h"
#include "report/text/words.h"

#include <inttypes.h>

/* The rerun line is always whole. */
#define MAX_COMMAND_SHOWN 400

void fp_append_title(GString *out, const struct fp_report_finding *finding)
{
	g_string_append_printf(out, "%s: ", fp_kind_names[finding->kind]);
	fp_append_safe(out,
		       finding->message ? finding->message : fp_kind_descriptions[finding->kind]);
}

static const char *error_heading(const struct fp_report_finding *finding)
{
	if (finding->kind == FP_KIND_LEAK)
		return "listed at";
	if (finding->kind == FP_KIND_CRASH)
		return "crashed at";
	if (finding->kind == FP_KIND_DOUBLE_FREE)
		return "freed again at";
	if (finding->use)
		return finding->use == FP_USE_OUTPUT ? "written out at" : "used at";
	if (fp_finding_is_late(finding))
		return "the write itself was not seen; the damage was only noticed at";
	if (finding->detected == FP_DETECTED_FREE)
		return "released at";
	if (finding->access == FP_ACCESS_NONE)
		return "at";
	return finding->access == FP_ACCESS_READ ? "read at" : "written at";
}

const char *fp_stack_heading(const struct fp_report_finding *finding, enum fp_stack_role role)
{
	switch (role) {
	case FP_ROLE_ERROR:
		return error_heading(finding);
	case FP_ROLE_FREE:
		return "freed at";
	case FP_ROLE_ALLOC:
		return "allocated at";
	default:
		return "the last block that pointed to it was freed at";
	}
}

static void append_role(GString *out, const struct fp_report_finding *finding,
			enum fp_stack_role role, bool color)
{
	const struct fp_report_stack *earlier = NULL;

	if (!finding->stacks[role])
		return;
	for (size_t other = fp_finding_is_late(finding); other < role; other++)
		earlier = finding->stacks[other] ? finding->stacks[other] : earlier;
	g_string_append_printf(out, "  %s:\n", fp_stack_heading(finding, role));
	fp_append_stack(out, finding->stacks[role], fp_finding_user_frame(finding, role), earlier,
			color);
}

void fp_append_history(GString *out, const struct fp_report_finding *finding)
{
	append_role(out, finding, FP_ROLE_FREE, false);
	append_role(out, finding, FP_ROLE_ALLOC, false);
}

/* One line, with no highlight and no source, since that place is not to blame. */
static void append_discovery(GString *out, const struct fp_report_finding *finding)
{
	const struct fp_report_stack *stack = finding->stacks[FP_ROLE_ERROR];
	const struct fp_report_frame *frame = fp_stack_user_frame(stack);

	if (finding->access != FP_ACCESS_WRITE)
		return;
	g_string_append(out, "  the write itself was not seen; the damage was noticed later");
	if (frame) {
		g_string_append(out, ", in ");
		fp_append_frame(out, frame);
	}
	g_string_append_c(out, '\n');
}

static void append_block(GString *out, const struct fp_report_finding *finding)
{
	if (!finding->block.present)
		return;
	g_string_append(out, finding->leak.blocks > 1 ? "  first block: " : "  block: ");
	fp_append_count(out, finding->block.size, "byte");
	if (finding->block.request)
		g_string_append_printf(out, ", request %" PRIu64, finding->block.request);
	if (finding->access != FP_ACCESS_NONE)
		g_string_append_printf(out, ", first %s byte at offset %" PRId64,
				       finding->kind == FP_KIND_UNINITIALIZED ? "unset" : "bad",
				       finding->block.offset);
	if (finding->block.data) {
		g_string_append(out, "\n  data: ");
		fp_append_safe(out, finding->block.data);
	}
	g_string_append_c(out, '\n');
}

static void append_quoted(GString *out, const char *before, const char *name)
{
	if (!name)
		return;
	g_string_append_printf(out, "%s`", before);
	fp_append_safe(out, name);
	g_string_append_c(out, '`');
}

static void append_link(GString *out, const struct fp_report_link *link)
{
	static const char *const holders[FP_HOLDER_COUNT] = {
		[FP_HOLDER_GLOBAL] = "a global",
		[FP_HOLDER_STACK] = "a thread's stack",
		[FP_HOLDER_TLS] = "thread-local storage",
		[FP_HOLDER_REGISTER] = "a register",
		[FP_HOLDER_MAPPING] = "a mapping of the program's",
		[FP_HOLDER_RUNTIME] = "the C runtime",
	};

	if (link->holder != FP_HOLDER_BLOCK) {
		append_quoted(out, "global ", link->name);
		g_string_append(out, link->name ? "" : holders[link->holder]);
		return;
	}

	const struct fp_report_frame *caller = fp_finding_location(
		&(struct fp_report_finding){ .stacks[FP_ROLE_ALLOC] = link->alloc });

	g_string_append_printf(out, "%" PRIu64 "-byte block", link->size);
	append_quoted(out, " from ", caller ? caller->function : NULL);
}

static void append_chain(GString *out, const struct fp_report_leak *leak)
{
	for (size_t i = 0; i < leak->chain_length; i++) {
		append_link(out, &leak->chain[i]);
		g_string_append(out, " -> ");
		if (i == 0 && leak->chain_omitted) {
			fp_append_count(out, leak->chain_omitted, "more block");
			g_string_append(out, " -> ");
		}
	}
	g_string_append(out, "this block\n");
}

static void append_leak(GString *out, const struct fp_report_leak *leak)
{
	if (leak->held_blocks) {
		g_string_append(out, "  holds: ");
		fp_append_amount(out, leak->held_bytes, leak->held_blocks);
		g_string_append(out, ", indirectly lost and counted above\n");
	}
	if (leak->cycle_blocks) {
		g_string_append(out, "  cycle of ");
		fp_append_count(out, leak->cycle_blocks, "block");
		g_string_append(out, ": this block -> ");
		append_chain(out, leak);
	} else if (leak->chain_length) {
		g_string_append(out, "  held by: ");
		append_chain(out, leak);
	}
}

static const struct fp_report_process *first_process(const struct fp_report_finding *finding)
{
	return finding->processes->len ? finding->processes->pdata[0] : NULL;
}

static void append_process_command(GString *out, const struct fp_report_process *process)
{
	if (process->argv[0])
		fp_append_command(out, process->argv);
	else
		fp_append_word(out, process->executable ? process->executable : "PROGRAM");
}

static void append_processes(GString *out, const struct fp_report_finding *finding)
{
	const struct fp_report_process *process = first_process(finding);

	if (!process)
		return;
	g_string_append(out, "  command: ");

	size_t limit = out->len + MAX_COMMAND_SHOWN;

	append_process_command(out, process);
	if (out->len > limit) {
		g_string_truncate(out, (size_t)(g_utf8_prev_char(out->str + limit) - out->str));
		g_string_append(out, "...");
	}
	g_string_append_printf(out, " (pid %d", process->pid);
	if (finding->processes->len > 1) {
		g_string_append(out, ", and ");
		fp_append_count(out, finding->processes->len - 1, "other process");
	}
	g_string_append(out, ")\n");
}

/* Options may come from a stored report, so they are split and quoted afresh. */
static void append_options(GString *out, const char *options)
{
	g_auto(GStrv) words = NULL;

	if (options && g_shell_parse_argv(options, NULL, &words, NULL)) {
		fp_append_command(out, (const char *const *)words);
		g_string_append_c(out, ' ');
	}
}

bool fp_append_rerun(GString *out, const struct fp_report_finding *finding)
{
	const struct fp_report_process *process = first_process(finding);

	if (!process || (!finding->focus && !finding->rerun))
		return false;
	if (process->cwd && !fp_is_current_directory(process->cwd)) {
		g_string_append(out, "cd ");
		fp_append_word(out, process->cwd);
		g_string_append(out, " && ");
	}
	g_string_append(out, "fencepost ");
	append_options(out, finding->rerun);
	if (finding->focus) {
		g_string_append(out, "--focus=");
		fp_append_word(out, finding->focus);
		g_string_append_c(out, ' ');
	}
	g_string_append(out, "-- ");
	append_process_command(out, process);
	return true;
}

static void append_next_step(GString *out, const struct fp_report_finding *finding, bool color)
{
	g_autoptr(GString) line = g_string_new(NULL);

	if (fp_append_rerun(line, finding)) {
		g_string_append(out, finding->focus ? "  to catch it as it happens, run:\n    "
						    : "  to see it alone, run:\n    ");
		fp_append_style(out, FP_STYLE_BOLD, color);
		g_string_append(out, line->str);
		fp_append_style(out, FP_STYLE_PLAIN, color);
		g_string_append_c(out, '\n');
	} else if (finding->gating && finding->block.request) {
		g_string_append_printf(out,
				       "  to stop at its allocation, run under fencepost --debug "
				       "--break-at=%" PRIu64 "\n",
				       finding->block.request);
	}
}

/* The user's innermost frame that has no line, or a location in system code that has no name. */
static const struct fp_report_frame *find_unreadable(const struct fp_report_finding *finding)
{
	const struct fp_report_frame *location = fp_finding_location(finding);

	for (size_t role = 0; role < FP_ROLE_COUNT; role++) {
		const struct fp_report_stack *stack = finding->stacks[role];
		const struct fp_report_frame *last = fp_finding_user_frame(finding, role);

		for (size_t i = 0; last && stack->frames + i <= last; i++)
			if (stack->frames[i].user && stack->frames[i].lacks)
				return &stack->frames[i];
	}
	return location && location->lacks && !location->function ? location : NULL;
}

static void append_symbol_advice(GString *out, const struct fp_report_finding *finding)
{
	static const char *const remedies[FP_LACK_COUNT] = {
		[FP_LACK_DEBUG_INFO] = "build with -g",
		[FP_LACK_SYMBOLS] =
			"which is stripped, check a copy that has its debug information, "
			"or name the directory of its debug file with --debug-dir",
		[FP_LACK_DEBUG_FILE] = "name the directory of its debug file with --debug-dir",
		[FP_LACK_ZSTD] = "whose debug information is compressed with zstd, use elfutils "
				 "0.189 or later, or run objcopy --decompress-debug-sections on it",
	};
	const struct fp_report_frame *frame = find_unreadable(finding);

	if (!frame || !frame->module)
		return;
	g_string_append(out,
			frame->function ? "  for source lines in " : "  for names and lines in ");
	fp_append_path(out, frame->module);
	g_string_append_printf(out, ", %s\n",
			       frame->user ? remedies[frame->lacks]
					   : "install its debug package, or use --debug-dir");
}

static void append_baseline(GString *out, const struct fp_report_finding *finding)
{
	if (finding->known_blocks) {
		g_string_append(out, "  this leak is known, but has grown: the baseline has ");
		fp_append_count(out, finding->known_blocks, "block");
		g_string_append_c(out, '\n');
	} else if (finding->resembles) {
		g_string_append(out, "  this path is new; it resembles the known leak ");
		fp_append_safe(out, finding->resembles);
		g_string_append_c(out, '\n');
	}
}

static void append_evidence(GString *out, const struct fp_report_finding *finding, bool color)
{
	bool late = fp_finding_is_late(finding);

	fp_append_style(out, finding->gating ? FP_STYLE_BAD : FP_STYLE_WARNING, color);
	fp_append_title(out, finding);
	fp_append_style(out, FP_STYLE_PLAIN, color);
	if (finding->count > 1 && finding->kind != FP_KIND_LEAK)
		g_string_append_printf(out, " (%" PRIu64 " times)", finding->count);
	/* A crash that does not gate may still fail the run, by the program's own status. */
	if (finding->baselined)
		g_string_append(out, " (in the baseline)");
	else if (!finding->gating && finding->kind != FP_KIND_CRASH)
		g_string_append(out, " (does not fail the run)");
	g_string_append_c(out, '\n');
	append_baseline(out, finding);
	if (!late)
		append_role(out, finding, FP_ROLE_ERROR, color);
	append_block(out, finding);
	append_leak(out, &finding->leak);
	append_role(out, finding, FP_ROLE_FREE, color);
	append_role(out, finding, FP_ROLE_ALLOC, color);
	append_role(out, finding, FP_ROLE_ORIGIN, color);
	if (late)
		append_discovery(out, finding);
	append_processes(out, finding);
}

void fp_append_facts(GString *out, const struct fp_report_finding *finding)
{
	append_baseline(out, finding);
	append_leak(out, &finding->leak);
}

void fp_append_advice(GString *out, const struct fp_report_finding *finding, bool color)
{
	append_next_step(out, finding, color);
	append_symbol_advice(out, finding);
}

void fp_append_finding(GString *out, const struct fp_report_finding *finding, bool color)
{
	append_evidence(out, finding, color);
	fp_append_advice(out, finding, color);
}
