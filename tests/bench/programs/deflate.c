/* deflate.c - compresses a text with stb_image_write's zlib, and expands it with stb_image's. */
#include "tests/bench/programs/input.h"

#include <string.h>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#include <stb/stb_image.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

enum { QUALITY = 8 };

int main(int argc, char **argv)
{
	int words = size_argument(argc, argv), packed_size, unpacked_size;
	char *text = malloc((size_t)words * WORD_SIZE), *end = text;

	for (int i = 0; i < words; i++) {
		end = stpcpy(end, random_word());
		*end++ = ' ';
	}

	int size = end - text;
	unsigned char *packed =
		stbi_zlib_compress((unsigned char *)text, size, &packed_size, QUALITY);
	char *unpacked = stbi_zlib_decode_malloc((char *)packed, packed_size, &unpacked_size);
	int differs = unpacked_size != size || memcmp(text, unpacked, size) != 0;

	printf("%d bytes in %d\n", size, packed_size);
	free(unpacked);
	free(packed);
	free(text);
	return differs;
}
