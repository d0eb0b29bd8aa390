#include "report/launch/descendants.h"

#include "lib/os/file.h"
#include "lib/record/snapshot.h"
#include "report/launch/liveness.h"
#include "report/records/events.h"
#include "report/records/walk.h"

/* The latest that the records say of one process id. */
struct process {
	int pid;
	unsigned flags; /* enum fp_start_flags */
	uint64_t started;
	const char *executable;
	bool in_exec; /* between two programs, when it has no mapping of the records */
	bool scanned, ended;
};

struct roster {
	GPtrArray *processes;
	GHashTable *by_pid, *by_tag;
};

typedef void straggler_visitor(const struct process *process, struct fp_liveness liveness,
			       void *context);

static struct process *find(GHashTable *table, uint32_t key)
{
	return g_hash_table_lookup(table, GUINT_TO_POINTER(key));
}

static struct process *add(struct roster *roster, int pid)
{
	struct process *previous = find(roster->by_pid, pid), *process = g_new0(struct process, 1);

	/* Any other with this id may be a process in another PID namespace. */
	if (previous && previous->in_exec)
		previous->ended = true;
	process->pid = pid;
	g_ptr_array_add(roster->processes, process);
	g_hash_table_insert(roster->by_pid, GINT_TO_POINTER(pid), process);
	return process;
}

static void read_start(struct roster *roster, uint32_t tag, struct fp_start_event start)
{
	struct process *process = add(roster, start.pid);

	process->started = start.time;
	process->flags = start.flags;
	process->executable = start.executable;
	g_hash_table_insert(roster->by_tag, GUINT_TO_POINTER(tag), process);
}

static void read_exec(struct roster *roster, struct process *writer, struct fp_exec_event exec)
{
	const struct process *known = find(roster->by_pid, exec.pid);

	if (writer && writer->pid == exec.pid)
		writer->ended = true;
	/* A spawned program may record its start before its parent records the spawn. */
	else if (known && known->started >= exec.time)
		return;
	add(roster, exec.pid)->in_exec = true;
}

static void read_record(struct roster *roster, const struct fp_record_head *head)
{
	struct fp_decoder in = fp_record_payload(head);
	struct process *writer = find(roster->by_tag, head->process);
	unsigned type = fp_claim_type(head->claim);

	if (type == FP_RECORD_START) {
		read_start(roster, head->process, fp_get_start(in));
	} else if (type == FP_RECORD_EXEC && !head->tally) {
		read_exec(roster, writer, fp_get_exec(in));
	} else if (type == FP_RECORD_CHILD_END || (type == FP_RECORD_END && !writer) ||
		   (type == FP_RECORD_UNCHECKED && !head->tally)) {
		/* Each of these starts with the id of the process that it is about. */
		struct process *subject = find(roster->by_pid, (uint32_t)fp_get_number(&in));

		if (subject)
			subject->ended = true;
	} else if (writer) {
		writer->ended |= type == FP_RECORD_END;
		writer->scanned |= type == FP_RECORD_SCAN;
		writer->flags |= type == FP_RECORD_USER_CODE ? FP_START_USER_CODE : 0;
	}
}

static struct fp_file_header header_of(int fd)
{
	struct fp_file_header header = { 0 };

	fp_file_read(fd, &header, sizeof(header), 0);
	return header;
}

static struct fp_descendants take_roll(int fd, const char *path, straggler_visitor *visit,
				       void *context)
{
	struct fp_file_header before = header_of(fd);
	enum fp_store_use use = fp_store_use(path);
	g_autoptr(GMappedFile) file = fp_records_map(fd, NULL);
	g_autoptr(GPtrArray) heads = g_ptr_array_new();
	g_autoptr(GPtrArray) processes = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) by_pid = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) by_tag = g_hash_table_new(NULL, NULL);
	struct roster roster = { processes, by_pid, by_tag };

	if (file)
		fp_records_walk(g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
				heads);
	for (guint i = 0; i < heads->len; i++)
		read_record(&roster, heads->pdata[i]);

	/* A parent takes its child's tag before the fork. */
	bool forking = use != FP_STORE_UNUSED && before.processes > g_hash_table_size(by_tag) &&
		       (use == FP_STORE_USED || fp_liveness_any(path));
	struct fp_descendants left = { .any = use == FP_STORE_USED || forking,
				       .worth_waiting = forking };
	for (guint i = 0; i < processes->len; i++) {
		const struct process *process = processes->pdata[i];
		bool users = !process->in_exec && fp_start_is_users(process->flags);

		if (process->ended || (use == FP_STORE_UNUSED && !process->in_exec))
			continue;

		struct fp_liveness liveness =
			fp_liveness_of(process->pid, process->in_exec ? NULL : path, users);
		if (!liveness.pid)
			continue;
		left.any = true;
		left.worth_waiting |= users || process->in_exec || liveness.at_work;
		if (users && !process->scanned) {
			left.unscanned = true;
			left.at_work |= liveness.at_work;
			if (visit)
				visit(process, liveness, context);
		}
	}
	/* Whoever wrote meanwhile may have started a process that we have missed. */
	struct fp_file_header after = header_of(fd);
	if (after.used != before.used)
		left.any = left.worth_waiting = true;
	if (!left.any)
		fp_store_trim(path);
	return left;
}

struct fp_descendants fp_descendants_look(int fd, const char *path)
{
	return take_roll(fd, path, NULL, NULL);
}

static void ask(G_GNUC_UNUSED const struct process *process, struct fp_liveness liveness,
		G_GNUC_UNUSED void *context)
{
	if (liveness.listens)
		sigqueue(liveness.pid, FP_SNAPSHOT_SIGNAL,
			 (union sigval){ .sival_ptr = (void *)FP_REQUEST_LAST_CHECKS });
}

struct fp_descendants fp_descendants_ask(int fd, const char *path)
{
	return take_roll(fd, path, ask, NULL);
}

static void record_unchecked(const struct process *process,
			     G_GNUC_UNUSED struct fp_liveness liveness, void *store)
{
	fp_store_append(
		store, FP_RECORD_UNCHECKED, 0, fp_put_unchecked,
		&(struct fp_unchecked_event){
			0, process->executable,
			"it outlived --wait, and did not answer a request for a leak scan" });
}

void fp_descendants_give_up(int fd, struct fp_store *store)
{
	take_roll(fd, store->path, record_unchecked, store);
	fp_store_close(store);
}
