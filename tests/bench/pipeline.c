/* pipeline.c - one thread formats messages, and another parses and frees them. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES = 4000, BATCH_SIZE = 256, QUEUE_SIZE = 64, MAX_PADDING = 200 };

struct message {
	struct message *next;
	char *text;
};

static struct message *queue[QUEUE_SIZE];
static sem_t filled, vacant;

static struct message *make_batch(int batch)
{
	struct message *first = NULL;

	for (int i = 0; i < BATCH_SIZE; i++) {
		struct message *message = malloc(sizeof(*message));

		if (!message || asprintf(&message->text, "%*d", i % MAX_PADDING, batch + i) < 0)
			abort();
		message->next = first;
		first = message;
	}
	return first;
}

static void *produce(void *unused)
{
	for (int batch = 0; batch < BATCHES; batch++) {
		sem_wait(&vacant);
		queue[batch % QUEUE_SIZE] = make_batch(batch);
		sem_post(&filled);
	}
	return unused;
}

int main(void)
{
	pthread_t producer;
	size_t sum = 0;

	sem_init(&filled, 0, 0);
	sem_init(&vacant, 0, QUEUE_SIZE);
	pthread_create(&producer, NULL, produce, NULL);
	for (int batch = 0; batch < BATCHES; batch++) {
		sem_wait(&filled);
		for (struct message *message = queue[batch % QUEUE_SIZE], *next; message;
		     message = next) {
			next = message->next;
			sum += strtoul(message->text, NULL, 10) + strlen(message->text);
			free(message->text);
			free(message);
		}
		sem_post(&vacant);
	}
	pthread_join(producer, NULL);
	printf("%zu\n", sum);
}
