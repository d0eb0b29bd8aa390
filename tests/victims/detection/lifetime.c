/* lifetime.c - blocks used after their release, or released wrongly. */
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include "tests/victims/detection/case.h"

#include <alloca.h>
#include <dlfcn.h>
#include <sys/mman.h>

CASE(next_of_freed_node, "use-after-free", DEFAULT)
{
	struct node *node = make_list(3);

	while (node) {
		struct node *next = node->next;

		free(node);
		node = bug ? node->next : next; /* @next_of_freed_node */
	}
}

CASE(flag_set_after_free, "use-after-free", DEFAULT)
{
	struct node *job = make_list(1);

	job->key = 1;
	free(job);
	if (bug)
		job->key = 0; /* @flag_set_after_free */
}

CASE(cursor_after_realloc, "use-after-free", DEFAULT)
{
	char *buffer = calloc(16, 1);
	char *cursor = buffer + 4;

	buffer = realloc(buffer, 20);
	if (!bug)
		cursor = buffer + 4;
	*cursor = 'x'; /* @cursor_after_realloc */
	free(buffer);
}

CASE(stale_after_many_appends, "use-after-free", DEFAULT)
{
	char *text = NULL, *previous = NULL;

	for (size_t length = 0; length < 400; length += 10) {
		previous = text;
		text = realloc(text, length + 10);
		memset(text + length, 'a', 10);
	}
	use((bug ? previous : text)[5]); /* @stale_after_many_appends */
	free(text);
}

CASE(shrinking_realloc_ignored, "use-after-free", DEFAULT)
{
	int *values = calloc(100, sizeof(*values));
	int *trimmed = realloc(values, 90 * sizeof(*values));

	use((bug ? values : trimmed)[0]); /* @shrinking_realloc_ignored */
	free(trimmed);
}

CASE(missing_reference, "use-after-free", DEFAULT)
{
	int *references = malloc(sizeof(*references));

	*references = bug ? 1 : 2;
	for (int owner = 0; owner < 2; owner++)
		if (--*references == 0) /* @missing_reference */
			free(references);
}

CASE(stale_cache_entry, "use-after-free", DEFAULT)
{
	struct node *entry = make_list(1);
	struct node *cached = entry;

	free(entry);
	entry = make_list(many(1000));
	use((bug ? cached : entry)->key); /* @stale_cache_entry */
	free_list(entry);
}

CASE(large_read_after_free, "use-after-free", DEFAULT)
{
	char *image = calloc(1, 2 << 20);

	use(image[1 << 20]);
	free(image);
	if (bug)
		use(image[1 << 20]); /* @large_read_after_free */
}

CASE(huge_write_after_free, "use-after-free", DEFAULT)
{
	char *arena = malloc(64 << 20);

	free(arena);
	if (bug)
		arena[12345] = 1; /* @huge_write_after_free */
}

static void *consume(void *message)
{
	free(message);
	return NULL;
}

CASE(freed_by_other_thread, "use-after-free", DEFAULT)
{
	struct node *message = make_list(1);
	long key = message->key;

	in_thread(consume, message);
	use(bug ? message->key : key); /* @freed_by_other_thread */
}

static struct node *session;

static void log_session(void)
{
	if (session)
		use(session->key); /* @used_in_exit_handler */
}

CASE(used_in_exit_handler, "use-after-free", DEFAULT)
{
	session = make_list(1);
	atexit(log_session);
	free(session);
	if (!bug)
		session = NULL;
}

CASE(closed_stream, "use-after-free", DEFAULT)
{
	FILE *log = fopen("/dev/null", "w");

	fclose(log);
	if (bug)
		use(ferror(log)); /* @closed_stream */
}

CASE(late_write_after_free, "use-after-free", DEFAULT)
{
	for (int i = 1; i <= many(BUSY); i++) {
		long *counter = malloc(3 * sizeof(*counter));

		free(counter);
		if (bug && i == BUSY - 100)
			counter[1] = 0; /* @late_write_after_free */
	}
}

