#include "lib/process/variables.h"

#include "lib/base/text.h"
#include "lib/control/limit/space.h"
#include "lib/elf/elf.h"
#include "lib/exec/preload.h"
#include "lib/glibc/startup.h"
#include "lib/options/options.h"
#include "lib/os/meta.h"
#include "lib/os/seccomp.h"
#include "lib/record/session.h"

#include <alloca.h>
#include <link.h>
#include <paths.h>
#include <string.h>

#define FAILED_VARIABLE "FENCEPOST_FAILED"

static const char *const names[FP_VAR_COUNT] = { FP_PRELOAD_VARIABLE, FP_RUN_VARIABLE,
						 FP_OPTIONS_VARIABLE, FAILED_VARIABLE,
						 FP_SPACE_VARIABLE,   FP_SECCOMP_VARIABLE };
static char *entries[FP_VAR_COUNT];

static void remember(enum fp_variable variable, const char *directory, const char *value)
{
	if (!value)
		return;

	size_t size = strlen(names[variable]) + strlen(directory) + strlen(value) + sizeof("=/");
	entries[variable] = fp_meta_alloc(size);
	if (entries[variable])
		fp_text_append(entries[variable], size, "%s=%s%s%s", names[variable], directory,
			       *directory ? "/" : "", value);
}

void fp_variables_fail(void)
{
	static char entry[sizeof(FAILED_VARIABLE "=2147483647")];

	entry[0] = '\0';
	fp_text_append(entry, sizeof(entry), FAILED_VARIABLE "=%d", fp_session.start.pid);
	entries[FP_VAR_FAILED] = entry;
}

void fp_variables_start(void)
{
	const char *failed = fp_startup_variable(FAILED_VARIABLE);
	const char *cwd = fp_session.start.cwd;
	struct fp_elf self;

	if (fp_elf_at((uintptr_t)entries, &self)) {
		const char *library = self.map->l_name;

		remember(FP_VAR_PRELOAD, library[0] != '/' && cwd ? cwd : "", library);
	}
	remember(FP_VAR_RUN, "", fp_startup_variable(FP_RUN_VARIABLE));
	remember(FP_VAR_OPTIONS, "", fp_startup_variable(FP_OPTIONS_VARIABLE));
	if (failed) {
		fp_variables_fail();
		fp_session.failed = strcmp(failed, fp_variables_value(FP_VAR_FAILED)) == 0;
		entries[FP_VAR_FAILED] = NULL;
	}
}

const char *fp_variables_entry(enum fp_variable variable)
{
	return entries[variable];
}

const char *fp_variables_value(enum fp_variable variable)
{
	return entries[variable] ? fp_variable_value(entries[variable], names[variable]) : "";
}

/* FP_VAR_COUNT if entry is none of ours. */
static enum fp_variable variable_of(const char *entry)
{
	enum fp_variable variable = FP_VAR_PRELOAD;

	while (variable < FP_VAR_COUNT && !fp_variable_value(entry, names[variable]))
		variable++;
	return variable;
}

struct fp_environment fp_variables_find(char *const *envp)
{
	struct fp_environment environment = { .envp = envp,
					      .library = fp_variables_value(FP_VAR_PRELOAD) };
	bool has_search_path = false;

	entries[FP_VAR_LIMITS] = (char *)fp_space_entry();
	entries[FP_VAR_SECCOMP] = (char *)fp_seccomp_entry();
	for (; envp && envp[environment.size]; environment.size++) {
		const char *entry = envp[environment.size];
		enum fp_variable variable = variable_of(entry);

		if (variable < FP_VAR_COUNT)
			environment.values[variable] = fp_variable_value(entry, names[variable]);
		has_search_path |= fp_variable_value(entry, "LD_LIBRARY_PATH") != NULL;
	}
	/* LD_PRELOAD cannot hold such a path, so the loader must have searched for it. */
	if (strpbrk(environment.library, FP_PRELOAD_SEPARATORS))
		environment.library = has_search_path ? FP_LIBRARY_NAME : NULL;
	environment.other_run =
		environment.values[FP_VAR_RUN] &&
		strcmp(environment.values[FP_VAR_RUN], fp_variables_value(FP_VAR_RUN)) != 0;
	return environment;
}

