/* libc calls at the edge between right and wrong. */
// NOLINTBEGIN(bugprone-not-null-terminated-result)
// NOLINTBEGIN(bugprone-unused-return-value)
// NOLINTBEGIN(cert-err34-c)
// NOLINTBEGIN(clang-analyzer-core.CallAndMessage)
// NOLINTBEGIN(clang-analyzer-security.insecureAPI.strcpy)
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
// NOLINTBEGIN(clang-diagnostic-format)
// NOLINTBEGIN(clang-diagnostic-format-extra-args)
// NOLINTBEGIN(clang-diagnostic-format-invalid-specifier)
// NOLINTBEGIN(readability-non-const-parameter)
#include "cases.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <printf.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

static void copy_overlap(void)
{
	char *block = calloc(1, 64);

	memcpy(block, block, 64);
	memmove(block + 1, block, 63);
	memcpy(block + 32, block + bug, 32); /* @copy_overlap */
	free(block);
}

static void string_overlap(void)
{
	char text[16] = "abc";

	strcpy(text + 4 - bug, text); /* @string_overlap */
}

static void append_overlap(void)
{
	char *text = strcpy(calloc(1, 16), "abc");

	strncat(text, bug ? text + 1 : text + 8, 1); /* @append_overlap */
	free(text);
}

static void underflow(void)
{
	char *block = malloc(16);

	memset(block - bug, 0, 16); /* @underflow */
	free(block);
}

static void negative_size(void)
{
	char *from = calloc(1, 16), *neighbour = strdup("intact");

	memset(from, 1, bug ? -1 : 16); /* @negative_size */
	CHECK(strcmp(neighbour, "intact") == 0);
	free(from), free(neighbour);
}

/* The string is cut, so that using it is no second error. */
static void forgot_terminator(void)
{
	char *copy = malloc(strlen("hello") + !bug);

	strcpy(copy, "hello"); /* @forgot_terminator */
	puts(copy);
	free(copy);
}

static void scanned_word(void)
{
	char *word = malloc(16);
	const char *line = bug ? "% 1 2 ]% incomprehensibilities" : "% 1 2 ]% fifteen_letters";
	char other[8];

	sscanf(line, "%% %*d %d%n %[]%] %s", other, other, other, word); /* @scanned_word */
	free(word);
}

static void scanned_numbers(void)
{
	void *tiny = malloc(1), *small = malloc(2), *single = malloc(4), *wide = malloc(12);
	void *last = malloc(bug ? 4 : 8);
	const char *format = "%hhd%hd%f%ls%lf";

	sscanf("1 2 3 ab 4", format, tiny, small, single, wide, last); /* @scanned_numbers */
	sscanf("1 x", "%c %ld", tiny, small);
	free(tiny), free(small), free(single), free(wide), free(last);
}

static void scanned_freed(void)
{
	char *word = malloc(16);

	if (bug)
		free(word);
	sscanf("word", "%s", word); /* @scanned_freed */
	if (!bug)
		free(word);
}

static void compared_prefix(void)
{
	char *text = memcpy(malloc(3), bug ? "GET" : "GO", 3);

	CHECK(memcmp(text, "OPTIONS * HTTP/1.1", 18) < 0); /* @compared_prefix */
	free(text);
}

static void unset_path(void)
{
	const char **paths = malloc(2 * sizeof(*paths));

	paths[0] = "absent";
	write(-1, paths[1], 0);
	CHECK(open(paths[bug], O_RDONLY) < 0); /* @unset_path */
	free(paths);
}

static void boundless_read(void)
{
	char *block = malloc(bug ? 16 : 32);
	int ends[2];

	pipe(ends);
	write(ends[1], "thirty-two bytes, with the zero", 32);
	CHECK(read(ends[0], block, (1 << 30) + 1) == 32); /* @boundless_read */
	free(block);
}

static void damage_then_exec(void)
{
	char *block = malloc(5);

	block[4 + bug] = 0;
	execlp("echo", "echo", "done", NULL);
}

static void allocated_print(void)
{
	static const char format[] = "%d %d %d %d %d %g %g %g %g %g %g %g %g %g %Lg %s";
	char **text = malloc(sizeof(*text));

	asprintf(text, format, 1, 2, 3, 4, 5, .1, .2, .3, .4, .5, .6, .7, .8, .9, 1.L, "end");
	puts(*text);
	if (!bug)
		free(*text);
	free(text);
}

static void unwritten(void)
{
	char *record = malloc(64);
	int fd = open("/dev/null", O_WRONLY);

	memset(record, 'x', bug ? 20 : 40);
	write(fd, record, 40); /* @unwritten */
	free(record);
}

