#include "report/records/standing.h"

#include "lib/options/select.h"

enum standing {
	CHECKED,
	HARMLESS, /* it died, but a scan showed that it had lost nothing */
	DOUBTFUL  /* it may have taken leaks with it */
};

struct program {
	struct fp_program_names names;
	enum standing standing;
};

void fp_standings_init(struct fp_standings *standings, struct fp_report *report,
		       const struct fp_options *options)
{
	*standings = (struct fp_standings){ report, options,
					    g_array_new(false, false, sizeof(struct program)) };
}

void fp_standings_clear(struct fp_standings *standings)
{
	g_array_unref(standings->programs);
}

static enum standing standing_of(const struct fp_report_process *process)
{
	if (!fp_process_died(process))
		return CHECKED;
	return process->leak_scan == FP_SCAN_COMPLETE && !process->leak_blocks[FP_LEAK_DEFINITE]
		       ? HARMLESS
		       : DOUBTFUL;
}

static void note(struct fp_report *report, const char *subject, const char *remark)
{
	fp_report_note(report, fp_report_printf(report, "%s%s", subject, remark));
}

/* For a process of the user's that has run its last program. */
static const char *explain_end(const struct fp_standings *standings,
			       const struct fp_image_records *image)
{
	struct fp_report *report = standings->report;
	const struct fp_report_process *process = &image->process;
	const char *program = fp_process_program(process);

	if (fp_process_died(process)) {
		if (!process->launched) /* the judge tells of that one */
			note(report, fp_process_death(report, process),
			     ", so its leaks were not judged");
	} else if (process->leak_scan != FP_SCAN_NONE) {
		if (!process->ended)
			note(report, program, " outlived --wait, and was scanned as it stood");
	} else if (image->flags & FP_START_GO) {
		note(report, program, " had no leak scan, since Go ends a process without libc");
	} else if (!process->ended) {
		note(report, program, " had no leak scan: it was killed, or ended without libc");
	} else if (!image->halted && standings->options->leaks) {
		return fp_report_printf(report, "%s%s without a leak scan",
					process->signal ? fp_process_death(report, process)
							: program,
					process->signal ? "" : " ended");
	}
	return NULL;
}

const char *fp_standings_add(struct fp_standings *standings, const struct fp_image_records *image)
{
	const struct fp_report_process *process = &image->process;
	struct program program = { { process->executable, image->invoked }, standing_of(process) };
	bool answers = fp_start_is_users(image->flags) && !image->replaced && process->executable;

	if (answers && !process->ended && process->leak_scan == FP_SCAN_NONE &&
	    !(image->flags & FP_START_GO))
		program.standing = DOUBTFUL;
	/* A fork that only goes on to exec is no run of its parent's program. */
	if (image->replaced && image->flags & FP_START_FORKED)
		program.standing = HARMLESS;
	g_array_append_val(standings->programs, program);
	return answers ? explain_end(standings, image) : NULL;
}

const char *fp_standings_require(const struct fp_standings *standings, const char *glob)
{
	const GPtrArray *processes = standings->report->processes;
	bool seen[DOUBTFUL + 1] = { false };

	for (guint i = 0; i < standings->programs->len; i++) {
		const struct program *program =
			&g_array_index(standings->programs, struct program, i);

		seen[program->standing] |= fp_select_matches(glob, program->names);
	}
	/* Those of JSON reports are known only there. */
	for (guint i = 0; i < processes->len; i++) {
		const struct fp_report_process *process = processes->pdata[i];

		seen[standing_of(process)] |= fp_select_matches(
			glob, (struct fp_program_names){ fp_process_program(process), NULL });
	}
	if (seen[DOUBTFUL])
		return fp_report_printf(
			standings->report,
			"a process that matches --require=%s died, and may have leaked", glob);
	return seen[CHECKED]
		       ? NULL
		       : fp_report_printf(standings->report,
					  "no program that matches --require=%s was checked", glob);
}
