#include "lib/record/session.h"

#include "lib/base/text.h"
#include "lib/elf/elf.h"
#include "lib/glibc/startup.h"
#include "lib/options/select.h"
#include "lib/os/lock.h"
#include "lib/os/meta.h"
#include "lib/os/say.h"
#include "lib/os/signals.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* A longer command line is cut. */
#define ARGUMENTS_KEPT (32 * FP_KIB)

struct fp_session fp_session;

static struct fp_lock lock;
static uint64_t saved_mask;
static int saved_errno;
static char cwd[PATH_MAX];

/* Programs overwrite their arguments, and a forked child needs them again. */
static void copy_arguments(struct fp_start_event *start)
{
	char *const *argv = fp_startup_arguments();
	size_t size = 0;

	for (size_t i = 0; argv[i]; i++)
		size += strlen(argv[i]) + 1;
	size = FP_MIN(size, ARGUMENTS_KEPT);

	char *copy = fp_meta_alloc(size);
	if (!copy)
		return;
	for (size_t done = 0; done < size; argv++)
		done += fp_text_append(copy + done, size - done, "%s", *argv) + 1;
	start->arguments = copy;
	start->arguments_size = size;
}

static bool is_go_program(void)
{
	enum { BUILD_ID = 4 };
	struct fp_elf program;
	size_t size;

	return fp_elf_at(getauxval(AT_PHDR), &program) &&
	       fp_elf_note(&program, "Go", BUILD_ID, &size);
}

static void describe(struct fp_start_event *start)
{
	const struct fp_module *program = fp_module_get(fp_module_at(getauxval(AT_PHDR)));

	start->invoked = (const char *)getauxval(AT_EXECFN);
	start->executable = program ? program->path : start->invoked;
	start->flags = program && program->system ? FP_START_SYSTEM : 0;
	if (!(start->flags & FP_START_SYSTEM) && is_go_program())
		start->flags |= FP_START_GO;
	fp_session.named = program && program->named;
	if (fp_options.show_leaks & 1U << FP_LEAK_REACHABLE)
		start->flags |= FP_START_REACHABLE_LISTED;
	start->cwd = syscall(SYS_getcwd, cwd, sizeof(cwd)) > 0 ? cwd : NULL;
	copy_arguments(start);
}

/* As mkdir -p. */
static void make_directories(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, ACCESSPERMS);
		*slash = '/';
	}
	mkdir(path, ACCESSPERMS);
}

static void keep_records(const char *directory)
{
	static char path[PATH_MAX];

	if (directory[0] != '/' && cwd[0])
		fp_text_append(path, sizeof(path), "%s/", cwd);
	fp_text_append(path, sizeof(path), "%s", directory);
	make_directories(path);
	if (!fp_store_create(&fp_session.store, path))
		fp_refuse((const char *[]){ "cannot write records in ", path, ": ",
					    strerrordesc_np(errno), NULL });
}

static void open_store(void)
{
	const char *run = fp_startup_variable(FP_RUN_VARIABLE);

	if (run && *run) {
		if (fp_store_open(&fp_session.store, run))
			return;
		/* The run is over, and nobody is left to tell. */
		if (errno == ENOENT)
			fp_session.start.flags |= FP_START_SKIPPED;
	}
	fp_session.standalone = true;
	if (fp_options.records && !fp_session_is_idle())
		keep_records(fp_options.records);
}

/* tag is 0 unless the parent has taken one. */
static void record_start(uint32_t tag)
{
	struct fp_start_event *start = &fp_session.start;

	start->pid = getpid();
	start->ppid = getppid();
	start->time = fp_record_time();
	fp_session.tag = tag ? tag : fp_store_new_process(&fp_session.store);
	fp_session.first_record = fp_session_append(FP_RECORD_START, fp_put_start, start);
}

static void begin(const char *obstacle)
{
	struct fp_start_event *start = &fp_session.start;

	fp_options_load();
	describe(start);
	if (!fp_select_wanted(&fp_options,
			      (struct fp_program_names){ start->executable, start->invoked }))
		start->flags |= FP_START_SKIPPED;
	open_store();

	bool wanted = !fp_session_is_idle();
	if (obstacle)
		start->flags |= FP_START_SKIPPED;
	record_start(0);
	if (obstacle && wanted)
		fp_session_give_up(obstacle);
}

static void enter(const char *obstacle)
{
	int error = errno;
	uint64_t mask = fp_signals_hold();

	fp_lock_acquire(&lock, FP_RANK_RECORD);
	saved_errno = error;
	saved_mask = mask;
	if (!fp_session.tag)
		begin(obstacle);
}

void fp_session_start(const char *obstacle)
{
	enter(obstacle);
	fp_session_leave();
}

void fp_session_enter(void)
{
	enter(NULL);
}

void fp_session_set_tally(size_t record, uint64_t tally)
{
	fp_lock_acquire(&lock, FP_RANK_RECORD);
	if (record && fp_session.store.header)
		fp_store_at(&fp_session.store, record)->tally = tally;
	fp_lock_release(&lock);
}

void fp_session_leave(void)
{
	int error = saved_errno;
	uint64_t mask = saved_mask;

	fp_lock_release(&lock);
	fp_signals_restore(mask);
	errno = error;
}

