#include "lib/process/child.h"

#include "lib/exec/preload.h"
#include "lib/exec/program.h"
#include "lib/glibc/startup.h"
#include "lib/os/file.h"
#include "lib/process/ending.h"
#include "lib/process/stderr.h"
#include "lib/process/variables.h"
#include "lib/record/session.h"

#include <paths.h>

/* ldd asks the loader for a list of libraries, and runs nothing. */
static bool only_lists_libraries(const struct fp_environment *environment)
{
	for (size_t i = 0; i < environment->size; i++)
		if (fp_variable_value(environment->envp[i], "LD_TRACE_LOADED_OBJECTS"))
			return true;
	return false;
}

/* After a chroot or a change of user, say. The loader would complain of a library out of reach. */
static const char *obstacle_here(struct fp_environment *environment)
{
	if (access(fp_variables_value(FP_VAR_PRELOAD), R_OK) != 0)
		environment->library = NULL;
	if (!environment->library)
		return "it cannot load " FP_LIBRARY_NAME " from where it runs";
	if (!fp_session.standalone && access(fp_variables_value(FP_VAR_RUN), R_OK | W_OK) != 0)
		return "it cannot reach the record file";
	return NULL;
}

/* Until its constructor runs, nothing else tells the command of a program. */
static size_t announce_exec(void)
{
	return fp_session_exec((struct fp_exec_event){ getpid(), fp_record_time(), NULL });
}

/* Takes the library out of environment if the program cannot have it. Returns the record that tells
 * of the program, or 0. Not inlined, to give its stack back before the exec. */
static FP_NOINLINE size_t announce(const struct fp_child *child, struct fp_environment *environment,
				   bool *found)
{
	struct fp_exec_target target = { child->file, child->search,
					 environment->values[FP_VAR_PRELOAD],
					 obstacle_here(environment) };
	struct fp_program program;

	fp_program_inspect(&program, &target, &fp_options);
	*found = program.found;
	if (program.refuses_preload)
		environment->library = NULL;
	if (!program.obstacle)
		return child->replaces && program.found ? announce_exec() : 0;
	if (!program.excused && fp_session.standalone && !fp_variables_entry(FP_VAR_RUN))
		fp_stderr_say((const char *[]){ program.path, " is not checked: ", program.obstacle,
						NULL });
	return fp_session_unchecked(child->replaces ? getpid() : 0, program.path,
				    program.excused ? NULL : program.obstacle);
}

void fp_child_run(const struct fp_child *child)
{
	struct fp_environment environment = fp_variables_find(child->envp);
	size_t record = 0;
	bool found = false; /* a spawn may change directory before it looks for the file */
	int saved = errno;

	if (child->replaces && fp_ending_before_exec())
		fp_variables_fail();
	if (only_lists_libraries(&environment))
		environment.library = NULL;
	if (child->file && (environment.other_run || only_lists_libraries(&environment)))
		record = fp_session_unchecked(child->replaces ? getpid() : 0, child->file, NULL);
	else if (child->file)
		record = announce(child, &environment, &found);
	uint64_t time = fp_record_time();
	errno = saved;

	bool started = environment.other_run
			       ? child->start(child->envp, child->context)
			       : fp_variables_pass(&environment, child->start, child->context);
	if (!started && record)
		fp_session_withdraw(record);
	if (started && !record && child->spawned && *child->spawned > 0)
		fp_session_exec((struct fp_exec_event){ *child->spawned, time,
							found ? NULL : child->file });
}

/* Swapping environ for the length of the call would show in other threads. */
char *fp_child_command(const char *command)
{
	struct fp_environment environment = fp_variables_find(environ);
	int saved = errno;

	if (!command || environment.other_run)
		return NULL;
	announce(&(struct fp_child){ .file = _PATH_BSHELL }, &environment, &(bool){ false });
	errno = saved;
	return fp_variables_command(&environment, command);
}

void fp_child_admit(uid_t user)
{
	int saved = errno;

	if (user != 0 && user != (uid_t)-1 && fp_session.store.path[0] && geteuid() == 0)
		(void)!lchown(fp_session.store.path, user, (gid_t)-1);
	errno = saved;
}
