/* parser.c - reads "key=value" lines. Its error paths have the bug that its argument names. */
// NOLINTBEGIN(clang-analyzer-core.NullDereference)
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct entry {
	char *key, *value;
};

struct table {
	struct entry *entries;
	size_t count;
};

static const char *bug;

static int has(const char *name)
{
	return strcmp(bug, name) == 0;
}

static int parse_entry(struct entry *entry, const char *line)
{
	size_t length = strcspn(line, "=");

	entry->key = malloc(length + 1); /* @key */
	if (!entry->key && !has("crash"))
		return 0;
	entry->key[length] = '\0'; /* @unchecked */
	memcpy(entry->key, line, length);

	entry->value = strdup(line + length);
	if (entry->value)
		return 1;
	if (has("abort"))
		abort();
	while (has("hang"))
		getchar();
	if (!has("leak"))
		free(entry->key);
	if (has("double-free"))
		free(entry->key); /* @again */
	return 0;
}

static int append(struct table *table, struct entry entry)
{
	size_t size = (table->count + 1) * sizeof(entry);
	struct entry *grown = realloc(table->entries, size); /* @grow */

	if (!grown && has("realloc"))
		*table = (struct table){ 0 };
	if (!grown) {
		free(entry.key);
		free(entry.value);
		return 0;
	}
	table->entries = grown;
	table->entries[table->count++] = entry;
	return 1;
}

int main(int argc, char **argv)
{
	struct table table = { 0 };
	struct entry entry;
	char line[80];
	int parsed = 1;

	bug = argc > 1 ? argv[1] : "";
	while (parsed && fgets(line, sizeof(line), stdin))
		parsed = parse_entry(&entry, line) && append(&table, entry);
	printf("%zu entries\n", table.count);
	while (table.count--) {
		free(table.entries[table.count].key);
		free(table.entries[table.count].value);
	}
	free(table.entries);
	if (has("death-test") && fflush(stdout) == 0 && fork() == 0)
		*(volatile int *)(intptr_t)parsed = 0;
	wait(NULL);
	return !parsed;
}
// NOLINTEND(clang-analyzer-unix.Malloc)
// NOLINTEND(clang-analyzer-core.NullDereference)
