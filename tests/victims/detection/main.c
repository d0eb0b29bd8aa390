/* main.c - runs one case: `NAME bug` or `NAME clean`. With a third argument, `warm`, the clean twin
 * first runs 10,000 times. Without arguments, lists the cases. Also compiled as C++. */
#include "tests/victims/detection/case.h"

#include <pthread.h>
#include <unistd.h>

enum { WARM_UP_ROUNDS = 10000, MAX_DESCRIPTORS = 4 };

bool bug, warming_up;
static struct bug_case *cases, **last = &cases;
static volatile long sink;

void add_case(struct bug_case *entry)
{
	*last = entry;
	last = &entry->next;
}

void use(long value)
{
	sink = value;
}

long opaque(long value)
{
	return value;
}

void *hidden(void *block)
{
	return block;
}

int many(int count)
{
	return warming_up ? 2 : count;
}

void *cleared(void *block, size_t size)
{
	return bug ? block : memset(block, 0, size);
}

struct node *make_list(int count)
{
	struct node *list = NULL;

	for (int key = 0; key < count; key++) {
		struct node *node = (struct node *)malloc(sizeof(*node));

		node->next = list;
		node->key = key;
		list = node;
	}
	return list;
}

void free_list(struct node *list)
{
	while (list) {
		struct node *next = list->next;

		free(list);
		list = next;
	}
}

void in_thread(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	pthread_create(&thread, NULL, function, argument);
	pthread_join(thread, NULL);
}

int pipe_holding(const char *text)
{
	int ends[2];

	if (pipe(ends) != 0 || write(ends[1], text, strlen(text)) < 0)
		abort();
	close(ends[1]);
	return ends[0];
}

/* Every round makes the same call, so that the last one has no stack that is new. */
static void run_rounds(const struct bug_case *entry, bool with_bug, int warm_up_rounds)
{
	int first_descriptor = dup(STDOUT_FILENO);

	for (volatile int left = warm_up_rounds; left >= 0; left--) {
		for (int i = 0; i < MAX_DESCRIPTORS; i++)
			close(first_descriptor + i);
		warming_up = left > 0;
		bug = with_bug && !warming_up;
		entry->run();
	}
}

int main(int argc, char **argv)
{
	for (const struct bug_case *entry = cases; entry; entry = entry->next) {
		if (argc == 1) {
			printf("%s\t%s\t%s\n", entry->name, entry->kind, entry->needs);
		} else if (argc >= 3 && strcmp(argv[1], entry->name) == 0) {
			run_rounds(entry, strcmp(argv[2], "bug") == 0,
				   argc > 3 ? WARM_UP_ROUNDS : 0);
			/* Unbuffered, so that a test can tell whether the case ran to its end. */
			return write(STDOUT_FILENO, "finished\n", strlen("finished\n")) < 0;
		}
	}
	return argc == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
