/* Checked calls and bytes that were never written. With "bug", each line of output but the last
 * names a call that must have made one finding. Without, the unset bytes lie just out of reach. */
// NOLINTBEGIN(cert-err34-c,clang-analyzer-core.*,clang-analyzer-unix.Malloc)
// NOLINTBEGIN(clang-analyzer-security.insecureAPI.strcpy)
#include "tests/victims/calls/cases.h"

#include <aio.h>
#include <arpa/inet.h>
#include <iconv.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include <wchar.h>

#define FILL "\xcd"
#define FILLS FILL FILL FILL FILL

enum { SIZE = 600 };

static char out[SIZE];
static void *last;

/* A block with the given start, then unset bytes, and zeros at its end. The bug leaves the last
 * character of that start unwritten. */
static void *start_with(const void *start, size_t size, size_t unit)
{
	char *block = malloc(SIZE);

	free(last);
	memcpy(block, start, size - (bug ? unit : 0));
	memset(block + SIZE - sizeof(wchar_t), 0, sizeof(wchar_t));
	return last = block;
}

/* With and without the terminator. */
#define TEXT(literal) start_with(literal, sizeof(literal), sizeof(*literal))
#define BARE(literal) start_with(literal, sizeof(literal) - sizeof(*literal), sizeof(*literal))
#define TEN "0123456789"
#define LONG                                                                                    \
	TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN \
		TEN TEN

static volatile uintptr_t result;
#define DECIDES(name, ...) (result = (uintptr_t)name(__VA_ARGS__), puts(#name))

static void strings(void)
{
	FILE *nowhere = fopen("/dev/null", "w");
	char *rest;

	DECIDES(strlen, TEXT("abc"));
	DECIDES(strlen, TEXT(LONG));
	DECIDES(strnlen, BARE("abc"), 3);
	DECIDES(wcslen, TEXT(L"abc"));
	DECIDES(strcmp, BARE("abc"), "abd");
	DECIDES(strcmp, LONG, TEXT(LONG));
	DECIDES(strncmp, "abcd", BARE("abc"), 3);
	DECIDES(strcasecmp, BARE("abc"), "ABD");
	DECIDES(wcscmp, BARE(L"abc"), L"abd");
	DECIDES(memcmp, BARE("abc"), "abdefgh", 7);
	DECIDES(memcmp, LONG "!and more", BARE(LONG "?"), sizeof(LONG) + 8);
	DECIDES(memchr, BARE("abc"), 'c', SIZE);
	DECIDES(memrchr, BARE("abc"), 'a', 3);
	DECIDES(memmem, BARE("abc"), SIZE, "bc", 2);
	DECIDES(strchr, BARE("abc"), 'c');
	DECIDES(strchr, TEXT("abc"), 'x');
	DECIDES(strrchr, TEXT("abc"), 'a');
	DECIDES(wcschr, BARE(L"abc"), L'c');
	DECIDES(strspn, BARE("abc"), "ab");
	DECIDES(strcspn, BARE("abc"), "c");
	DECIDES(strpbrk, BARE("abc"), "c");
	DECIDES(strstr, BARE("abc"), "bc");
	DECIDES(strtok_r, BARE("ab,"), ",", &rest);
	DECIDES(strtol, BARE("12,"), NULL, 10);
	DECIDES(strcpy, out, TEXT("abc"));
	DECIDES(strncpy, out, BARE("abc"), 3);
	DECIDES(strcat, TEXT("abc"), "");
	DECIDES(fputs, TEXT("abc"), nowhere);
	DECIDES(fprintf, nowhere, "%.3s", (char *)BARE("abc"));
	DECIDES(snprintf, out, sizeof(out), "%d %s", 1, (char *)TEXT("abc"));
	DECIDES(access, TEXT("abc"), F_OK);
	fclose(nowhere);
}

/* A copy of unset bytes has no shadow in a register, but is still known by the fill. */
#define PRINTS(type, format)                                                                     \
	do {                                                                                     \
		type value = 1;                                                                  \
		memcpy(&value, start_with(&value, sizeof(value), sizeof(value)), sizeof(value)); \
		DECIDES(snprintf, out, sizeof(out), format, value);                              \
	} while (0)

static void numbers(void)
{
	PRINTS(int, "%d");
	PRINTS(unsigned long, "%lx");
	PRINTS(float, "%f");
	PRINTS(double, "%g");
}

