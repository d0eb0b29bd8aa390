/* decisions.c - branches and addresses that depend on heap bytes that were never written. */
// NOLINTBEGIN(clang-analyzer-core.*)
#include "tests/victims/detection/case.h"

#include <ctype.h>

struct connection {
	int descriptor;
	bool closing;
	char mode;
	unsigned short port;
	int retries;
	long deadline;
	float loss;
	double latency;
	long double total;
	enum { IDLE, READING, WRITING, DRAINING, CLOSED, FAILED } state;
	unsigned secure : 1, version : 3;
	const char *peer;
	char name[16];
};

/* With the bug, only the descriptor is set. */
static struct connection *connect_to(int descriptor)
{
	struct connection *connection = cleared(malloc(sizeof(*connection)), sizeof(*connection));

	connection->descriptor = descriptor;
	return hidden(connection);
}

CASE(unset_bool, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);

	if (connection->closing) /* @unset_bool */
		use(1);
	free(connection);
}

CASE(unset_char, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);

	if (connection->mode == 'w') /* @unset_char */
		use(1);
	free(connection);
}

CASE(unset_short, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);

	if (connection->port < 1024) /* @unset_short */
		use(1);
	free(connection);
}

CASE(unset_int_in_sum, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);
	long limit = opaque(5);

	if (connection->retries + 1 > limit) /* @unset_int_in_sum */
		use(1);
	free(connection);
}

CASE(unset_long_in_local, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);
	long now = opaque(1000);
	long left = connection->deadline - now;

	if (left < 0) /* @unset_long_in_local */
		use(left);
	free(connection);
}

CASE(unset_float, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);

	if (connection->loss > 0.25F) /* @unset_float */
		use(1);
	free(connection);
}

/* As Clang compares floats when it may use AVX. */
CASE(unset_float_in_avx, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);
	float loss;

	if (__builtin_cpu_supports("avx"))
		__asm__ volatile(/* @unset_float_in_avx */
				 "vmovss %1, %0; vucomiss %2, %0; ja 1f; nop; 1:"
				 : "=&x"(loss)
				 : "m"(connection->loss), "x"(0.25F)
				 : "cc");
	else if (connection->loss > 0.25F) /* @unset_float_in_avx */
		use(1);
	free(connection);
}

CASE(unset_double_scaled, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);

	if (connection->latency * 1000 > 50) /* @unset_double_scaled */
		use(1);
	free(connection);
}

CASE(unset_comparison_kept, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);
	volatile int slow = connection->latency > 0.1;

	if (slow) /* @unset_comparison_kept */
		use(1);
	free(connection);
}

CASE(unset_long_double, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);

	if (connection->total > 1) /* @unset_long_double */
		use(1);
	free(connection);
}

CASE(unset_bit_field, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);

	if (connection->version == 2) /* @unset_bit_field */
		use(1);
	free(connection);
}

CASE(unset_switch, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);

	switch (connection->state) { /* @unset_switch */
	case READING:
		use(connection->descriptor);
		break;
	case WRITING:
		puts("writing");
		break;
	case DRAINING:
		fflush(stdout);
		break;
	case CLOSED:
		hidden(connection);
		break;
	case FAILED:
		abort();
	default:
		break;
	}
	free(connection);
}

CASE(unset_pointer_tested, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);

	if (!connection->peer) /* @unset_pointer_tested */
		use(1);
	free(connection);
}

CASE(unset_pointer_followed, "uninitialized", DEFAULT)
{
	struct node *node = malloc(sizeof(*node));

	node->key = 1;
	if (!bug)
		node->next = node;
	use(((struct node *)hidden(node))->next->key); /* @unset_pointer_followed */
	free(node);
}

CASE(unset_index, "uninitialized", DEFAULT)
{
	static int weights[256];
	unsigned char *symbols = cleared(malloc(8), 8);

	hidden(weights);
	use(weights[symbols[5]]); /* @unset_index */
	free(symbols);
}

CASE(unset_masked_index, "uninitialized", DEFAULT)
{
	struct ring {
		unsigned head;
		long slots[16];
	} *ring = cleared(malloc(sizeof(*ring)), sizeof(*ring));

	ring->slots[ring->head & 15] = 1; /* @unset_masked_index */
	free(ring);
}

CASE(unset_character_class, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);

	use(isdigit((unsigned char)connection->name[0])); /* @unset_character_class */
	free(connection);
}

