/* bounds.c - the program's own loads and stores, outside a block. */
// NOLINTBEGIN(bugprone-not-null-terminated-result)
// NOLINTBEGIN(clang-analyzer-optin.portability.UnixAPI)
#include "tests/victims/detection/case.h"

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

CASE(loop_one_too_far, "overflow", DEFAULT)
{
	int *squares = malloc(8 * sizeof(*squares));

	for (int i = 0; i < 8 + bug; i++)
		squares[i] = i * i; /* @loop_one_too_far */
	free(squares);
}

CASE(sum_one_too_far, "overflow", DEFAULT)
{
	long *values = calloc(10, sizeof(*values));

	for (int i = 0; i < 10 + bug; i++)
		use(values[i]); /* @sum_one_too_far */
	free(values);
}

CASE(terminator_in_padding, "overflow", DEFAULT)
{
	char *copy = malloc(5 + !bug);

	memcpy(copy, "hello", 5);
	copy[5] = '\0'; /* @terminator_in_padding */
	free(copy);
}

CASE(size_of_pointer, "overflow", DEFAULT)
{
	struct box {
		double left, top, right, bottom;
	} *box = malloc(bug ? sizeof(box) : sizeof(*box));

	box->bottom = 1.0; /* @size_of_pointer */
	free(box);
}

CASE(count_for_bytes, "overflow", DEFAULT)
{
	int *counts = malloc(bug ? 64 : 64 * sizeof(*counts));

	for (int i = 0; i < 64; i++)
		counts[i] = i; /* @count_for_bytes */
	free(counts);
}

CASE(argv_without_null, "overflow", DEFAULT)
{
	const char **words = malloc((2 + !bug) * sizeof(*words));

	words[0] = "ls";
	words[1] = "-l";
	words[2] = NULL; /* @argv_without_null */
	free(words);
}

CASE(flexible_member, "overflow", DEFAULT)
{
	struct packet {
		long length, sequence;
		char body[];
	} *packet = malloc(sizeof(*packet) + (bug ? 0 : 4));

	packet->body[0] = 'A'; /* @flexible_member */
	free(packet);
}

CASE(swapped_dimensions, "overflow", DEFAULT)
{
	enum { ROWS = 4, COLUMNS = 16 };
	float *image = calloc(ROWS * COLUMNS, sizeof(*image));
	int row = 3;
	int column = 15;
	int index = bug ? column * COLUMNS + row : row * COLUMNS + column;

	use((long)image[index]); /* @swapped_dimensions */
	free(image);
}

CASE(wrapped_size, "overflow", DEFAULT)
{
	size_t wanted = 65536 + 32;
	char *buffer = malloc(bug ? (uint16_t)wanted : wanted);

	buffer[2000] = 1; /* @wrapped_size */
	free(buffer);
}

CASE(bitmap_rounded_down, "overflow", DEFAULT)
{
	unsigned char *bits = calloc((100 + (bug ? 0 : 7)) / 8, 1);

	bits[99 / 8] = 1 << (99 % 8); /* @bitmap_rounded_down */
	free(bits);
}

CASE(empty_block, "overflow", DEFAULT)
{
	char *text = malloc(!bug);

	text[0] = '\0'; /* @empty_block */
	free(text);
}

CASE(shrunk_by_realloc, "overflow", DEFAULT)
{
	char *line = realloc(malloc(256), 64);

	line[bug ? 100 : 63] = '\n'; /* @shrunk_by_realloc */
	free(line);
}

CASE(grown_too_late, "overflow", DEFAULT)
{
	size_t capacity = 2;
	long *items = malloc(capacity * sizeof(*items));

	for (size_t count = 0; count < 3; count++) {
		if (bug ? count > capacity : count == capacity)
			items = realloc(items, (capacity *= 2) * sizeof(*items));
		items[count] = 7; /* @grown_too_late */
	}
	free(items);
}

