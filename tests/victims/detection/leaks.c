/* leaks.c - blocks that the program loses. */
// NOLINTBEGIN(clang-analyzer-optin.portability.UnixAPI)
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include "tests/victims/detection/case.h"

#include <dirent.h>
#include <pthread.h>
#include <regex.h>
#include <sys/wait.h>
#include <unistd.h>

/* Stands for the free() that the buggy twin forgets. */
static void free_if_clean(void *block)
{
	free(bug ? NULL : block);
}

CASE(early_return, "leak", DEFAULT)
{
	char *buffer = malloc(4096); /* @early_return */

	if (access("/no/such/file", R_OK) != 0 && bug)
		return;
	free(buffer);
}

CASE(overwritten_setting, "leak", DEFAULT)
{
	static char *volatile value;

	free(value);
	value = strdup("default"); /* @overwritten_setting */
	free_if_clean(value);
	value = strdup("from the command line");
}

CASE(member_not_freed, "leak", DEFAULT)
{
	struct user {
		long id;
		char *name;
	} *user = malloc(sizeof(*user));

	user->name = strdup("root"); /* @member_not_freed */
	free_if_clean(user->name);
	free(user);
}

CASE(rows_not_freed, "leak", DEFAULT)
{
	double **matrix = malloc(10 * sizeof(*matrix));

	for (int row = 0; row < 10; row++)
		matrix[row] = calloc(10, sizeof(**matrix)); /* @rows_not_freed */
	for (int row = bug; row < 10; row++)
		free(matrix[row]);
	free(matrix);
}

CASE(whole_list, "leak", DEFAULT)
{
	struct node *head = malloc(sizeof(*head)); /* @whole_list */

	head->next = make_list(many(1000));
	free_list(bug ? NULL : head);
}

struct tree {
	struct tree *left, *right;
};

static struct tree *grow(int depth)
{
	struct tree *tree = calloc(1, sizeof(*tree)); /* @right_subtrees */

	if (depth > 0) {
		tree->left = grow(depth - 1);
		tree->right = grow(depth - 1);
	}
	return tree;
}

static void fell(struct tree *tree)
{
	if (tree) {
		fell(tree->left);
		fell(bug ? NULL : tree->right);
		free(tree);
	}
}

CASE(right_subtrees, "leak", DEFAULT)
{
	fell(grow(4));
}

CASE(ring, "leak", DEFAULT)
{
	struct node *nodes[3];

	for (int i = 0; i < 3; i++)
		nodes[i] = calloc(1, sizeof(*nodes[i])); /* @ring */
	for (int i = 0; i < 3; i++)
		nodes[i]->next = nodes[(i + 1) % 3];
	for (int i = 0; i < 3; i++)
		free_if_clean(nodes[i]);
}

CASE(one_in_a_busy_site, "leak", DEFAULT)
{
	for (int i = 0; i < many(BUSY); i++) {
		char *request = malloc(48); /* @one_in_a_busy_site */

		if (!bug || i != BUSY - 1000)
			free(request);
	}
}

CASE(empty_leak, "leak", DEFAULT)
{
	free_if_clean(malloc(0)); /* @empty_leak */
}

CASE(large_leak, "leak", DEFAULT)
{
	free_if_clean(malloc(10 << 20)); /* @large_leak */
}

CASE(aligned_leak, "leak", DEFAULT)
{
	free_if_clean(aligned_alloc(256, 1024)); /* @aligned_leak */
}

CASE(failed_realloc, "leak", DEFAULT)
{
	char *buffer = malloc(64); /* @failed_realloc */
	char *grown = realloc(buffer, PTRDIFF_MAX / 2);

	free(bug || grown ? grown : buffer);
}

CASE(getline_buffer, "leak", DEFAULT)
{
	FILE *file = fdopen(pipe_holding("one line\n"), "r");
	char *line = NULL;
	size_t capacity = 0;

	use(getline(&line, &capacity, file)); /* @getline_buffer */
	free_if_clean(line);
	fclose(file);
}

CASE(asprintf_result, "leak", DEFAULT)
{
	char *message = NULL;

	use(asprintf(&message, "error %d", 2)); /* @asprintf_result */
	free_if_clean(message);
}

CASE(directory_left_open, "leak", DEFAULT)
{
	DIR *directory = opendir("/"); /* @directory_left_open */

	if (!bug)
		closedir(directory);
}

CASE(regex_not_freed, "leak", DEFAULT)
{
	regex_t pattern;

	regcomp(&pattern, "^[a-z]+$", REG_EXTENDED); /* @regex_not_freed */
	if (!bug)
		regfree(&pattern);
}

static void *keep_in_tls(void *unused)
{
	static _Thread_local char *volatile scratch;

	scratch = malloc(200); /* @finished_threads_tls */
	free_if_clean(scratch);
	return unused;
}

CASE(finished_threads_tls, "leak", DEFAULT)
{
	in_thread(keep_in_tls, NULL);
}

static void *keep_in_key(void *key)
{
	pthread_setspecific(*(pthread_key_t *)key, malloc(72)); /* @key_without_destructor */
	return NULL;
}

CASE(key_without_destructor, "leak", DEFAULT)
{
	pthread_key_t key;

	pthread_key_create(&key, bug ? NULL : free);
	in_thread(keep_in_key, &key);
	pthread_key_delete(key);
}

CASE(leak_in_child, "leak", DEFAULT)
{
	if (!warming_up && fork() == 0)
		free_if_clean(strdup("child's")); /* @leak_in_child */
	else
		wait(NULL);
}
// NOLINTEND(clang-analyzer-unix.Malloc)
// NOLINTEND(clang-analyzer-optin.portability.UnixAPI)
