/* image.c - encodes a picture as JPEG, decodes it and scales it, with the stb libraries. */
#include "tests/bench/programs/input.h"

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#include <stb/stb_image.h>
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#include <stb/stb_image_resize.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

enum { WIDTH = 1500, CHANNELS = 3, ROW_SIZE = WIDTH * CHANNELS, QUALITY = 85 };

static void append(void *stream, void *bytes, int size)
{
	fwrite(bytes, 1, size, stream);
}

/* Gradients with some noise. */
static unsigned char *paint(int height)
{
	unsigned char *pixels = malloc((size_t)height * ROW_SIZE);

	for (int y = 0; y < height; y++)
		for (int x = 0; x < ROW_SIZE; x++)
			pixels[y * ROW_SIZE + x] = (x + y * (x % CHANNELS)) / 8 + random_below(16);
	return pixels;
}

int main(int argc, char **argv)
{
	int height = size_argument(argc, argv), width, channels;
	unsigned char *pixels = paint(height);
	char *jpeg;
	size_t jpeg_size, sum = 0;
	FILE *stream = open_memstream(&jpeg, &jpeg_size);

	stbi_write_jpg_to_func(append, stream, WIDTH, height, CHANNELS, pixels, QUALITY);
	fclose(stream);

	unsigned char *decoded =
		stbi_load_from_memory((stbi_uc *)jpeg, jpeg_size, &width, &height, &channels, 0);
	int new_width = width * 2 / 3, new_height = height * 2 / 3 + 1;

	stbir_resize_uint8(decoded, width, height, 0, pixels, new_width, new_height, 0, channels);
	for (int i = 0; i < new_width * new_height * channels; i++)
		sum = sum * 31 + pixels[i];
	printf("%zu bytes, %zx\n", jpeg_size, sum);
	free(decoded);
	free(jpeg);
	free(pixels);
}