static bool needs_mending(const struct fp_environment *environment, enum fp_variable variable)
{
	if (variable == FP_VAR_PRELOAD)
		return !environment->library ||
		       !fp_preload_has_library(environment->values[variable]);
	if (variable == FP_VAR_COUNT || !environment->library || !entries[variable])
		return false;
	return !environment->values[variable] ||
	       (variable >= FP_VAR_FAILED &&
		strcmp(environment->values[variable], fp_variables_value(variable)) != 0);
}

static size_t preload_size(const struct fp_environment *environment)
{
	const char *others = environment->values[FP_VAR_PRELOAD];

	return sizeof(FP_PRELOAD_VARIABLE "=:") +
	       (environment->library ? strlen(environment->library) : 0) +
	       (others ? strlen(others) : 0);
}

/* Stores the entries that must be set anew, and returns their number. preload is room for one. */
static size_t mend(const struct fp_environment *environment, char **mended, char *preload)
{
	size_t count = 0;

	if (needs_mending(environment, FP_VAR_PRELOAD)) {
		char *value = stpcpy(preload, FP_PRELOAD_VARIABLE "=");

		fp_preload_append(preload, preload_size(environment), environment->library,
				  environment->values[FP_VAR_PRELOAD]);
		if (*value)
			mended[count++] = preload;
	}
	for (enum fp_variable variable = FP_VAR_RUN; variable < FP_VAR_COUNT; variable++)
		if (needs_mending(environment, variable))
			mended[count++] = entries[variable];
	return count;
}

bool fp_variables_pass(const struct fp_environment *environment,
		       bool (*start)(char *const *envp, void *context), void *context)
{
	char *mended[FP_VAR_COUNT];
	size_t added = mend(environment, mended, alloca(preload_size(environment)));

	if (!added && environment->library)
		return start(environment->envp, context);

	char **envp = alloca((environment->size + added + 1) * sizeof(*envp));
	size_t count = 0;
	for (size_t i = 0; i < environment->size; i++)
		if (!needs_mending(environment, variable_of(environment->envp[i])))
			envp[count++] = environment->envp[i];
	for (size_t i = 0; i < added; i++)
		envp[count++] = mended[i];
	envp[count] = NULL;
	return start(envp, context);
}

#define QUOTED_QUOTE "'\\''"
#define EXPORT "export "
#define RUN_AGAIN "; exec " _PATH_BSHELL " -c "
#define SHELL_NAME "sh"

static size_t quoted_size(const char *text)
{
	return strlen(text) * strlen(QUOTED_QUOTE) + strlen("'' ");
}

static char *put_quoted(char *out, const char *text)
{
	*out++ = '\'';
	for (; *text; text++)
		out = *text == '\'' ? stpcpy(out, QUOTED_QUOTE) : mempcpy(out, text, 1);
	return stpcpy(out, "' ");
}

/* The command is preceded by the size of its allocation. */
char *fp_variables_command(const struct fp_environment *environment, const char *command)
{
	char *mended[FP_VAR_COUNT];
	size_t added = environment->library
			       ? mend(environment, mended, alloca(preload_size(environment)))
			       : 0;
	size_t size = sizeof(size) + sizeof(EXPORT RUN_AGAIN SHELL_NAME) + quoted_size(command);

	for (size_t i = 0; i < added; i++)
		size += quoted_size(mended[i]);

	size_t *block = added ? fp_meta_alloc(size) : NULL;
	if (!block)
		return NULL;
	*block = size;

	char *out = stpcpy((char *)(block + 1), EXPORT);
	for (size_t i = 0; i < added; i++)
		out = put_quoted(out, mended[i]);
	stpcpy(put_quoted(stpcpy(out, RUN_AGAIN), command), SHELL_NAME);
	return (char *)(block + 1);
}

void fp_variables_free_command(char *command)
{
	if (command) {
		size_t *block = (size_t *)command - 1;

		fp_meta_free(block, *block);
	}
}
