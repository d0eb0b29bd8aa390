/* Bugs for the report to word; each argument names one to commit. */
// NOLINTBEGIN(clang-analyzer-optin.portability.UnixAPI)
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include <stdlib.h>
#include <string.h>

struct node {
	struct node *next;
};

static void *volatile sink;
static struct node *cache;

static struct node *new_node(struct node *next)
{
	struct node *node = malloc(sizeof(*node));

	node->next = next;
	return node;
}

static void lose_two(void)
{
	sink = malloc(10);
	sink = malloc(200);
}

static void lose_ring(void)
{
	struct node *last = new_node(NULL);

	last->next = new_node(last);
}

static void use_after_free(void)
{
	char *block = malloc(24);

	free(block);
	for (int i = 0; i < 3; i++)
		memset(block, 0, 1);
}

static void fill_cache(void)
{
	cache = new_node(NULL);
	cache = new_node(cache);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (strcmp(argv[i], "two") == 0)
			lose_two();
		else if (strcmp(argv[i], "ring") == 0)
			lose_ring();
		else if (strcmp(argv[i], "stale") == 0)
			use_after_free();
		else if (strcmp(argv[i], "keep") == 0)
			fill_cache();
		else if (strcmp(argv[i], "zero") == 0)
			sink = realloc(malloc(1), 0);
	}
	sink = NULL;
	return 0;
}
// NOLINTEND(clang-analyzer-unix.Malloc)
// NOLINTEND(clang-analyzer-optin.portability.UnixAPI)
