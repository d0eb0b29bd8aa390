/* Bugs for which release 0.1.0 wrote the files in tests/data/legacy/; each argument commits one.
 * Those files know the functions' names and the text of their lines, so edit neither. */
// NOLINTBEGIN(clang-analyzer-unix.Malloc,clang-analyzer-core.*,clang-analyzer-security.*)
#include <stdlib.h>
#include <string.h>

struct node {
	struct node *next;
	long key, value;
};

static volatile long sink;
static char *kept;
static int peek;

static void fence_at_free(void)
{
	char *name = malloc(10);

	name[10] = 1;
	name[11] = 1;
	if (peek)
		sink = name[12] == 1;
	free(name);
}

static void fence_at_exit(void)
{
	kept = malloc(20);
	kept[-1] = 1;
}

static void increment(void)
{
	int *counts = calloc(3, sizeof(*counts));

	counts[3]++;
	free(counts);
}

static void write_freed(void)
{
	struct node *node = malloc(sizeof(*node));

	free(node);
	node->key = 1;
}

static long value_of(const struct node *node)
{
	return node->value;
}

static void read_freed(void)
{
	struct node *node = calloc(1, sizeof(*node));

	free(node);
	sink = node->key;
	sink = value_of(node);
}

static void read_past(void)
{
	long *row = calloc(4, sizeof(*row));

	sink = row[4];
	free(row);
}

static void copy_past(void)
{
	char *copy = malloc(5);

	strcpy(copy, "fence");
	free(copy);
}

static void lose(void)
{
	sink = (long)malloc(30);
	sink = 0;
}

static void follow_freed(void)
{
	struct node *node = calloc(1, sizeof(*node));

	node->next = node;
	free(node);

	struct node *next = node->next;

	sink = next->key;
}

static void follow_unset(void)
{
	struct node *node = malloc(sizeof(*node));

	sink = node->next->key;
	free(node);
}

/* Not in the stored files. */
static void fresh(void)
{
	char *name = malloc(10);

	name[10] = 1;
	free(name);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*commit)(void);
	} bugs[] = {
		{ "fence-at-free", fence_at_free },
		{ "fence-at-exit", fence_at_exit },
		{ "increment", increment },
		{ "write-freed", write_freed },
		{ "read-freed", read_freed },
		{ "read-past", read_past },
		{ "copy-past", copy_past },
		{ "lose", lose },
		{ "follow-freed", follow_freed },
		{ "follow-unset", follow_unset },
		{ "fresh", fresh },
	};

	for (int i = 1; i < argc; i++) {
		peek |= strcmp(argv[i], "peek") == 0;
		for (size_t j = 0; j < sizeof(bugs) / sizeof(*bugs); j++)
			if (strcmp(argv[i], bugs[j].name) == 0)
				bugs[j].commit();
	}
	return 0;
}
// NOLINTEND(clang-analyzer-unix.Malloc,clang-analyzer-core.*,clang-analyzer-security.*)
