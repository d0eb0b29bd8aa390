/* rules.c - the edge rules of glibc's allocator functions. Exits with 1 at the first broken one. */
// NOLINTBEGIN(clang-analyzer-optin.portability.UnixAPI)
// NOLINTBEGIN(clang-diagnostic-builtin-assume-aligned-alignment)
// NOLINTBEGIN(clang-diagnostic-non-power-of-two-alignment)
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define EXPECT_REFUSAL(call, error) (errno = 0, EXPECT((call) == NULL && errno == (error)))

enum { PAGE = 4096, MALLOC_ALIGNMENT = 16 };

static const size_t sizes[] = { 0, 1, 15, 16, 17, 100, 1000, 4095, 4096, 70000, 3 << 20 };
#define FOR_EACH_SIZE(size) \
	for (const size_t *size = sizes; size < sizes + sizeof(sizes) / sizeof(*sizes); size++)

static void expect(bool holds, const char *condition, int line)
{
	if (!holds) {
		fprintf(stderr, "rules.c:%d: %s\n", line, condition);
		exit(EXIT_FAILURE);
	}
}

static bool holds_only(const char *block, size_t size, char byte)
{
	return size == 0 || (block[0] == byte && memcmp(block, block + 1, size - 1) == 0);
}

static void use_and_free(void *block, size_t size, size_t alignment)
{
	EXPECT(block && (uintptr_t)block % alignment == 0);
	EXPECT(malloc_usable_size(block) >= size);
	memset(block, 1, malloc_usable_size(block));
	free(block);
}

static void plain(void)
{
	void *empty[] = { malloc(0), malloc(0), calloc(0, 8), realloc(NULL, 0) };

	for (int i = 0; i < 4; i++)
		EXPECT(empty[i] && empty[i] != empty[(i + 1) % 4]);
	for (int i = 0; i < 4; i++)
		free(empty[i]);
	FOR_EACH_SIZE(size)
	{
		use_and_free(malloc(*size), *size, MALLOC_ALIGNMENT);
		use_and_free(realloc(NULL, *size), *size, MALLOC_ALIGNMENT);
		use_and_free(reallocarray(NULL, *size, 3), *size * 3, MALLOC_ALIGNMENT);
	}
	free(NULL);
	EXPECT(malloc_usable_size(NULL) == 0);
}

/* Enough rounds that memory comes back from the quarantine. */
static void zeroed(void)
{
	for (int round = 0; round < 8; round++) {
		FOR_EACH_SIZE(size)
		{
			char *block = calloc(*size, 1);

			EXPECT(holds_only(block, *size, 0));
			use_and_free(block, *size, MALLOC_ALIGNMENT);
		}
	}
}

static void resized(void)
{
	FOR_EACH_SIZE(from)
	{
		FOR_EACH_SIZE(to)
		{
			if (*to == 0)
				continue;

			char *block = realloc(memset(memalign(64, *from), 'x', *from), *to);

			EXPECT(holds_only(block, *from < *to ? *from : *to, 'x'));
			use_and_free(block, *to, MALLOC_ALIGNMENT);
		}
	}
}

static void aligned(void)
{
	FOR_EACH_SIZE(size)
	{
		for (size_t alignment = 8; alignment <= 1 << 21; alignment *= 8) {
			void *block = NULL;

			EXPECT(posix_memalign(&block, alignment, *size) == 0);
			use_and_free(block, *size, alignment);
			use_and_free(memalign(alignment, *size), *size, alignment);
			use_and_free(aligned_alloc(alignment, *size), *size, alignment);
		}
		use_and_free(valloc(*size), *size, PAGE);
		use_and_free(pvalloc(*size), (*size + PAGE - 1) / PAGE * PAGE, PAGE);
	}
}

static void errno_kept(void)
{
	FOR_EACH_SIZE(size)
	{
		void *block = malloc(*size);

		errno = EDOM;
		free(block);
		EXPECT(errno == EDOM);
	}
}

static void too_much(void)
{
	const size_t size = PTRDIFF_MAX / 2;
	char *block = strdup("intact");
	void *untouched = block;

	EXPECT_REFUSAL(malloc(size), ENOMEM);
	EXPECT_REFUSAL(calloc(size, 1), ENOMEM);
	EXPECT_REFUSAL(realloc(block, size), ENOMEM);
	EXPECT_REFUSAL(memalign(64, size), ENOMEM);
	EXPECT_REFUSAL(valloc(size), ENOMEM);
	EXPECT(posix_memalign(&untouched, 64, size) == ENOMEM && untouched == block);
	EXPECT(strcmp(block, "intact") == 0);
	free(block);
}

static void negative(void)
{
	char *block = strdup("intact");

	for (size_t size = SIZE_MAX; size > SIZE_MAX - 2 * PAGE; size -= 509) {
		EXPECT_REFUSAL(malloc(size), ENOMEM);
		EXPECT_REFUSAL(realloc(block, size), ENOMEM);
		EXPECT_REFUSAL(memalign(PAGE, size), ENOMEM);
		EXPECT_REFUSAL(pvalloc(size), ENOMEM);
	}
	EXPECT(strcmp(block, "intact") == 0);
	free(block);
}

