/* fill-as-data.c - correct C whose data is 0xCD, the fill of new blocks, whoever wrote it. */
#include "tests/victims/correct/hidden.h"

#include <arpa/inet.h>
#include <iconv.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include <wchar.h>

enum { FILL = 0xcd, SIZE = 16 };

static char pattern[SIZE + 1];
static int file, sockets[2];

/* Each of these leaves SIZE bytes of FILL at the start of a block that has room for more. */

static void by_bytes(void *block)
{
	for (int i = 0; i < HIDDEN(SIZE); i++)
		((unsigned char *)block)[i] = FILL;
}

static void by_arithmetic(void *block)
{
	for (int i = 0; i < SIZE / 4; i++)
		((uint32_t *)block)[i] = HIDDEN(0x01010101U) * FILL;
}

static void by_atomic_exchange(void *block)
{
	for (int i = 0; i < SIZE; i++)
		__atomic_exchange_n((unsigned char *)block + i, FILL, __ATOMIC_SEQ_CST);
}

static void by_string_instruction(void *block)
{
	size_t count = SIZE;

	__asm__ volatile("rep stosb" : "+D"(block), "+c"(count) : "a"(FILL) : "memory");
}

static void *fill_in_thread(void *block)
{
	by_bytes(block);
	return NULL;
}

static void by_thread(void *block)
{
	pthread_t thread;

	EXPECT(pthread_create(&thread, NULL, fill_in_thread, block) == 0);
	pthread_join(thread, NULL);
}

static void by_memset(void *block)
{
	memset(block, FILL, HIDDEN(SIZE));
}

static void by_wmemset(void *block)
{
	wmemset(block, (wchar_t)0xcdcdcdcd, SIZE / sizeof(wchar_t));
}

static void by_memcpy(void *block)
{
	memcpy(block, pattern, HIDDEN(SIZE));
}

static void by_memccpy(void *block)
{
	memccpy(block, pattern, 0, HIDDEN(SIZE));
}

static void by_strncpy(void *block)
{
	strncpy(block, pattern, HIDDEN(SIZE));
}

static void by_swab(void *block)
{
	swab(pattern, block, SIZE);
}

static void by_snprintf(void *block)
{
	snprintf(block, SIZE + 1, "%.*s", HIDDEN(SIZE), pattern);
}

static void by_sscanf(void *block)
{
	uint64_t *words = block;

	// NOLINTNEXTLINE(cert-err34-c)
	EXPECT(sscanf("cdcdcdcdcdcdcdcd cdcdcdcdcdcdcdcd", "%lx %lx", words, words + 1) == 2);
}

static void by_inet_pton(void *block)
{
	EXPECT(inet_pton(AF_INET6, "cdcd:cdcd:cdcd:cdcd:cdcd:cdcd:cdcd:cdcd", block) == 1);
}

static void by_iconv(void *block)
{
	iconv_t converter = iconv_open("UCS-2LE", "UCS-4LE");
	const uint32_t syllables[] = { 0xcdcd, 0xcdcd, 0xcdcd, 0xcdcd,
				       0xcdcd, 0xcdcd, 0xcdcd, 0xcdcd };
	char *from = (char *)syllables, *to = block;
	size_t left = sizeof(syllables), room = SIZE;

	EXPECT(iconv(converter, &from, &left, &to, &room) == 0);
	iconv_close(converter);
}

static void by_fread(void *block)
{
	FILE *stream = fmemopen(pattern, SIZE, "r");

	EXPECT(fread(block, 1, 2 * SIZE, stream) == SIZE);
	fclose(stream);
}

/* getc_unlocked() is inline, so the program itself reads the buffer that libc filled. */
static void by_stream_buffer(void *block)
{
	FILE *stream = fdopen(dup(file), "r");

	rewind(stream);
	for (int i = 0; i < SIZE; i++)
		EXPECT(getc_unlocked(stream) == FILL);
	fclose(stream);
	by_bytes(block);
}

static void by_getline(void *block)
{
	FILE *stream = fmemopen(pattern, SIZE, "r");
	size_t room = 2 * SIZE;

	EXPECT(getline((char **)&block, &room, stream) == SIZE);
	fclose(stream);
}

