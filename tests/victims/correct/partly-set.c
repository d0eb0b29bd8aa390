/* partly-set.c - correct C that loads unset heap bytes, but lets none of them decide anything. */
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include "tests/victims/correct/hidden.h"

#include <emmintrin.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define NEW(type, count) HIDDEN((type *)malloc((count) * sizeof(type)))

struct padded {
	char tag;
	int value;
	short small;
	long large;
	bool flag;
};

APART bool is_wanted(struct padded item)
{
	return item.tag == 'p' && item.small == 2 && item.flag;
}

static int by_value(const void *left, const void *right)
{
	return ((const struct padded *)left)->value - ((const struct padded *)right)->value;
}

APART void padding(void)
{
	struct padded *items = NEW(struct padded, 8);

	for (int i = 0; i < 7; i++) {
		items[i].tag = 'p';
		items[i].value = 7 - i;
		items[i].small = 2;
		items[i].flag = true;
	}
	HIDDEN(items)[7] = items[0];
	qsort(items, 8, sizeof(*items), by_value);
	items = HIDDEN((struct padded *)realloc(items, 100 * sizeof(*items)));
	for (int i = 0; i < 8; i++)
		EXPECT(is_wanted(items[i]) && items[i].value > 0);
	free(items);
}

struct flags {
	unsigned ready : 1, kind : 3, spare : 9, count : 11, last : 1;
	uint64_t offset : 40, generation : 20;
	signed char level : 4;
};

APART void bit_fields(void)
{
	struct flags *flags = NEW(struct flags, 1);

	flags->ready = HIDDEN(1);
	EXPECT(HIDDEN(flags)->ready);
	flags->last = 0;
	EXPECT(HIDDEN(flags)->ready && !flags->last);
	/* 6 and 13 are what those bits of 0xCD hold, so that the stores change nothing. */
	flags->kind = HIDDEN(6);
	flags->level = -3;
	EXPECT(HIDDEN(flags)->kind == 6 && flags->level < 0);
	flags->count = HIDDEN(5);
	flags->generation = 1;
	HIDDEN(flags)->count++;
	EXPECT(HIDDEN(flags)->count == 6 && flags->generation == 1);
	free(flags);
}

APART void masks(void)
{
	uint32_t *words = NEW(uint32_t, 4);
	unsigned char *bitmap = NEW(unsigned char, 4);

	words[0] |= 4;
	words[1] &= ~0xffU;
	words[2] <<= 16;
	EXPECT((HIDDEN(words)[0] & 4) && !(words[1] & 0x10) && !(words[2] & 0xffff));
	for (int bit = 0; bit < HIDDEN(19); bit++) {
		bitmap[bit / 8] &= ~(1 << bit % 8);
		EXPECT(!(HIDDEN(bitmap)[bit / 8] >> bit % 8 & 1));
	}
	free(bitmap);
	free(words);
}

struct maybe {
	bool present;
	int value;
	long wide;
	double real;
	const int *pointer;
};

/* An optimiser may load, and even compare, the members before it looks at present. */
APART int speculate(const struct maybe *maybe, int limit)
{
	int result = maybe->present ? maybe->value : limit;

	if (maybe->present && maybe->value > limit)
		result += HIDDEN(1);
	if (maybe->present && maybe->wide == 5 && maybe->value != 2)
		result += HIDDEN(2);
	if (maybe->present && maybe->real > 0.5)
		result += HIDDEN(4);
	if (maybe->present && maybe->pointer)
		result += *maybe->pointer;
	return result;
}

/* The test of value does not change in the loop, so it may be made once, ahead of it. */
APART long unswitch(const struct maybe *maybe, const int *restrict weights, int count)
{
	long sum = 0;

	for (int i = 0; i < count; i++)
		if (weights[i] > 0)
			sum += maybe->value > 3 ? weights[i] : -i;
	return sum;
}

APART int count_above(const struct maybe *maybes, int count, int limit)
{
	int above = 0;

	for (int i = 0; i < count; i++)
		above += maybes[i].present && maybes[i].value > limit;
	return above;
}

