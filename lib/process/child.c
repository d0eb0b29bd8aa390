#include "lib/process/child.h"

#include "lib/os/file.h"
#include "lib/os/memory.h"
#include "lib/os/startup.h"
#include "lib/os/text.h"
#include "lib/process/ending.h"
#include "lib/process/preload.h"
#include "lib/process/program.h"
#include "lib/record/session.h"

#include <alloca.h>
#include <dlfcn.h>
#include <link.h>
#include <paths.h>
#include <string.h>

enum variable { PRELOAD, RUN, OPTIONS, FAILED, VARIABLES };

static const char *const names[VARIABLES] = { FP_PRELOAD_VARIABLE, FP_RUN_VARIABLE,
					      FP_OPTIONS_VARIABLE, "FENCEPOST_FAILED" };
/* NAME=VALUE, or NULL. LD_PRELOAD holds the library alone, and FENCEPOST_FAILED the id of a process
 * that reported a gating finding before it executed another program. */
static char *entries[VARIABLES];

/* What an environment has of ours. */
struct survey {
	const char *values[VARIABLES];
	size_t size;
};

static void remember(enum variable variable, const char *directory, const char *value)
{
	if (!value)
		return;

	size_t size = strlen(names[variable]) + strlen(directory) + strlen(value) + sizeof("=/");
	entries[variable] = fp_meta_alloc(size);
	if (entries[variable])
		fp_text_append(entries[variable], size, "%s=%s%s%s", names[variable], directory,
			       *directory ? "/" : "", value);
}

static const char *own_value(enum variable variable)
{
	return entries[variable] ? fp_variable_value(entries[variable], names[variable]) : "";
}

static void remember_failure(void)
{
	static char entry[sizeof("FENCEPOST_FAILED=2147483647")];

	entry[0] = '\0';
	fp_text_append(entry, sizeof(entry), "%s=%d", names[FAILED], fp_session.start.pid);
	entries[FAILED] = entry;
}

void fp_child_start(void)
{
	const char *failed = fp_startup_variable(names[FAILED]);
	struct dl_find_object self;
	const char *cwd = fp_session.start.cwd;

	if (_dl_find_object(entries, &self) == 0) {
		const char *library = self.dlfo_link_map->l_name;

		remember(PRELOAD, library[0] != '/' && cwd ? cwd : "", library);
	}
	remember(RUN, "", fp_startup_variable(names[RUN]));
	remember(OPTIONS, "", fp_startup_variable(names[OPTIONS]));
	if (failed) {
		remember_failure();
		fp_session.failed = strcmp(failed, own_value(FAILED)) == 0;
		entries[FAILED] = NULL;
	}
}

const char *fp_child_library(void)
{
	return own_value(PRELOAD);
}

const char *fp_child_options(void)
{
	return entries[OPTIONS];
}

static struct survey survey_of(char *const *envp)
{
	struct survey survey = { 0 };

	for (; envp && envp[survey.size]; survey.size++)
		for (size_t i = 0; i < VARIABLES; i++)
			survey.values[i] =
				fp_variable_value(envp[survey.size], names[i]) ?: survey.values[i];
	return survey;
}

/* Another fencepost, inside this one, answers for that program. */
static bool is_another_run(const struct survey *survey)
{
	return survey->values[RUN] && strcmp(survey->values[RUN], own_value(RUN)) != 0;
}

static bool is_missing(const struct survey *survey, enum variable variable)
{
	if (variable == PRELOAD)
		return !fp_preload_has_library(survey->values[PRELOAD]);
	if (variable == FAILED)
		return entries[FAILED] &&
		       strcmp(survey->values[FAILED] ?: "", own_value(FAILED)) != 0;
	return entries[variable] && !survey->values[variable];
}

static bool is_complete(const struct survey *survey)
{
	for (enum variable variable = PRELOAD; variable < VARIABLES; variable++)
		if (is_missing(survey, variable))
			return false;
	return true;
}

/* After a chroot or a change of user, say. The loader would print a complaint. */
static bool library_is_in_reach(void)
{
	const char *library = fp_child_library();

	return !strpbrk(library, FP_PRELOAD_SEPARATORS) && access(library, R_OK) == 0;
}

static bool records_are_in_reach(void)
{
	return fp_session.alone || access(own_value(RUN), R_OK | W_OK) == 0;
}

/* ldd asks the loader for a list of libraries, and runs nothing. */
static bool only_lists_libraries(char *const *envp)
{
	for (; envp && *envp; envp++)
		if (fp_variable_value(*envp, "LD_TRACE_LOADED_OBJECTS"))
			return true;
	return false;
}

static size_t preload_size(const struct survey *survey)
{
	return sizeof(FP_PRELOAD_VARIABLE "=:") + strlen(fp_child_library()) +
	       strlen(survey->values[PRELOAD] ?: "");
}

