/* main.c - fencepost-valgrind: a run of fencepost, for tools that expect Valgrind's command line.
 */
#include "report/run/pipeline.h"
#include "report/run/run.h"
#include "report/text/file.h"
#include "report/valgrind/translate.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RC_FILE ".valgrindrc"
#define OPTIONS_VARIABLE "VALGRIND_OPTS"
/* The release whose options we take. Tools choose options by it, and parse nothing more. */
#define VERSION_LINE "valgrind-3.27.0\n"

static const char usage[] =
	"Usage: fencepost-valgrind [OPTION]... PROGRAM [ARG]...\n"
	"Run PROGRAM under " PACKAGE_STRING
	", with the options and the wording of Valgrind's Memcheck.\n"
	"\n"
	"  -q, --quiet                    print findings only\n"
	"  --log-file=FILE                write the report to FILE, not standard error\n"
	"  --xml=yes --xml-file=FILE      also write it as XML\n"
	"  --error-exitcode=N             the status after a finding (default 23; 0: PROGRAM's)\n"
	"  --leak-check=no|summary|full   whether leaks are findings (default full)\n"
	"  --errors-for-leak-kinds=KINDS  the leaks that fail the run (default definite,indirect)\n"
	"  --show-leak-kinds=KINDS        the leaks that are listed as well\n"
	"  --num-callers=N                frames kept of each stack\n"
	"  --suppressions=FILE            read suppressions\n"
	"  --gen-suppressions=all         print a suppression for each finding\n"
	"\n"
	"The options of fencepost work too. See fencepost-valgrind(1) for the rest.\n";

static struct fp_translation translation;

static bool write_log(FILE *out, const struct fp_report *report, const struct fp_options *options)
{
	fp_valgrind_write_log(out, report, options, &translation.style);
	return true;
}

static bool add_text(const char *text, const char *origin, GError **error)
{
	g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);

	for (char **line = lines; *line; line++) {
		g_auto(GStrv) words = g_strsplit_set(*line, " \t\r", -1);

		for (char **word = words; *word && **word != '#'; word++) {
			if (**word && !fp_translation_add(&translation, *word, error)) {
				g_prefix_error(error, "%s:%td: ", origin, line - lines + 1);
				return false;
			}
		}
	}
	return true;
}

/* As in Valgrind, a file that someone else could have written is not obeyed. */
static bool add_file(const char *directory, GError **error)
{
	g_autofree char *path = g_build_filename(directory, RC_FILE, NULL);
	g_autofree char *text = NULL;
	struct stat status;

	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return true;
	if (status.st_uid != geteuid() || status.st_mode & S_IWOTH) {
		fp_print_error("%s is not yours alone, and was not read", path);
		return true;
	}
	if (!g_file_get_contents(path, &text, NULL, error))
		return false;
	return add_text(fp_skip_byte_order_mark(text), path, error);
}

static bool add_defaults(GError **error)
{
	const char *home = g_getenv("HOME");
	g_autofree char *here = g_get_current_dir();

	return (!home || add_file(home, error)) &&
	       add_text(g_getenv(OPTIONS_VARIABLE), OPTIONS_VARIABLE, error) &&
	       (g_strcmp0(home, here) == 0 || add_file(".", error));
}

/* Returns the program's words, which may be none, or NULL on error. */
static char **parse(char **words, GError **error)
{
	bool defaults = true;
	char **end = words;

	for (; *end && **end == '-' && strcmp(*end, "--") != 0; end++)
		defaults &= strcmp(*end, "--command-line-only=yes") != 0;
	if (defaults && !add_defaults(error))
		return NULL;
	for (; words < end; words++) {
		if (!fp_translation_add(&translation, *words, error))
			return NULL;
	}
	return fp_translation_finish(&translation, error) ? end + (g_strcmp0(*end, "--") == 0)
							  : NULL;
}

static int run(char **words)
{
	g_autoptr(GError) error = NULL;
	char **program = parse(words, &error);

	if (program && translation.action != FP_VALGRIND_RUN) {
		bool help = translation.action == FP_VALGRIND_HELP;

		fputs(help ? usage : VERSION_LINE, stdout);
		return fflush(stdout) == 0 ? 0 : FP_EXIT_UNCHECKED;
	}
	if (program && *program)
		return fp_run(&translation.options, program, write_log);
	fp_print_error("%s", error ? error->message : "no program to run; try --help");
	return FP_EXIT_UNCHECKED;
}

int main(int argc, char **argv)
{
	struct fp_options options;

	if (argc < 1 || !fp_run_options(&options))
		return FP_EXIT_UNCHECKED;
	fp_translation_init(&translation, &options);

	int status = run(argv + 1);

	fp_translation_clear(&translation);
	return status;
}