static void start_afresh(uint32_t tag)
{
	fp_session.listed = fp_session.gating = fp_session.store.lost = false;
	fp_session.counted = false;
	fp_session.unchecked = NULL;
	record_start(tag);
}

void fp_session_forking(void)
{
	fp_session.child_tag = fp_store_new_process(&fp_session.store);
}

void fp_session_forked(void)
{
	fp_session.failed = false;
	fp_session.start.flags |= FP_START_FORKED;
	start_afresh(fp_session.child_tag);
}

void fp_session_restart(void)
{
	fp_session_enter();
	start_afresh(0);
	fp_session_leave();
}

size_t fp_session_append(enum fp_record_type type, fp_payload *payload, const void *subject)
{
	return fp_store_append(&fp_session.store, type, fp_session.tag, payload, subject);
}

void fp_session_give_up(const char *cause)
{
	if (fp_session.start.flags & FP_START_SYSTEM && !fp_session_is_users())
		return;
	fp_session.unchecked = cause;
	fp_session_append(FP_RECORD_UNCHECKED, fp_put_unchecked,
			  &(struct fp_unchecked_event){ 0, fp_session.start.executable, cause });
}

static size_t append_now(enum fp_record_type type, fp_payload *payload, const void *subject)
{
	fp_session_enter();
	size_t record = fp_session_append(type, payload, subject);
	fp_session_leave();
	return record;
}

static void put_nothing(struct fp_encoder *out, const void *subject)
{
	(void)out, (void)subject;
}

void fp_session_note_user_code(void)
{
	fp_session_enter();
	fp_session.start.flags |= FP_START_USER_CODE;
	fp_session_append(FP_RECORD_USER_CODE, put_nothing, NULL);
	fp_session_leave();
}

void fp_session_end(struct fp_end_event end)
{
	end.pid = fp_session.start.pid;
	end.time = fp_record_time();
	append_now(FP_RECORD_END, fp_put_end, &end);
}

void fp_session_child_ended(int pid, int wait_status)
{
	/* A standalone child has records of its own, and a handler of SIGCHLD may have interrupted
	 * us. */
	if (fp_session.standalone || fp_lock_any_held() ||
	    !(WIFEXITED(wait_status) || WIFSIGNALED(wait_status)))
		return;

	struct fp_end_event end = fp_end_of_child(pid, wait_status);
	append_now(FP_RECORD_CHILD_END, fp_put_end, &end);
}

size_t fp_session_exec(struct fp_exec_event exec)
{
	return fp_session.standalone || fp_lock_any_held()
		       ? 0
		       : append_now(FP_RECORD_EXEC, fp_put_exec, &exec);
}

static bool all_have_ended(const struct fp_store *store)
{
	uint32_t ended = 0;

	if (!store->header)
		return false;
	for (size_t at = sizeof(*store->header); at < FP_MIN(store->header->used, store->mapped);) {
		uint64_t claim = fp_store_at(store, at)->claim;

		ended += fp_claim_type(claim) == FP_RECORD_END;
		at += FP_MAX(fp_claim_size(claim), FP_RECORD_ALIGN);
	}
	return ended == store->header->processes;
}

void fp_session_close(void)
{
	if (!fp_session.store.path[0])
		return;
	fp_session_enter();

	bool last = all_have_ended(&fp_session.store);
	fp_store_close(&fp_session.store);
	if (last || fp_store_use(fp_session.store.path) == FP_STORE_UNUSED)
		fp_store_trim(fp_session.store.path);
	fp_session_leave();
}

size_t fp_session_unchecked(int pid, const char *executable, const char *cause)
{
	return append_now(FP_RECORD_UNCHECKED, fp_put_unchecked,
			  &(struct fp_unchecked_event){ pid, executable, cause });
}

void fp_session_withdraw(size_t record)
{
	fp_session_enter();
	if (record && fp_session.store.header)
		fp_store_at(&fp_session.store, record)->tally = 1;
	fp_session_leave();
}

void fp_session_each(void (*visit)(const struct fp_record_head *head, void *context), void *context)
{
	const struct fp_store *store = &fp_session.store;
	size_t offset = fp_session.first_record;

	if (!offset || !store->header)
		return;
	for (size_t end = FP_MIN(store->header->used, store->mapped); offset < end;) {
		const struct fp_record_head *head = fp_store_at(store, offset);
		size_t size = fp_claim_size(head->claim);

		if (size && size <= end - offset && head->checksum &&
		    head->process == fp_session.tag)
			visit(head, context);
		offset += FP_MAX(size, FP_RECORD_ALIGN);
	}
}

struct export
{
	struct fp_file_header header;
	void (*visit)(const void *bytes, size_t size, void *context);
	void *context;
};

static void measure(const struct fp_record_head *head, void *context)
{
	struct export *export = context;

	export->header.used += fp_claim_size(head->claim);
}

static void pass_on(const struct fp_record_head *head, void *context)
{
	const struct export *export = context;

	export->visit(head, fp_claim_size(head->claim), export->context);
}

void fp_session_export(void (*visit)(const void *bytes, size_t size, void *context), void *context)
{
	struct export export = { FP_EMPTY_FILE, visit, context };

	export.header.lost = fp_session.store.lost;
	fp_session_each(measure, &export);
	visit(&export.header, sizeof(export.header), context);
	fp_session_each(pass_on, &export);
}
