/* unset.c - heap bytes that are used before they are written. */
// NOLINTBEGIN(clang-analyzer-core.CallAndMessage)
// NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult)
// NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign)
// NOLINTBEGIN(clang-analyzer-core.uninitialized.Branch)
#include "tests/victims/detection/case.h"

#include <fcntl.h>
#include <unistd.h>

struct settings {
	char *title;
	void (*on_close)(long);
	int width;
	bool verbose;
};

CASE(unset_next_followed, "uninitialized", DEFAULT)
{
	struct node *list = cleared(malloc(sizeof(*list)), sizeof(*list));

	list->key = 1;
	if (list->next) /* @unset_next_followed */
		use(list->next->key);
	free(list);
}

CASE(unset_member_freed, "uninitialized", DEFAULT)
{
	struct settings *settings = cleared(malloc(sizeof(*settings)), sizeof(*settings));

	free(settings->title); /* @unset_member_freed */
	free(settings);
}

CASE(unset_callback, "uninitialized", DEFAULT)
{
	struct settings *settings = cleared(malloc(sizeof(*settings)), sizeof(*settings));

	if (settings->on_close) /* @unset_callback */
		settings->on_close(0);
	free(settings);
}

CASE(unset_buckets_after_growth, "uninitialized", DEFAULT)
{
	struct node **buckets = realloc(calloc(4, sizeof(*buckets)), 8 * sizeof(*buckets));

	cleared(buckets + 4, 4 * sizeof(*buckets));
	for (int i = 0; i < 8; i++)
		if (buckets[i]) /* @unset_buckets_after_growth */
			use(buckets[i]->key);
	free(buckets);
}

CASE(branch_on_unset_member, "uninitialized", DEFAULT)
{
	struct settings *settings = malloc(sizeof(*settings));

	settings->title = NULL;
	cleared(&settings->width, sizeof(settings->width));
	puts(settings->width ? "fixed width" : "automatic width"); /* @branch_on_unset_member */
	free(settings);
}

CASE(unset_accumulator, "uninitialized", DEFAULT)
{
	unsigned *histogram = malloc(8 * sizeof(*histogram));

	cleared(histogram, 8 * sizeof(*histogram));
	for (unsigned i = 0; i < 100; i++)
		histogram[i % 8]++;
	printf("%u\n", histogram[3]); /* @unset_accumulator */
	free(histogram);
}

CASE(memset_counts_elements, "uninitialized", DEFAULT)
{
	int *seen = malloc(16 * sizeof(*seen));

	memset(seen, 0, bug ? 16 : 16 * sizeof(*seen));
	puts(seen[9] ? "duplicate" : "new"); /* @memset_counts_elements */
	free(seen);
}

CASE(unset_bit_decides_status, "uninitialized", DEFAULT)
{
	unsigned char *flags = malloc(1);

	cleared(flags, 1);
	*flags |= 1;
	if (*flags & 2) /* @unset_bit_decides_status */
		exit(EXIT_FAILURE);
	free(flags);
}

CASE(short_read_ignored, "uninitialized", DEFAULT)
{
	unsigned char *header = malloc(8);
	ssize_t length = read(pipe_holding("abc"), header, 8);

	printf("version %d\n", bug || length == 8 ? header[7] : 0); /* @short_read_ignored */
	free(header);
}

CASE(unset_among_many_sites, "uninitialized", DEFAULT)
{
	struct node *before = make_list(100);
	char *title = strdup("total");
	long *total = malloc(sizeof(*total));
	struct node *after = make_list(100);

	cleared(total, sizeof(*total));
	printf("%s %ld\n", title, *total ^ before->key ^ after->key); /* @unset_among_many_sites */
	free_list(after);
	free(total);
	free(title);
	free_list(before);
}

CASE(unset_in_strlen, "uninitialized", DEFAULT)
{
	char *label = cleared(malloc(16), 16);

	strncpy(label, "truncated", 5);
	label[15] = '\0';
	use((long)strlen(label)); /* @unset_in_strlen */
	free(label);
}

CASE(unset_in_strcat, "uninitialized", DEFAULT)
{
	char *path = cleared(malloc(32), 32);

	path[8] = '\0';
	strcat(path, "/etc"); /* @unset_in_strcat */ // NOLINT(*.strcpy)
	free(path);
}

CASE(unset_padding_in_memcmp, "uninitialized", DEFAULT)
{
	struct key {
		char table;
		int row;
	} *keys = cleared(malloc(2 * sizeof(*keys)), 2 * sizeof(*keys));

	keys[0].table = keys[1].table = 't';
	keys[0].row = keys[1].row = 7;
	// NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c)
	use(memcmp(&keys[0], &keys[1], sizeof(*keys))); /* @unset_padding_in_memcmp */
	free(keys);
}

CASE(unset_after_snprintf, "uninitialized", DEFAULT)
{
	char *line = cleared(malloc(40), 40);

	snprintf(line, 40, "%d", 200);
	if (line[4] == 'O') /* @unset_after_snprintf */
		use(1);
	free(line);
}

CASE(padding_written_to_file, "uninitialized", THOROUGH)
{
	struct record {
		char tag;
		long value;
	} *record = malloc(sizeof(*record)); /* @padding_written_to_file */
	char name[] = "/tmp/fencepost-record-XXXXXX";
	/* Thousands of files would make each rerun slow. */
	int fd = warming_up ? open("/dev/null", O_WRONLY) : mkstemp(name);

	if (!warming_up)
		unlink(name);
	cleared(record, sizeof(*record));
	record->tag = 'v';
	record->value = 1;
	use(write(fd, record, sizeof(*record)));
	free(record);
}
// NOLINTEND(clang-analyzer-core.uninitialized.Branch)
// NOLINTEND(clang-analyzer-core.uninitialized.Assign)
// NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult)
// NOLINTEND(clang-analyzer-core.CallAndMessage)