static bool start_with_variables(const struct fp_child *child, const struct survey *survey,
				 bool preloaded)
{
	if (preloaded && is_complete(survey))
		return child->start(child->envp, child->context);

	char **envp = alloca((survey->size + VARIABLES + 1) * sizeof(*envp));
	char *preload = alloca(preload_size(survey));
	size_t count = 0;

	for (size_t i = 0; i < survey->size; i++)
		if (!fp_variable_value(child->envp[i], names[PRELOAD]) &&
		    !(is_missing(survey, FAILED) &&
		      fp_variable_value(child->envp[i], names[FAILED])))
			envp[count++] = child->envp[i];
	memcpy(preload, FP_PRELOAD_VARIABLE "=", sizeof(FP_PRELOAD_VARIABLE "="));
	fp_preload_append(preload, preload_size(survey), preloaded ? fp_child_library() : NULL,
			  survey->values[PRELOAD]);
	if (*fp_variable_value(preload, names[PRELOAD]))
		envp[count++] = preload;
	for (enum variable variable = RUN; preloaded && variable < VARIABLES; variable++)
		if (is_missing(survey, variable))
			envp[count++] = entries[variable];
	envp[count] = NULL;
	return child->start(envp, child->context);
}

static void warn(const struct fp_program *program)
{
	const char *const parts[] = { "fencepost: ", program->path,
				      " is not checked: ", program->obstacle, "\n" };

	for (size_t i = 0; i < FP_COUNT(parts); i++)
		fp_text_write(STDERR_FILENO, parts[i]);
}

/* Returns whether it may have the library. Not inlined, to give its stack back before the exec. */
static FP_NOINLINE bool announce(const struct fp_child *child, const struct survey *survey,
				 size_t *record)
{
	struct fp_exec_target target = { child->file, child->search, survey->values[PRELOAD],
					 NULL };
	bool loadable = library_is_in_reach();
	struct fp_program program;

	if (!loadable)
		target.obstacle = "it cannot load " FP_LIBRARY_NAME " from where it runs";
	else if (!records_are_in_reach())
		target.obstacle = "it cannot reach the record file";
	fp_program_inspect(&program, &target, &fp_options);
	if (program.obstacle)
		*record = fp_session_unchecked(child->replaces ? getpid() : 0, program.path,
					       program.excused ? NULL : program.obstacle);
	if (program.obstacle && !program.excused && fp_session.alone && !entries[RUN])
		warn(&program);
	return loadable && !program.refuses_preload;
}

void fp_child_run(const struct fp_child *child)
{
	struct survey survey = survey_of(child->envp);
	size_t record = 0;
	int saved = errno;

	if (child->replaces && fp_ending_before_exec())
		remember_failure();
	if (!child->file || is_another_run(&survey)) {
		child->start(child->envp, child->context);
		return;
	}

	bool preloaded = !only_lists_libraries(child->envp) && announce(child, &survey, &record);
	errno = saved;
	if (!start_with_variables(child, &survey, preloaded) && record)
		fp_session_withdraw(record);
}

/* Each character may become four. */
static size_t quoted_size(const char *text)
{
	return 4 * strlen(text ?: "") + sizeof("'' ");
}

static char *put_quoted(char *out, const char *text)
{
	*out++ = '\'';
	for (; *text; text++)
		out = *text == '\'' ? stpcpy(out, "'\\''") : mempcpy(out, text, 1);
	return stpcpy(out, "' ");
}

#define RUN_AGAIN "; exec " _PATH_BSHELL " -c "

static void write_command(char *out, const struct survey *survey, const char *command)
{
	char *preload = alloca(preload_size(survey));

	memcpy(preload, FP_PRELOAD_VARIABLE "=", sizeof(FP_PRELOAD_VARIABLE "="));
	fp_preload_append(preload, preload_size(survey), fp_child_library(),
			  survey->values[PRELOAD]);
	out = put_quoted(stpcpy(out, "export "), preload);
	for (enum variable variable = RUN; variable <= OPTIONS; variable++)
		if (is_missing(survey, variable))
			out = put_quoted(out, entries[variable]);
	stpcpy(put_quoted(stpcpy(out, RUN_AGAIN), command), "sh");
}

/* Swapping environ for the length of the call would show in other threads. */
char *fp_child_command(const char *command)
{
	struct survey survey = survey_of(environ);
	int saved = errno;

	if (!command || is_another_run(&survey))
		return NULL;

	size_t record = 0;
	bool loadable = announce(&(struct fp_child){ .file = _PATH_BSHELL }, &survey, &record);
	errno = saved;
	if (!loadable || is_complete(&survey))
		return NULL;

	size_t size = sizeof(size) + sizeof("export " RUN_AGAIN "sh") + 4 * preload_size(&survey) +
		      quoted_size(entries[RUN]) + quoted_size(entries[OPTIONS]) +
		      quoted_size(command);
	size_t *block = fp_meta_alloc(size);
	if (!block)
		return NULL;
	*block = size;
	write_command((char *)(block + 1), &survey, command);
	return (char *)(block + 1);
}

void fp_child_command_free(char **command)
{
	if (*command) {
		size_t *block = (size_t *)*command - 1;

		fp_meta_free(block, *block);
	}
}

void fp_child_admit(unsigned user)
{
	int saved = errno;

	if (user != 0 && user != (uid_t)-1 && fp_session.store.path[0] && geteuid() == 0)
		(void)!lchown(fp_session.store.path, user, (gid_t)-1);
	errno = saved;
}