/* The copy has the same unset byte as the original. */
static void copies(void)
{
	char *copy = malloc(SIZE);

	memcpy(copy, TEXT("abc"), SIZE);
	DECIDES(strlen, copy);
	memmove(copy + 1, TEXT("abcde"), 7);
	DECIDES(strlen, copy + 1);
	memmove(copy + 3, copy + 1, 20);
	DECIDES(strlen, copy + 3);
	free(copy);
}

/* Long stretches of set bytes are passed over, but the one unset byte among them is carried. */
static void long_copy(void)
{
	enum { LENGTH = 40000, HOLE = 30001 };
	char *text = memset(malloc(LENGTH), 'a', HOLE + !bug);

	memset(text + HOLE + 1, 'a', LENGTH - HOLE - 1);
	text = realloc(text, 2 * LENGTH);
	result = (uintptr_t)memchr(text, 'b', LENGTH); /* @long_copy */
	free(text);
}

/* Each of these stores four bytes that equal the fill, and so does not stand out. The bug compares
 * one byte more. */
#define STORES(size, ...)                                                                    \
	do {                                                                                 \
		char *block = malloc(SIZE);                                                  \
		CHECK(pwrite(file, FILLS, 4, 0) == 4);                                       \
		rewind(stream);                                                              \
		CHECK(__VA_ARGS__);                                                          \
		DECIDES(memcmp, block, (size) == 4 ? FILLS FILL : FILLS "\0", (size) + bug); \
		free(block);                                                                 \
	} while (0)

static int converts(char *to)
{
	iconv_t converter = iconv_open("UCS-2LE", "UCS-4LE");
	char *from = (char *)(uint32_t[]){ 0xcdcd, 0xcdcd };
	size_t left = 8, room = SIZE;

	return iconv(converter, &from, &left, &to, &room) == 0 && iconv_close(converter) == 0;
}

static int reads_later(int file, void *to)
{
	struct aiocb request = { .aio_fildes = file, .aio_buf = to, .aio_nbytes = 4 };
	const struct aiocb *pending = &request;

	return aio_read(&request) == 0 && aio_suspend(&pending, 1, NULL) == 0;
}

static void stores(void)
{
	FILE *stream = tmpfile();
	int file = fileno(stream), ends[2];

	CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
	STORES(4, memcpy(block, FILLS, 4));
	STORES(4, memset(block, *FILL, 4));
	STORES(4, strncpy(block, FILLS FILLS, 4));
	STORES(5, strcpy(block, FILLS));
	STORES(5, snprintf(block, SIZE, "%s", FILLS));
	STORES(4, (swab(FILLS FILL, block, 5), 1));
	STORES(4, sscanf("cdcdcdcd", "%x", (unsigned *)block) == 1);
	STORES(4, sscanf(FILLS FILLS, "%4c", block) == 1);
	STORES(5, sscanf(FILLS, "%s", block) == 1);
	STORES(4, inet_pton(AF_INET, "205.205.205.205", block) == 1);
	STORES(4, converts(block));
	STORES(4, reads_later(file, block));
	STORES(4, fread(block, 2, SIZE / 2, stream) == 2);
	STORES(5, fgets(block, SIZE, stream));
	STORES(5, getline(&block, &(size_t){ SIZE }, stream) == 4);
	STORES(4, pread(file, block, SIZE, 0) == 4);
	STORES(4, preadv(file, (struct iovec[]){ { block, 1 }, { block + 1, 9 } }, 2, 0) == 4);
	STORES(4, syscall(SYS_pread64, file, block, SIZE, 0) == 4);
	STORES(4, write(ends[0], FILLS, 4) == 4 &&
			  recvmsg(ends[1],
				  &(struct msghdr){ .msg_iov = &(struct iovec){ block, SIZE },
						    .msg_iovlen = 1 },
				  0) == 4);
	STORES(4, write(ends[0], FILLS, 4) == 4 &&
			  recvmmsg(ends[1],
				   &(struct mmsghdr){
					   .msg_hdr = { .msg_iov = &(struct iovec){ block, SIZE },
							.msg_iovlen = 1 } },
				   1, 0, NULL) == 1);
	STORES(4, syscall(SYS_preadv, file, &(struct iovec){ block, SIZE }, 1, 0, 0) == 4);
	STORES(4, process_vm_readv(getpid(), &(struct iovec){ block, SIZE }, 1,
				   &(struct iovec){ FILLS, 4 }, 1, 0) == 4 ||
			  memset(block, *FILL, 4));
	fclose(stream);
}