CASE(unset_loop_bound, "uninitialized", DEFAULT)
{
	unsigned char *count = cleared(malloc(1), 1);

	for (int i = 0; i < *count; i++) /* @unset_loop_bound */
		use(i);
	free(count);
}

CASE(unset_last_element, "uninitialized", DEFAULT)
{
	int *distances = malloc(10 * sizeof(*distances));

	for (int i = 0; i < 10 - bug; i++)
		distances[i] = i;
	for (int i = 0; i < 10; i++)
		if (distances[i] > 100) /* @unset_last_element */
			use(i);
	free(distances);
}

CASE(unset_deep_in_large_block, "uninitialized", UNSEEN)
{
	enum { SIDE = 1000, MIDDLE = SIDE * SIDE / 2 };
	short *depths = malloc(SIDE * SIDE * sizeof(*depths));

	cleared(depths + MIDDLE, SIDE * sizeof(*depths));
	if (depths[MIDDLE + 7] > 0) /* @unset_deep_in_large_block */
		use(1);
	free(depths);
}

CASE(unset_in_large_block, "uninitialized", DEFAULT)
{
	unsigned char *frame = malloc(1 << 20);

	cleared(frame + 5000, 1);
	if (frame[5000] == 0xff) /* @unset_in_large_block */
		use(1);
	free(frame);
}

CASE(unset_in_aligned_block, "uninitialized", DEFAULT)
{
	float *samples = cleared(aligned_alloc(64, 256), 256);

	if (samples[40] > 1) /* @unset_in_aligned_block */
		use(1);
	free(samples);
}

CASE(unset_in_grown_part, "uninitialized", DEFAULT)
{
	bool *seen = realloc(calloc(10, 1), 20);

	cleared(seen + 10, 10);
	if (!seen[12]) /* @unset_in_grown_part */
		use(1);
	free(seen);
}

CASE(unset_moved_by_realloc, "uninitialized", DEFAULT)
{
	struct connection *pool = realloc(connect_to(3), 40 * sizeof(*pool));

	if (pool[0].mode == 'r') /* @unset_moved_by_realloc */
		use(1);
	free(pool);
}

CASE(unset_copied_by_memcpy, "uninitialized", DEFAULT)
{
	struct connection *original = connect_to(3);
	struct connection *copy = memcpy(calloc(1, sizeof(*copy)), original, sizeof(*copy));

	if (copy->port == 80) /* @unset_copied_by_memcpy */
		use(1);
	free(copy);
	free(original);
}

CASE(unset_shifted_by_memmove, "uninitialized", DEFAULT)
{
	char *window = cleared(malloc(32), 32);

	memset(window, 'x', 20);
	memmove(window, window + 16, 16);
	if (window[6] == '\n') /* @unset_shifted_by_memmove */
		use(1);
	free(window);
}

CASE(unset_copied_to_stack, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);
	struct connection snapshot = *connection;

	hidden(&snapshot);
	if (snapshot.retries > 3) /* @unset_copied_to_stack */
		use(1);
	free(connection);
}

__attribute__((noinline)) static void wait_until(long deadline)
{
	if (deadline > 0) /* @unset_argument */
		use(deadline);
}

CASE(unset_argument, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);

	wait_until(connection->deadline);
	free(connection);
}

__attribute__((noinline)) static int retries_of(const struct connection *connection)
{
	return connection->retries;
}

CASE(unset_result, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);

	if (retries_of(connection) == 3) /* @unset_result */
		use(1);
	free(connection);
}

static void *serve(void *argument)
{
	const struct connection *connection = argument;

	if (!connection->closing) /* @unset_in_other_thread */
		use(1);
	return NULL;
}

CASE(unset_in_other_thread, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);

	in_thread(serve, connection);
	free(connection);
}

CASE(unset_in_strcmp, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);

	use(strcmp(connection->name, "localhost")); /* @unset_in_strcmp */
	free(connection);
}

CASE(histogram_never_cleared, "uninitialized", DEFAULT)
{
	int *counts = cleared(malloc(256 * sizeof(*counts)), 256 * sizeof(*counts));

	for (const unsigned char *c = hidden("hello"); *c; c++)
		counts[*c]++;
	printf("%d\n", counts[opaque('l')]); /* @histogram_never_cleared */
	free(counts);
}

CASE(unset_in_printf, "uninitialized", DEFAULT)
{
	struct connection *connection = connect_to(3);

	printf("%d: %.8s\n", connection->descriptor, connection->name); /* @unset_in_printf */
	free(connection);
}
// NOLINTEND(clang-analyzer-core.*)
