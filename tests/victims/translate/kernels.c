/* kernels [bug]: ordinary code of many shapes, for compilers to make what they will of. */
#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
enum { COUNT = 203, ROUNDS = 60 };

struct node {
	struct node *left, *right;
	uint32_t key;
	unsigned flag : 1, height : 7;
	long double weight;
};

static _Thread_local uint64_t digest;
static jmp_buf escape;

static void note(uint64_t value)
{
	digest = (digest ^ value) * 0x100000001b3 + 1;
}

static APART struct node *insert(struct node *root, uint32_t key)
{
	if (!root) {
		root = malloc(sizeof(*root));
		*root = (struct node){ .key = key, .flag = key & 1, .weight = key / 3.0L };
	} else if (key < root->key) {
		root->left = insert(root->left, key);
	} else {
		root->right = insert(root->right, key);
	}
	root->height++;
	return root;
}

static APART void fell(struct node *root)
{
	if (!root)
		return;
	fell(root->left);
	note(root->key + root->flag + root->height + (uint64_t)root->weight);
	fell(root->right);
	free(root);
}

static APART void vectors(int32_t *restrict to, const int32_t *from, const uint8_t *bytes,
			  int count)
{
	for (int i = 0; i < count; i++)
		to[i] = from[bytes[i] % count] / 4 + bytes[i];
	for (int i = 0; i < count; i++)
		if (bytes[i] & 4)
			to[i] ^= from[i];
}

/* A leaf that fills the red zone from its top, with no register to spare. */
static APART uint64_t backwards(const uint64_t *words, const uint8_t *bytes, int count)
{
	char text[116];
	char *at = text + sizeof(text);
	uint64_t sum = 0;

	for (int i = 0; i < count; i++)
		*--at = (char)(bytes[i] + (words[i % 8] < words[bytes[i] % 8]));
	for (int i = 0; i < count; i++)
		sum = sum * 31 + (uint8_t)at[bytes[i] % count];
	return sum;
}

static APART uint64_t carries(uint64_t *sum, const uint64_t *words, int count)
{
	unsigned __int128 carry = 0;

	for (int i = 0; i < count; i++) {
		carry += (unsigned __int128)words[i] * words[count - 1 - i] / 2 + sum[i];
		sum[i] = (uint64_t)carry;
		carry >>= 64;
	}
	return (uint64_t)carry;
}

static APART __attribute__((cold)) void rare(const uint8_t *byte)
{
	note(*byte);
}

static APART uint64_t interpret(const uint8_t *code, int count, uint64_t *cells)
{
	static const void *const steps[] = { &&add, &&turn, &&choose };
	const uint8_t *end = code + count;
	uint64_t value = 1;

next:
	if (code == end)
		return value;
	goto *steps[*code++ % 3];
add:
	value += cells[value % 8];
	goto next;
turn:
	cells[value % 8] = value << 7 | value >> 57;
	goto next;
choose:
	switch (code[-1] % 8) {
	case 0:
		value ^= cells[1];
		break;
	case 1:
		cells[2]--;
		break;
	case 2:
		rare(code - 1);
		break;
	case 3:
		value *= 5;
		break;
	case 5:
		cells[3] += value;
		break;
	default:
		value -= cells[4];
	}
	goto next;
}

static APART double total(int count, ...)
{
	double *terms = alloca((size_t)count * sizeof(*terms));
	double sum = 0;
	va_list arguments;

	va_start(arguments, count);
	for (int i = 0; i < count; i++)
		terms[i] = *va_arg(arguments, const uint8_t *) * va_arg(arguments, double);
	va_end(arguments);
	while (count--)
		sum += terms[count];
	return sum;
}

static int compare(const void *one, const void *other)
{
	return (*(const int32_t *)one > *(const int32_t *)other) -
	       (*(const int32_t *)one < *(const int32_t *)other);
}

static APART void leave(const uint8_t *bytes)
{
	longjmp(escape, bytes[0] + 1);
}

static APART void run_round(uint32_t seed)
{
	uint8_t *bytes = malloc(COUNT);
	int32_t *from = malloc(COUNT * sizeof(*from));
	int32_t *to = malloc(COUNT * sizeof(*to));
	uint64_t *words = malloc(16 * sizeof(*words));
	struct node *root = NULL;

	for (int i = 0; i < COUNT; i++) {
		seed = seed * 1664525 + 1013904223;
		bytes[i] = (uint8_t)(seed >> 24);
		from[i] = (int32_t)seed;
		words[i % 16] = (uint64_t)seed * seed;
		root = insert(root, seed);
	}
	fell(root);
	vectors(to, from, bytes, COUNT - (int)(seed % 17));
	qsort(to, COUNT - 16, sizeof(*to), compare);
	note((uint64_t)to[seed % 100]);
	note(backwards(words, bytes, 100 + (int)(seed % 17)));
	note(carries(words, words + 8, 8));
	note(interpret(bytes, COUNT, words));
	note((uint64_t)total(2, bytes, 1.5, bytes + 1, 2.5));
	if (!setjmp(escape))
		leave(bytes);
	free(bytes);
	free(from);
	free(to);
	free(words);
}

int main(int argc, char **argv)
{
	for (uint32_t round = 0; round < ROUNDS; round++)
		run_round(round);
	printf("%llx\n", (unsigned long long)digest);

	volatile char *volatile text = calloc(1, 13);
	note((uint64_t)text[argc > 1 && argv[1] ? 13 : 12]); /* @past */
	free((void *)text);
	return 0;
}