static void fortified(void)
{
	extern char *__strcpy_chk(char *, const char *, size_t);
	char *block = malloc(64);

	__strcpy_chk(block, "too long for its member", 8);
}

static void print_onto_itself(void)
{
	char *text = strcpy(malloc(8), "abc");

	sprintf(text, "%s%d", text, 1234);
	puts(text);
	free(text);
}

static int print_nothing(FILE *stream, const struct printf_info *info, const void *const *arguments)
{
	(void)arguments;
	(void)info;
	(void)stream;
	return 0;
}

static int takes_pointer(const struct printf_info *info, size_t count, int *types, int *sizes)
{
	(void)count;
	(void)info;
	(void)sizes;
	types[0] = PA_POINTER;
	return 1;
}

static void odd_formats(void)
{
	char *freed = malloc(1);

	free(freed);
	register_printf_specifier('W', print_nothing, takes_pointer);
	printf("%W%s|%.0s|%s|%\n", freed, "text", freed, (char *)NULL);
	printf("%d %d\n", snprintf(freed, 0, "%d", 100), printf(NULL));
}

/* The kernel refuses these, and so nothing may crash on them first. */
static void wild_pointers(void)
{
	void *wild = (void *)8;
	int pair[2];

	socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
	CHECK(writev(pair[0], wild, 1) == -1 && errno == EFAULT);
	CHECK(sendmsg(pair[0], wild, 0) == -1 && errno == EFAULT);
	CHECK(write(pair[0], wild, 8) == -1 && errno == EFAULT);
	CHECK(open(wild, O_RDONLY) == -1 && errno == EFAULT);
}

/* The quick look-up knows nothing of small aligned blocks. */
static void aligned_blocks(void)
{
	char *a = strcpy(aligned_alloc(256, 8), "abc"), *b = memcpy(aligned_alloc(256, 4), a, 4);

	printf("%zu %d %d %d %s\n", strlen(a), strcmp(a, b), strncmp(a, "abx", 2), memcmp(a, b, 4),
	       strchr(b, 'b'));
	free(a), free(b);
}

static void protected_tail(void)
{
	char *block = strcpy(aligned_alloc(4096, 8192), "a;b");

	mprotect(block + 4096, 4096, PROT_NONE);
	printf("%s %zu %s\n", block, strlen(block), strchr(block, ';'));
	mprotect(block + 4096, 4096, PROT_READ | PROT_WRITE);
	free(block);
}

/* The first call of a function must not disturb what dlerror() has returned. */
static void loader_error(void)
{
	dlopen("./absent.so", RTLD_NOW);
	access("absent", F_OK);

	const char *error = dlerror();
	fputs(error, stdout);
}

/* Would take hours if each search measured the whole text. */
static void long_text(void)
{
	size_t size = 16 << 20, lines = 0;
	char *text = memset(malloc(size), '7', size);

	for (size_t i = 15; i < size; i += 16)
		text[i] = '\n';
	for (char *at = text; at < text + size; at = strchr(at, '\n') + 1)
		lines += strcspn(at, "\n") == 15 && strtol(at, NULL, 10) > 0 &&
			 strncmp(at, "77", 2) == 0;
	printf("%zu\n", lines);
	free(text);
}

MAIN(CASE(copy_overlap), CASE(string_overlap), CASE(append_overlap), CASE(underflow),
     CASE(negative_size), CASE(forgot_terminator), CASE(scanned_word), CASE(allocated_print),
     CASE(unwritten), CASE(fortified), CASE(print_onto_itself), CASE(odd_formats),
     CASE(wild_pointers), CASE(aligned_blocks), CASE(protected_tail), CASE(loader_error),
     CASE(long_text), CASE(damage_then_exec), CASE(scanned_numbers), CASE(scanned_freed),
     CASE(compared_prefix), CASE(unset_path), CASE(boundless_read))
// NOLINTEND(readability-non-const-parameter)
// NOLINTEND(clang-diagnostic-format-invalid-specifier)
// NOLINTEND(clang-diagnostic-format-extra-args)
// NOLINTEND(clang-diagnostic-format)
// NOLINTEND(clang-analyzer-unix.Malloc)
// NOLINTEND(clang-analyzer-security.insecureAPI.strcpy)
// NOLINTEND(clang-analyzer-core.CallAndMessage)
// NOLINTEND(cert-err34-c)
// NOLINTEND(bugprone-unused-return-value)
// NOLINTEND(bugprone-not-null-terminated-result)