APART void speculative_loads(void)
{
	static int weights[40];
	struct maybe *maybes = NEW(struct maybe, 40);

	for (int i = 0; i < 40; i++)
		maybes[i].present = false;
	EXPECT(speculate(HIDDEN(maybes), HIDDEN(9)) == 9);
	EXPECT(unswitch(maybes, HIDDEN(weights), HIDDEN(40)) == 0);
	EXPECT(count_above(maybes, HIDDEN(40), HIDDEN(0)) == 0);
	free(maybes);
}

struct pair {
	int first, second;
};

/* A vector holds both members, and the unset ones are shuffled away. */
APART int sum_firsts(const struct pair *pairs, int count)
{
	int sum = 0;

	for (int i = 0; i < count; i++)
		sum += pairs[i].first;
	return sum;
}

APART int find_byte(const char *bytes, int size, char wanted)
{
	for (int at = 0; at < size; at += 16) {
		__m128i chunk = _mm_load_si128((const __m128i *)(bytes + at));
		unsigned matches = _mm_movemask_epi8(_mm_cmpeq_epi8(chunk, _mm_set1_epi8(wanted)));

		if (size - at < 16)
			matches &= (1U << (size - at)) - 1;
		if (matches)
			return at + __builtin_ctz(matches);
	}
	return -1;
}

APART size_t length_by_words(const char *text)
{
	for (size_t at = 0;; at += sizeof(uint64_t)) {
		uint64_t word;

		memcpy(&word, text + at, sizeof(word));
		word = (word - 0x0101010101010101) & ~word & 0x8080808080808080;
		if (word)
			return at + __builtin_ctzll(word) / 8;
	}
}

APART void vector_tails(void)
{
	for (int size = 1; size < 40; size++) {
		struct pair *pairs = NEW(struct pair, 40);
		char *text = NEW(char, 64);

		for (int i = 0; i < size; i++)
			pairs[i].first = 1;
		EXPECT(sum_firsts(HIDDEN(pairs), size) == size);
		memset(text, 'a', size);
		EXPECT(find_byte(HIDDEN(text), size, 'b') < 0);
		EXPECT(!memchr(text, 'b', size) && strnlen(text, size) == size);
		EXPECT(memcmp(text, "b comes after a", 16) < 0 && memchr(text, 'a', 64) == text);
		text[size] = '\0';
		EXPECT(length_by_words(HIDDEN(text)) == size && strlen(text) == size);
		EXPECT(strcmp(text, "ab") < 0 && strncmp(text, "b", 64) < 0 && !strchr(text, 'b'));
		free(text);
		free(pairs);
	}
}

struct variant {
	enum { NOTHING, BYTE, REAL, TEXT } type;
	union {
		char byte;
		double real;
		char text[100];
	};
};

APART struct pair swapped(struct pair pair)
{
	return (struct pair){ pair.second, pair.first };
}

APART void copy_bytes(volatile char *to, const char *from, size_t size)
{
	while (size--)
		*to++ = *from++;
}

APART void half_set_copies(void)
{
	struct variant *variants = NEW(struct variant, 4);
	struct pair *pair = NEW(struct pair, 1);

	variants[0].type = BYTE;
	variants[0].byte = 'b';

	struct variant local = *HIDDEN(variants);

	variants[1] = *HIDDEN(&local);
	memmove(&variants[2], &variants[1], HIDDEN(sizeof(local)));
	copy_bytes((char *)&variants[3], (char *)&variants[2], sizeof(local));
	EXPECT(HIDDEN(variants)[3].type == BYTE && variants[3].byte == 'b');
	pair->second = 2;
	EXPECT(swapped(*HIDDEN(pair)).first == 2);
	free(pair);
	free(variants);
}

int main(void)
{
	padding();
	bit_fields();
	masks();
	speculative_loads();
	vector_tails();
	half_set_copies();
}
// NOLINTEND(clang-analyzer-unix.Malloc)