static void product_overflows(void)
{
	const size_t half = (size_t)1 << 32;
	char *block = strdup("intact");

	EXPECT_REFUSAL(calloc(half, half), ENOMEM);
	EXPECT_REFUSAL(reallocarray(block, half, half), ENOMEM);
	EXPECT(strcmp(block, "intact") == 0);
	free(block);
}

static void bad_alignment(void)
{
	void *untouched = &untouched;

	EXPECT(posix_memalign(&untouched, 0, 8) == EINVAL);
	EXPECT(posix_memalign(&untouched, 4, 8) == EINVAL);
	EXPECT(posix_memalign(&untouched, 24, 8) == EINVAL);
	EXPECT(untouched == &untouched);
	EXPECT_REFUSAL(memalign(SIZE_MAX / 2 + 2, 8), EINVAL);
	use_and_free(memalign(100, 8), 8, 128);
	use_and_free(memalign(0, 8), 8, MALLOC_ALIGNMENT);
}

static void resized_to_nothing(void)
{
	EXPECT(realloc(malloc(8), 0) == NULL);
}

static void libc_names(void)
{
	void *(*libc_malloc)(size_t) = dlsym(RTLD_DEFAULT, "__libc_malloc");
	void *(*libc_calloc)(size_t, size_t) = dlsym(RTLD_DEFAULT, "__libc_calloc");
	void *(*libc_realloc)(void *, size_t) = dlsym(RTLD_DEFAULT, "__libc_realloc");
	void *(*libc_memalign)(size_t, size_t) = dlsym(RTLD_DEFAULT, "__libc_memalign");
	void *(*libc_valloc)(size_t) = dlsym(RTLD_DEFAULT, "__libc_valloc");
	void *(*libc_pvalloc)(size_t) = dlsym(RTLD_DEFAULT, "__libc_pvalloc");
	void (*libc_free)(void *) = dlsym(RTLD_DEFAULT, "__libc_free");

	use_and_free(libc_malloc(10), 10, MALLOC_ALIGNMENT);
	use_and_free(libc_calloc(2, 10), 20, MALLOC_ALIGNMENT);
	use_and_free(libc_realloc(malloc(1), 30), 30, MALLOC_ALIGNMENT);
	use_and_free(libc_memalign(256, 10), 10, 256);
	use_and_free(libc_valloc(10), 10, PAGE);
	use_and_free(libc_pvalloc(10), PAGE, PAGE);
	libc_free(malloc(10));
}

/* The rules from here on hold only under fencepost. */

static void newer_and_older_names(void)
{
	void (*sized)(void *, size_t) = dlsym(RTLD_DEFAULT, "free_sized");
	void (*aligned_sized)(void *, size_t, size_t) = dlsym(RTLD_DEFAULT, "free_aligned_sized");
	void (*old_free)(void *) = dlsym(RTLD_DEFAULT, "cfree");

	EXPECT(sized && aligned_sized && old_free);
	FOR_EACH_SIZE(size)
	{
		sized(malloc(*size), *size);
		sized(calloc(*size, 2), *size * 2);
		sized(realloc(malloc(5), *size + 1), *size + 1);
		aligned_sized(aligned_alloc(64, *size), 64, *size);
		old_free(malloc(*size));
	}
	sized(NULL, 8);
	aligned_sized(NULL, 64, 8);
}

static void wrong_alignment_at_release(void)
{
	void (*release)(void *, size_t, size_t) = dlsym(RTLD_DEFAULT, "free_aligned_sized");

	release(aligned_alloc(64, 128), 32, 128);
}

static void filled_and_exact(void)
{
	FOR_EACH_SIZE(size)
	{
		char *block = malloc(*size);

		EXPECT(malloc_usable_size(block) == *size);
		EXPECT(holds_only(block, *size < PAGE ? *size : PAGE, (char)0xCD));

		char *moved = realloc(block, *size + 1);

		EXPECT(moved != block && malloc_usable_size(moved) == *size + 1);
		free(moved);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*check)(void);
	} rules[] = {
		{ "plain", plain },
		{ "zeroed", zeroed },
		{ "resized", resized },
		{ "aligned", aligned },
		{ "errno-kept", errno_kept },
		{ "too-much", too_much },
		{ "negative", negative },
		{ "product-overflows", product_overflows },
		{ "bad-alignment", bad_alignment },
		{ "resized-to-nothing", resized_to_nothing },
		{ "libc-names", libc_names },
		{ "newer-and-older-names", newer_and_older_names },
		{ "wrong-alignment-at-release", wrong_alignment_at_release },
		{ "filled-and-exact", filled_and_exact },
	};

	for (size_t i = 0; argc == 2 && i < sizeof(rules) / sizeof(*rules); i++) {
		if (strcmp(argv[1], rules[i].name) == 0) {
			rules[i].check();
			return EXIT_SUCCESS;
		}
	}
	return EXIT_FAILURE;
}
// NOLINTEND(clang-diagnostic-non-power-of-two-alignment)
// NOLINTEND(clang-diagnostic-builtin-assume-aligned-alignment)
// NOLINTEND(clang-analyzer-optin.portability.UnixAPI)