static void by_pread(void *block)
{
	EXPECT(pread(file, block, 2 * SIZE, 0) == SIZE);
}

static void by_preadv(void *block)
{
	struct iovec halves[] = { { block, SIZE / 2 }, { (char *)block + SIZE / 2, SIZE } };

	EXPECT(preadv(file, halves, 2, 0) == SIZE);
}

static void by_recvmsg(void *block)
{
	struct msghdr message = { .msg_iov = &(struct iovec){ block, SIZE }, .msg_iovlen = 1 };

	EXPECT(write(sockets[0], pattern, SIZE) == SIZE &&
	       recvmsg(sockets[1], &message, 0) == SIZE);
}

static void by_syscall_function(void *block)
{
	EXPECT(syscall(SYS_pread64, file, block, SIZE, 0) == SIZE);
}

static void by_syscall_instruction(void *block)
{
	long result = SYS_read;

	lseek(file, 0, SEEK_SET);
	__asm__ volatile("syscall"
			 : "+a"(result)
			 : "D"((long)file), "S"(block), "d"((long)SIZE)
			 : "rcx", "r11", "memory");
	EXPECT(result == SIZE);
}

#define WRITERS(X)               \
	X(by_bytes)              \
	X(by_arithmetic)         \
	X(by_atomic_exchange)    \
	X(by_string_instruction) \
	X(by_thread)             \
	X(by_memset)             \
	X(by_wmemset)            \
	X(by_memcpy)             \
	X(by_memccpy)            \
	X(by_strncpy)            \
	X(by_swab)               \
	X(by_snprintf)           \
	X(by_sscanf)             \
	X(by_inet_pton)          \
	X(by_iconv)              \
	X(by_fread)              \
	X(by_stream_buffer)      \
	X(by_getline)            \
	X(by_pread)              \
	X(by_preadv)             \
	X(by_recvmsg)            \
	X(by_syscall_function)   \
	X(by_syscall_instruction)

APART void expect_word(uint64_t word)
{
	EXPECT(word == 0xcdcdcdcdcdcdcdcd);
}

APART void decide_on(void *block)
{
	static const char classes[256] = { [FILL] = 1 };
	union {
		unsigned char bytes[SIZE];
		uint16_t shorts[SIZE / 2];
		uint32_t ints[SIZE / 4];
		uint64_t longs[SIZE / 8];
		double reals[SIZE / 8];
	} *data = block, copy = *data;

	for (int i = 0; i < SIZE; i++) {
		EXPECT(HIDDEN(data)->bytes[i] == FILL && HIDDEN(classes)[data->bytes[i]]);
		EXPECT(HIDDEN(data)->shorts[i / 2] == 0xcdcd);
		EXPECT(HIDDEN(data)->ints[i / 4] > HIDDEN(1U));
		EXPECT(HIDDEN(data)->reals[i / 8] < 0);
		EXPECT(HIDDEN(&copy)->ints[i / 4] != 0);
		expect_word(HIDDEN(data)->longs[i / 8]);
	}
	EXPECT(memcmp(block, pattern, HIDDEN(SIZE)) == 0 && strnlen(block, SIZE) == SIZE);
}

/* A function for each writer, so that a report names it. */
#define DEFINE_CHECK(writer)                                    \
	APART void check_##writer(void)                         \
	{                                                       \
		void *block = HIDDEN((char *)malloc(2 * SIZE)); \
                                                                \
		writer(block);                                  \
		decide_on(block);                               \
		block = realloc(block, 100 * SIZE);             \
		decide_on(block);                               \
		free(block);                                    \
	}
#define CALL_CHECK(writer) check_##writer();
WRITERS(DEFINE_CHECK)

int main(void)
{
	FILE *stream = tmpfile();

	memset(pattern, FILL, SIZE);
	file = fileno(stream);
	EXPECT(write(file, pattern, SIZE) == SIZE);
	EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
	WRITERS(CALL_CHECK)

	char *duplicate = strdup(HIDDEN(pattern));

	decide_on(duplicate);
	free(duplicate);
	fclose(stream);
}
