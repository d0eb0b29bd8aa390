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

/* With the bug, as malloc() left it. */
static void *cleared(void *block, size_t size)
{
	return bug ? block : memset(block, 0, size);
}

CASE(unset_next_followed, "uninitialized", DEFAULT)
{
	struct node *list = cleared(malloc(sizeof(*list)), sizeof(*list));

	list->key = 1;
	if (list->next)
		use(list->next->key); /* @unset_next_followed */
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

	if (settings->on_close)
		settings->on_close(0); /* @unset_callback */
	free(settings);
}

CASE(unset_buckets_after_growth, "uninitialized", DEFAULT)
{
	struct node **buckets = realloc(calloc(4, sizeof(*buckets)), 8 * sizeof(*buckets));

	cleared(buckets + 4, 4 * sizeof(*buckets));
	for (int i = 0; i < 8; i++)
		if (buckets[i])
			use(buckets[i]->key); /* @unset_buckets_after_growth */
	free(buckets);
}

CASE(branch_on_unset_member, "uninitialized", THOROUGH)
{
	struct settings *settings = malloc(sizeof(*settings)); /* @branch_on_unset_member */

	settings->title = NULL;
	cleared(&settings->width, sizeof(settings->width));
	puts(settings->width ? "fixed width" : "automatic width");
	free(settings);
}

CASE(unset_accumulator, "uninitialized", THOROUGH)
{
	unsigned *histogram = malloc(8 * sizeof(*histogram)); /* @unset_accumulator */

	cleared(histogram, 8 * sizeof(*histogram));
	for (unsigned i = 0; i < 100; i++)
		histogram[i % 8]++;
	printf("%u\n", histogram[3]);
	free(histogram);
}

CASE(memset_counts_elements, "uninitialized", THOROUGH)
{
	int *seen = malloc(16 * sizeof(*seen)); /* @memset_counts_elements */

	memset(seen, 0, bug ? 16 : 16 * sizeof(*seen));
	puts(seen[9] ? "duplicate" : "new");
	free(seen);
}

CASE(unset_bit_decides_status, "uninitialized", THOROUGH)
{
	unsigned char *flags = malloc(1); /* @unset_bit_decides_status */

	cleared(flags, 1);
	*flags |= 1;
	if (*flags & 2)
		exit(EXIT_FAILURE);
	free(flags);
}

CASE(short_read_ignored, "uninitialized", THOROUGH)
{
	unsigned char *header = malloc(8); /* @short_read_ignored */
	ssize_t length = read(pipe_holding("abc"), header, 8);

	printf("version %d\n", bug || length == 8 ? header[7] : 0);
	free(header);
}

CASE(unset_among_many_sites, "uninitialized", THOROUGH)
{
	struct node *before = make_list(100);
	char *title = strdup("total");
	long *total = malloc(sizeof(*total)); /* @unset_among_many_sites */
	struct node *after = make_list(100);

	cleared(total, sizeof(*total));
	printf("%s %ld\n", title, *total ^ before->key ^ after->key);
	free_list(after);
	free(total);
	free(title);
	free_list(before);
}

CASE(padding_written_to_file, "uninitialized", THOROUGH)
{
	struct record {
		char tag;
		long value;
	} *record = malloc(sizeof(*record)); /* @padding_written_to_file */
	char name[] = "/tmp/fencepost-record-XXXXXX";
	int fd = mkstemp(name);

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
