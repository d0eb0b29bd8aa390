/* hashing.c - finds repeated chunks of a buffer, with xxHash and stb_ds's hash tables. */
#include "tests/bench/programs/input.h"

#define STB_DS_IMPLEMENTATION
#include <stb/stb_ds.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { DATA_SIZE = 4 << 20, ALIGNMENT = 64, MAX_CHUNK = 2048 };

struct chunk {
	XXH64_hash_t key;
	unsigned value; /* how often it was seen */
};

int main(int argc, char **argv)
{
	int lookups = size_argument(argc, argv);
	unsigned char *data = malloc(DATA_SIZE + MAX_CHUNK);
	struct chunk *chunks = NULL;
	size_t repeats = 0;

	for (int i = 0; i < DATA_SIZE + MAX_CHUNK; i++)
		data[i] = random_below(256);
	for (int i = 0; i < lookups; i++) {
		unsigned start = random_below(DATA_SIZE / ALIGNMENT) * ALIGNMENT;
		XXH64_hash_t hash = XXH3_64bits(data + start, MAX_CHUNK >> random_below(6));
		unsigned seen = hmget(chunks, hash);

		repeats += seen;
		hmput(chunks, hash, seen + 1);
	}
	printf("%td chunks, %zu repeats\n", hmlen(chunks), repeats);
	hmfree(chunks);
	free(data);
}