CASE(late_pointer_from_freed, "use-after-free", DEFAULT)
{
	struct node *list = make_list(many(BUSY));
	struct node *second = list->next;

	free(list);
	use((bug ? list->next : second)->key); /* @late_pointer_from_freed */
	free_list(second);
}

CASE(late_read_after_free, "use-after-free", DEFAULT)
{
	for (int i = 1; i <= many(BUSY); i++) {
		struct node *event = make_list(1);

		free(event);
		if (bug && i == BUSY)
			use(event->key); /* @late_read_after_free */
	}
}

CASE(freed_on_error_path, "double-free", DEFAULT)
{
	char *path = strdup("/no/such/file");

	if (!fopen(path, "r")) {
		free(path);
		path = bug ? path : NULL;
	}
	free(path); /* @freed_on_error_path */
}

CASE(shallow_copy, "double-free", DEFAULT)
{
	char *name = strdup("original");
	char *copy = bug ? name : strdup(name);

	free(name);
	free(copy); /* @shallow_copy */
}

CASE(old_pointer_freed, "double-free", DEFAULT)
{
	char *small = malloc(10);
	char *big = realloc(small, 1000);

	if (bug)
		free(small); /* @old_pointer_freed */
	free(big);
}

CASE(realloc_of_freed, "double-free", DEFAULT)
{
	char *buffer = malloc(100);

	free(buffer);
	free(realloc(bug ? buffer : NULL, 200)); /* @realloc_of_freed */
}

CASE(freed_again_much_later, "double-free", DEFAULT)
{
	struct node *first = make_list(1);

	free(first);
	free_list(make_list(many(2000)));
	free(bug ? first : NULL); /* @freed_again_much_later */
}

CASE(both_threads_free, "double-free", DEFAULT)
{
	char *message = strdup("done");

	in_thread(consume, message);
	free(bug ? message : NULL); /* @both_threads_free */
}

CASE(large_double_free, "double-free", DEFAULT)
{
	char *frame = malloc(16 << 20);

	free(frame);
	free(bug ? frame : NULL); /* @large_double_free */
}

CASE(late_double_free, "double-free", DEFAULT)
{
	struct node *list = make_list(many(BUSY));

	free_list(list->next);
	free(list);
	free(bug ? list : NULL); /* @late_double_free */
}

CASE(small_buffer_on_stack, "invalid-free", DEFAULT)
{
	char small[64];
	char *volatile buffer = small;

	if (bug || buffer != small)
		free(buffer); /* @small_buffer_on_stack */
}

CASE(alloca_freed, "invalid-free", DEFAULT)
{
	char *scratch = bug ? alloca(100) : malloc(100);

	free(scratch); /* @alloca_freed */
}

CASE(default_literal, "invalid-free", DEFAULT)
{
	const char *editor = bug ? "vi" : strdup("vi");

	free((char *)editor); /* @default_literal */
}

CASE(static_sentinel, "invalid-free", DEFAULT)
{
	static struct node sentinel;

	free(bug ? &sentinel : sentinel.next); /* @static_sentinel */
}

CASE(trimmed_string, "invalid-free", DEFAULT)
{
	char *line = strdup("   indented");
	char *text = line + strspn(line, " ");

	free(bug ? text : NULL); /* @trimmed_string */
	free(line);
}

CASE(element_of_array, "invalid-free", DEFAULT)
{
	struct node *nodes = calloc(100000, sizeof(*nodes));

	free(bug ? &nodes[4096] : NULL); /* @element_of_array */
	free(nodes);
}

CASE(mapping_freed, "invalid-free", DEFAULT)
{
	void *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	free(bug ? page : NULL); /* @mapping_freed */
	munmap(page, 4096);
}

CASE(realloc_of_global, "invalid-free", DEFAULT)
{
	static char initial[16];

	free(realloc(bug ? initial : NULL, 32)); /* @realloc_of_global */
}

CASE(free_sized_length, "size-mismatch", DEFAULT)
{
	void (*release)(void *, size_t) = dlsym(RTLD_DEFAULT, "free_sized");
	char *name = strdup("seven..");

	if (release)
		release(name, strlen(name) + !bug); /* @free_sized_length */
	else
		free(name);
}
// NOLINTEND(clang-analyzer-unix.Malloc)