CASE(bytewise_growth, "overflow", DEFAULT)
{
	char *text = malloc(1);
	int count = many(1000);

	for (int length = 0; length < count; length++) {
		text = realloc(text, length + 1);
		text[length] = 'x';
	}
	text[count - !bug] = '\0'; /* @bytewise_growth */
	free(text);
}

CASE(long_in_room_for_int, "overflow", DEFAULT)
{
	long *total = hidden(calloc(1, bug ? sizeof(int) : sizeof(long)));

	if (*total > 100) /* @long_in_room_for_int */
		use(1);
	free(total);
}

CASE(aligned_block, "overflow", DEFAULT)
{
	float *samples = aligned_alloc(64, 32 * sizeof(*samples));

	samples[31 + bug] = 1.0F; /* @aligned_block */
	free(samples);
}

CASE(page_aligned_block, "overflow", DEFAULT)
{
	char *sector = memalign(4096, 512);

	sector[511 + bug] = 0x55; /* @page_aligned_block */
	free(sector);
}

CASE(large_write, "overflow", DEFAULT)
{
	char *frame = malloc(3 << 20);

	frame[(3 << 20) - !bug] = 1; /* @large_write */
	free(frame);
}

CASE(large_read, "overflow", DEFAULT)
{
	int *table = calloc(1 << 18, sizeof(*table));

	use(table[bug ? (1 << 18) + 200 : 200]); /* @large_read */
	free(table);
}

CASE(huge_sparse_block, "overflow", DEFAULT)
{
	char *arena = malloc(1 << 27);

	arena[(1 << 27) - !bug] = 1; /* @huge_sparse_block */
	free(arena);
}

CASE(damaged_never_freed, "overflow", DEFAULT)
{
	static char *volatile name;

	free(name);
	name = malloc(9);
	name[8 + bug] = '!'; /* @damaged_never_freed */
}

static void *clear_slots(void *slots)
{
	for (int i = 0; i < 4 + bug; i++)
		((volatile long *)slots)[i] = 0; /* @overflow_in_thread */
	return NULL;
}

CASE(overflow_in_thread, "overflow", DEFAULT)
{
	long *slots = malloc(4 * sizeof(*slots));

	in_thread(clear_slots, slots);
	free(slots);
}

CASE(overflow_in_child, "overflow", DEFAULT)
{
	char *reply = malloc(16);

	if (!warming_up && fork() == 0) {
		reply[15 + bug] = '\0'; /* @overflow_in_child */
		_exit(0);
	}
	wait(NULL);
	free(reply);
}

CASE(late_write, "overflow", DEFAULT)
{
	for (int i = 1; i <= many(BUSY); i++) {
		char *record = malloc(32);

		record[31 + (bug && i == BUSY)] = '\0'; /* @late_write */
		free(record);
	}
}

CASE(new_site_in_busy_program, "overflow", DEFAULT)
{
	struct node *list = make_list(many(BUSY));
	int *totals = calloc(12, sizeof(*totals));

	use(totals[11 + bug]); /* @new_site_in_busy_program */
	free(totals);
	free_list(list);
}

CASE(late_read, "overflow", DEFAULT)
{
	for (int i = 1; i <= many(BUSY); i++) {
		long *pair = calloc(2, sizeof(*pair));

		use(pair[1 + (bug && i == BUSY)]); /* @late_read */
		free(pair);
	}
}

CASE(unterminated_scan, "overflow", DEFAULT)
{
	char *word = memcpy(malloc(7), bug ? "example" : "sample", 7);

	for (size_t i = 0; i < 8 && word[i]; i++) /* @unterminated_scan */
		use((long)i);
	free(word);
}

CASE(lookahead_past_end, "overflow", DEFAULT)
{
	char *input = memcpy(malloc(3), "a+\\", 3);

	for (int i = 0; i < 3; i++)
		if (input[i] == '\\' && (bug || i + 1 < 3))
			use(input[i + 1]); /* @lookahead_past_end */
	free(input);
}