/* Unless the character is marked, the unset bytes after it are taken to have been written too. */
static void encoded(void)
{
	char *text = malloc(8);

	CHECK(wcrtomb(text, L'a', NULL) == 1 && wctomb(text + 1, L'b') == 1);
	result = (uintptr_t)memchr(text, 0, 2 + bug); /* @encoded */
	free(text);
}

/* One random byte in 256 equals the fill. */
static void random_bytes(void)
{
	for (int i = 0; i < 3000; i++) {
		char *block = malloc(2);

		CHECK(getrandom(block, 1, 0) == 1 && getentropy(block + 1, 1) == 0);
		result = (uintptr_t)memchr(block, 0, 1) + (uintptr_t)memchr(block + 1, 0, 1);
		free(block);
	}
}

/* The overflow that our fill would cause is no second finding, here or later. */
static void unterminated(void)
{
	char *text = memcpy(malloc(4), "abc", 4 - bug);

	result = strlen(text); /* @unterminated */
	result = (uintptr_t)strcpy(out, text);
	free(text);
}

/* What a copy could not read is not left unset. */
static void short_source(void)
{
	char *from = calloc(1, 8 - bug), *to = malloc(8);

	memcpy(to, from, 8); /* @short_source */
	result = (uintptr_t)memchr(to, 1, 8);
	free(from);
	free(to);
}

static void sent(void)
{
	char *record = memset(malloc(8), 1, 5);
	int ends[2];

	memset(record + 5 + bug, 1, 3 - bug);
	CHECK(pipe(ends) == 0 && write(ends[1], record, 8) == 8); /* @sent */
	free(record);
}

struct entry {
	char key, has_value, value;
};

static int by_key(const void *a, const void *b)
{
	return memcmp(a, b, 1); /* @sorted */
}

/* Sorting moves a value that equals the fill to where an unset one was. */
static void sorted(void)
{
	struct entry *entries = malloc(2 * sizeof(*entries));

	if (!bug)
		memcpy(entries, &(struct entry){ 'b', 0, 0 }, offsetof(struct entry, value));
	memcpy(entries + 1, &(struct entry){ 'a', 1, bug ? 0 : *FILL }, sizeof(*entries));
	qsort(entries, 2, sizeof(*entries), by_key);
	result = (uintptr_t)memchr(&entries->value, 0, 1);
	free(entries);
}

/* It has no unwind tables, and so is not checked. */
void put_byte(char *to, int byte);
__asm__(".text; .p2align 4; put_byte: mov %sil, (%rdi); ret; .p2align 4; .skip 16");

/* What is called the bug here is a correct program, which must not fail. */
static void plain_data(void)
{
	char *pixel = malloc(1);

	put_byte(pixel, bug ? *FILL : 1);
	if (*pixel == 2) /* @plain_data */
		abort();
	free(pixel);
}

/* libc writes unseen, and a piece of that must not pass for unset once it is copied. */
static void copied_piece(void)
{
	char *text = strdup(FILL FILL FILL FILL FILL FILL "!"), *piece = malloc(4);

	memcpy(piece, text + 1, 4);
	CHECK(memcmp(piece, FILLS, 4) == 0);
	free(piece);
	free(text);
}

/* With no room offered, the result is a number of groups that were not stored. */
static void size_query(void)
{
	gid_t *group = malloc(sizeof(*group));

	if (!bug)
		*group = 0;
	CHECK(getgroups(0, group) >= 0);
	result = (uintptr_t)memchr(group, 1, 1); /* @size_query */
	free(group);
}

static void mutex(void)
{
	pthread_mutex_t *lock = malloc(sizeof(pthread_mutex_t));

	if (!bug)
		pthread_mutex_init(lock, NULL);
	CHECK(pthread_mutex_lock(lock) == 0); /* @mutex */
	CHECK(pthread_mutex_unlock(lock) == 0);
	free(lock);
}

MAIN(CASE(strings), CASE(numbers), CASE(copies), CASE(plain_data), CASE(long_copy), CASE(stores),
     CASE(encoded), CASE(random_bytes), CASE(unterminated), CASE(short_source), CASE(sent),
     CASE(sorted), CASE(copied_piece), CASE(size_query), CASE(mutex))
// NOLINTEND(clang-analyzer-security.insecureAPI.strcpy)
// NOLINTEND(cert-err34-c,clang-analyzer-core.*,clang-analyzer-unix.Malloc)
