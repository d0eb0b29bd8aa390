/* main.c - the fencepost command: read the command line, and hand over. */
#include "lib/options/table.h"
#include "lib/record/answer.h"
#include "report/run/pipeline.h"
#include "report/run/run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_COLUMN = 28, GO_ON = -1 };

enum command { COMMAND_RUN, COMMAND_REPORT, COMMAND_SNAPSHOT };

struct command_line {
	struct fp_options options;
	enum command command;
	GPtrArray *operands;
};

static const char usage[] =
	"Usage: fencepost [OPTION]... [--] PROGRAM [ARG]...\n"
	"  or:  fencepost report [OPTION]... PATH...\n"
	"  or:  fencepost snapshot [OPTION]... PID\n"
	"Run PROGRAM and its descendants, and report their heap errors and leaks;\n"
	"merge and judge record directories and JSON reports; or check a running process.\n";

static const char epilogue[] =
	"\n"
	"  -h, --help                print this help\n"
	"  -V, --version             print the version\n"
	"\n"
	"An option without a value also takes =no, as in --unset=no.\n"
	"FENCEPOST_OPTIONS takes the same options; the command line wins.\n"
	"Exit status: 23 if a finding gates, 125 if the run could not be checked, 126 or\n"
	"127 if PROGRAM cannot be run or found, otherwise PROGRAM's own. See fencepost(1).\n";

static void print_option(const struct fp_option *option)
{
	if (option->heading)
		printf("\n%s:\n", option->heading);

	int width = printf("  --%s%s%s", option->name, option->value ? "=" : "",
			   option->value ? option->value : "");
	if (width >= HELP_COLUMN - 1) {
		putchar('\n');
		width = 0;
	}
	printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

static int finish_output(void)
{
	if (fflush(stdout) == 0 && !ferror(stdout))
		return EXIT_SUCCESS;
	fp_print_error("cannot write to standard output: %s", g_strerror(errno));
	return FP_EXIT_UNCHECKED;
}

static int print_version(void)
{
	puts(PACKAGE_STRING);
	return finish_output();
}

static int print_help(void)
{
	fputs(usage, stdout);
	for (size_t i = 0; i < fp_option_count; i++)
		if (fp_option_table[i].help)
			print_option(&fp_option_table[i]);
	fputs(epilogue, stdout);
	return finish_output();
}

static int refuse(const char *message)
{
	fp_print_error("%s", message);
	fputs("Try 'fencepost --help'.\n", stderr);
	return FP_EXIT_UNCHECKED;
}

static bool is(const char *word, const char *name)
{
	return g_strcmp0(word, name) == 0;
}

/* The command line's files for a format replace those of FENCEPOST_OPTIONS; other lists add up. */
static void drop_earlier_outputs(struct fp_options *options, const struct fp_options *earlier)
{
	for (size_t i = 0; i < fp_option_count; i++) {
		if (!fp_option_table[i].report)
			continue;

		struct fp_list *paths = fp_option_list(options, &fp_option_table[i]);
		size_t dropped = fp_option_list(earlier, &fp_option_table[i])->count;

		if (paths->count > dropped)
			*paths = (struct fp_list){ paths->items + dropped, paths->count - dropped };
	}
}

/* Options end at the program's name, but may follow the operands of a subcommand. */
static int parse(struct command_line *line, char **words)
{
	struct fp_option_error error;

	for (size_t used = 1; *words && !is(*words, "--"); words += used, used = 1) {
		if (is(*words, "--help") || is(*words, "-h"))
			return print_help();
		if (is(*words, "--version") || is(*words, "-V"))
			return print_version();
		if (**words == '-')
			used = fp_options_apply(&line->options, (const char **)words, &error);
		else if (line->command != COMMAND_RUN)
			g_ptr_array_add(line->operands, *words);
		else if (is(*words, "report"))
			line->command = COMMAND_REPORT;
		else if (is(*words, "snapshot"))
			line->command = COMMAND_SNAPSHOT;
		else
			break;
		if (!used)
			return refuse(error.text);
	}
	for (words += is(*words, "--"); *words; words++)
		g_ptr_array_add(line->operands, *words);
	g_ptr_array_add(line->operands, NULL);
	return GO_ON;
}

static int perform(const struct command_line *line)
{
	char *const *operands = (char *const *)line->operands->pdata;

	if (line->command == COMMAND_SNAPSHOT)
		return *operands && !operands[1] ? fp_run_snapshot(&line->options, *operands)
						 : refuse("a snapshot needs one process id");
	if (line->command == COMMAND_REPORT)
		return *operands ? fp_run_report(&line->options, operands)
				 : refuse("no record directory or JSON report to read");
	return *operands ? fp_run(&line->options, operands, fp_write_text)
			 : refuse("no program to run");
}

int main(int argc, char **argv)
{
	g_autoptr(GPtrArray) operands = g_ptr_array_new();
	struct fp_options from_environment;

	if (argc < 1 || !fp_run_options(&from_environment))
		return FP_EXIT_UNCHECKED;
	if (is(argv[1], FP_COMMAND_PRINT) || is(argv[1], FP_COMMAND_JUDGE))
		return fp_run_for_process(&from_environment, is(argv[1], FP_COMMAND_PRINT));
	if (is(argv[1], FP_COMMAND_STACKS))
		return fp_run_for_stacks(&from_environment);

	struct command_line line = { from_environment, COMMAND_RUN, operands };
	int status = parse(&line, argv + 1);
	if (status != GO_ON)
		return status;
	drop_earlier_outputs(&line.options, &from_environment);
	return perform(&line);
}
