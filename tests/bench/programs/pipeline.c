/* pipeline.c - one thread formats messages with stb_sprintf; another hashes and frees them. */
#include "tests/bench/programs/input.h"

#include <pthread.h>
#include <semaphore.h>
#include <string.h>

#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_sprintf.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BATCH_SIZE = 256, QUEUE_SIZE = 64, MAX_PADDING = 200 };

struct message {
	struct message *next;
	char *text;
};

static struct message *queue[QUEUE_SIZE];
static int batches;
static sem_t filled, vacant;

static struct message *make_batch(int batch)
{
	struct message *first = NULL;

	for (int i = 0; i < BATCH_SIZE; i++) {
		struct message *message = malloc(sizeof(*message));
		char text[2 * MAX_PADDING];

		stbsp_snprintf(text, sizeof(text), "%*d %s %.2f", i % MAX_PADDING, batch + i,
			       random_word(), i / 8.0);
		message->text = strdup(text);
		message->next = first;
		first = message;
	}
	return first;
}

static void *produce(void *unused)
{
	for (int batch = 0; batch < batches; batch++) {
		sem_wait(&vacant);
		queue[batch % QUEUE_SIZE] = make_batch(batch);
		sem_post(&filled);
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t producer;
	size_t sum = 0;

	batches = size_argument(argc, argv);
	sem_init(&filled, 0, 0);
	sem_init(&vacant, 0, QUEUE_SIZE);
	pthread_create(&producer, NULL, produce, NULL);
	for (int batch = 0; batch < batches; batch++) {
		sem_wait(&filled);
		for (struct message *message = queue[batch % QUEUE_SIZE], *next; message;
		     message = next) {
			next = message->next;
			sum += XXH3_64bits(message->text, strlen(message->text));
			free(message->text);
			free(message);
		}
		sem_post(&vacant);
	}
	pthread_join(producer, NULL);
	printf("%zu\n", sum);
}