CASE(int_in_padding, "overflow", DEFAULT)
{
	int *sorted = calloc(5, sizeof(*sorted));

	for (int i = 0; i < 4 + bug; i++)
		use(sorted[i + 1] - sorted[i]); /* @int_in_padding */
	free(sorted);
}

CASE(pointer_in_padding, "overflow", DEFAULT)
{
	char **names = calloc(3, sizeof(*names));

	use((long)names[2 + bug]); /* @pointer_in_padding */
	free(names);
}

CASE(empty_stack_push, "underflow", DEFAULT)
{
	int *stack = malloc(16 * sizeof(*stack));
	int top = bug ? -1 : 0;

	stack[top] = 42; /* @empty_stack_push */
	free(stack);
}

CASE(chomp_empty_line, "underflow", DEFAULT)
{
	char *line = strdup(bug ? "" : "\n");

	line[strlen(line) - 1] = '\0'; /* @chomp_empty_line */
	free(line);
}

CASE(digits_backwards, "underflow", DEFAULT)
{
	char *digits = malloc(bug ? 8 : 20);
	char *cursor = digits + (bug ? 8 : 20);

	for (uint64_t value = UINT64_MAX; value; value /= 10)
		*--cursor = (char)('0' + value % 10); /* @digits_backwards */
	free(digits);
}

CASE(header_smashed, "underflow", DEFAULT)
{
	long *table = calloc(8, sizeof(*table));

	table[bug ? -3 : 3] = 1000; /* @header_smashed */
	free(table);
}

CASE(large_underflow, "underflow", DEFAULT)
{
	double *series = calloc(100000, sizeof(*series));

	series[-bug] = 1.5; /* @large_underflow */
	free(series);
}

CASE(late_underflow, "underflow", DEFAULT)
{
	for (int i = 1; i <= many(BUSY); i++) {
		short *cells = malloc(10 * sizeof(*cells));

		cells[-(bug && i == BUSY)] = 1; /* @late_underflow */
		free(cells);
	}
}

CASE(insertion_sort, "underflow", DEFAULT)
{
	int *values = calloc(4, sizeof(*values));
	int slot = 2;

	while ((bug || slot > 0) && values[slot - 1] == 0) /* @insertion_sort */
		slot--;
	use(slot);
	free(values);
}

CASE(signed_char_index, "underflow", DEFAULT)
{
	char *classes = calloc(256, 1);
	volatile signed char letter = -23;

	use(classes[bug ? letter : (unsigned char)letter]); /* @signed_char_index */
	free(classes);
}

CASE(index_not_found, "underflow", DEFAULT)
{
	long *prices = calloc(1000, sizeof(*prices));
	volatile int index = -1;

	if (bug || index >= 0)
		use(prices[index]); /* @index_not_found */
	free(prices);
}

CASE(row_above_image, "underflow", DEFAULT)
{
	char *pixels = calloc(640, 480);

	for (int row = !bug; row < 480; row++)
		use(pixels[(row - 1) * 640]); /* @row_above_image */
	free(pixels);
}

CASE(stack_array, "overflow", UNSEEN)
{
	struct {
		char name[24];
	} local;
	char *volatile name = local.name;

	use(name[23] = 0);
	use(name[23 + bug]); /* @stack_array */
}

CASE(global_array, "overflow", UNSEEN)
{
	static int limits[5] = { 1 };
	int *volatile first = limits;

	use(first[4 + bug]); /* @global_array */
}

CASE(member_into_member, "overflow", UNSEEN)
{
	struct account {
		char name[8];
		long balance;
	} *account = calloc(1, sizeof(*account));
	char *volatile name = account->name;

	name[7 + bug] = 'x'; /* @member_into_member */
	free(account);
}
// NOLINTEND(clang-analyzer-optin.portability.UnixAPI)
// NOLINTEND(bugprone-not-null-terminated-result)
