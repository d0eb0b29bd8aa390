/* Calls each checked function on a heap block, and prints what comes of it.
 *
 *   exact  every block is just large enough
 *   short  every block lacks its last character
 *   freed  every block has been freed
 *
 * In the last two, each line of output names a call that must have made one finding.
 */
// NOLINTBEGIN(cert-err34-c)
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
// NOLINTBEGIN(clang-analyzer-valist.Unterminated)
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>
#include <wchar.h>

/* A bound or limit far beyond any block here. */
#define BIG 4000

static enum { EXACT, SHORT, FREED } mode;
static unsigned char *last;
static size_t last_size;
static char out[BIG];
static wchar_t wide_out[BIG];

static void *copy_of(const void *bytes, size_t size, size_t unit)
{
	last_size = size - (mode == SHORT ? unit : 0);
	last = memcpy(malloc(last_size), bytes, last_size);
	if (mode == FREED)
		free(last);
	return last;
}

static void *units(size_t count, size_t unit)
{
	static const char zeros[BIG];

	return copy_of(zeros, count * unit, unit);
}

/* With and without the terminator. */
#define TEXT(literal) copy_of(literal, sizeof(literal), sizeof(*literal))
#define BARE(literal) copy_of(literal, sizeof(literal) - sizeof(*literal), sizeof(*literal))
#define WIDE_BLOCK(count) units(count, sizeof(wchar_t))
#define BLOCK(size) units(size, 1)

static void show(const char *name, const char *access, long result, int with_bytes)
{
	printf("%s %s", name, access);
	if (mode == EXACT) {
		printf(" %ld",
		       result - (result - (long)last <= (unsigned long)BIG ? (long)last : 0));
		for (size_t i = 0; with_bytes && i < last_size; i++)
			printf(" %02x", last[i]);
	}
	printf("\n");
	if (mode != FREED)
		free(last);
}

/* Most fortified functions have no prototype without fortification. */
#define CALL(name, ...)                                  \
	({                                               \
		extern long any_##name() __asm__(#name); \
		any_##name(__VA_ARGS__);                 \
	})
#define PROBE(access, type, with_bytes, name, ...) \
	show(#name, access, (type)CALL(name, __VA_ARGS__), with_bytes)
#define READS(...) PROBE("read", int, 1, __VA_ARGS__)
#define WRITES(...) PROBE("write", int, 1, __VA_ARGS__)
/* The size of a wide comparison's result depends on where its strings lie. */
#define ORDERS(name, ...) show(#name, "read", (int)CALL(name, __VA_ARGS__) > 0, 1)
/* For results that point into the block, and for those that differ from run to run. */
#define FINDS(...) PROBE("read", long, 1, __VA_ARGS__)
#define FILLS(...) PROBE("write", long, 1, __VA_ARGS__)
#define ONLY(access, name, ...) show(#name, access, (CALL(name, __VA_ARGS__), 0), 0)
#define FORTIFIED(probe, name, ...) \
	probe(name, __VA_ARGS__), probe(__##name##_chk, __VA_ARGS__, BIG)
#define ONLY_READS(...) ONLY("read", __VA_ARGS__)
#define ONLY_WRITES(...) ONLY("write", __VA_ARGS__)
#define COPY(name, unit, buffer, ...)                                \
	FORTIFIED(FILLS, name, units(4, sizeof(unit)), __VA_ARGS__); \
	FORTIFIED(ONLY_READS, name, buffer, SOURCE_##unit, 4)
#define SOURCE_char TEXT("abc")
#define SOURCE_wchar_t TEXT(L"abc")

static void memory(void)
{
	COPY(memcpy, char, out, "abc", 4);
	COPY(mempcpy, char, out, "abc", 4);
	COPY(memmove, char, out, "abc", 4);
	COPY(wmemcpy, wchar_t, wide_out, L"abc", 4);
	COPY(wmempcpy, wchar_t, wide_out, L"abc", 4);
	COPY(wmemmove, wchar_t, wide_out, L"abc", 4);
	FORTIFIED(FILLS, memset, BLOCK(32), 'x', 32);
	FORTIFIED(FILLS, wmemset, WIDE_BLOCK(4), L'x', 4);
	FORTIFIED(ONLY_WRITES, explicit_bzero, BLOCK(5), 5);
	ONLY_WRITES(bzero, BLOCK(5), 5);
	ONLY_WRITES(bcopy, "abc", BLOCK(4), 4);
	FILLS(memccpy, BLOCK(3), "ab;cd", ';', BIG);
	ONLY_READS(memccpy, out, BARE("ab;"), ';', BIG);
	READS(memcmp, TEXT("abc"), "abc", 4);
	READS(bcmp, "abc", TEXT("abc"), 4);
	READS(__memcmpeq, TEXT("abc"), "abc", 4);
	ORDERS(wmemcmp, TEXT(L"abc"), L"abc", 4);
	FINDS(memchr, BARE("ab;"), ';', BIG);
	FINDS(wmemchr, BARE(L"ab;"), ';', BIG);
	FINDS(rawmemchr, BARE("ab;"), ';');
	FINDS(memrchr, BARE("abc"), 'a', 3);
	FINDS(memmem, BARE("abc"), 3, "bc", 2);
	ONLY_WRITES(qsort, BLOCK(8), 2, 4, strcmp);
}

#define STRING_COPY(name, buffer, literal)                           \
	FORTIFIED(FILLS, name, units(4, sizeof(*literal)), literal); \
	FORTIFIED(ONLY_READS, name, memset(buffer, 0, sizeof(wchar_t)), TEXT(literal))
#define BOUNDED_COPY(name, buffer, literal, count)                          \
	FORTIFIED(FILLS, name, units(8, sizeof(*literal)), literal, count); \
	FORTIFIED(ONLY_READS, name, memset(buffer, 0, sizeof(wchar_t)), BARE(literal), 7)

static void string_copies(void)
{
	STRING_COPY(strcpy, out, "abc");
	STRING_COPY(stpcpy, out, "abc");
	STRING_COPY(wcscpy, wide_out, L"abc");
	STRING_COPY(wcpcpy, wide_out, L"abc");
	BOUNDED_COPY(strncpy, out, "abcdefg", 8);
	BOUNDED_COPY(stpncpy, out, "abcdefg", 8);
	BOUNDED_COPY(wcsncpy, wide_out, L"abcdefg", 8);
	BOUNDED_COPY(wcpncpy, wide_out, L"abcdefg", 8);
	FILLS(strncpy, BLOCK(9), "ab", 9);
	ONLY_READS(strncpy, out, TEXT("ab"), BIG);
	FORTIFIED(ONLY_READS, strcat, strcpy(out, "x"), TEXT("abc"));
	FORTIFIED(ONLY_READS, wcscat, wcscpy(wide_out, L"x"), TEXT(L"abc"));
	FORTIFIED(ONLY_READS, strncat, strcpy(out, "x"), BARE("abc"), 3);
	FORTIFIED(ONLY_READS, wcsncat, wcscpy(wide_out, L"x"), BARE(L"abc"), 3);
	if (mode != FREED) {
		FILLS(strcat, TEXT("ab\0\0"), "cd");
		FILLS(strncat, TEXT("ab\0\0"), "cdef", 2);
		FILLS(wcscat, TEXT(L"ab\0\0"), L"cd");
	}
	FINDS(strcat, TEXT("ab"), "");
#if __GLIBC_PREREQ(2, 38)
	FORTIFIED(WRITES, strlcpy, BLOCK(4), "abc", BIG);
	FORTIFIED(WRITES, strlcpy, BLOCK(4), "abcdef", 4);
	FORTIFIED(WRITES, wcslcpy, WIDE_BLOCK(4), L"abcdef", 4);
	FORTIFIED(READS, strlcpy, NULL, TEXT("abc"), 0);
	FORTIFIED(READS, strlcat, BARE("abc"), "def", 3);
	FORTIFIED(READS, wcslcat, wcscpy(wide_out, L"x"), TEXT(L"abc"), 3);
	if (mode != FREED) {
		FORTIFIED(WRITES, strlcat, TEXT("ab\0\0"), "cdef", 5);
		FORTIFIED(WRITES, wcslcat, TEXT(L"ab\0\0"), L"cd", BIG);
	}
#endif
	show("strdup", "read", (free(strdup(TEXT("abc"))), 0), 0);
	show("strndup", "read", (free(strndup(BARE("abc"), 3)), 0), 0);
	show("wcsdup", "read", (free(wcsdup(TEXT(L"abc"))), 0), 0);
	FORTIFIED(WRITES, mbstowcs, WIDE_BLOCK(4), "abc", BIG);
	FORTIFIED(WRITES, wcstombs, BLOCK(4), L"abc", BIG);
	WRITES(strxfrm, BLOCK(4), "abc", BIG);
	FILLS(inet_ntop, AF_INET, "\1\2\3\4", BLOCK(8), BIG);
	READS(setenv, "NAME", TEXT("abc"), 1);
	WRITES(wcsftime, WIDE_BLOCK(5), BIG, L"%Y", &(struct tm){ .tm_year = 99 });
	WRITES(strftime, BLOCK(5), BIG, "%Y", &(struct tm){ .tm_year = 99 });
}

static void string_readers(void)
{
	char *rest;

	READS(strlen, TEXT("fifteen letters"));
	READS(strnlen, BARE("abc"), 3);
	READS(strnlen, TEXT("abc"), BIG);
	READS(wcslen, TEXT(L"abc"));
	READS(wcsnlen, BARE(L"abc"), 3);
	READS(strcmp, TEXT("abc"), "abc");
	READS(strcmp, "abcd", BARE("abx"));
	READS(strncmp, BARE("abx"), "abcdef", BIG);
	READS(strncmp, BARE("abc"), "abcdef", 3);
	READS(strcasecmp, TEXT("abc"), "ABC");
	READS(strncasecmp, BARE("abx"), "ABCD", BIG);
	ORDERS(wcscmp, TEXT(L"abc"), L"abc");
	ORDERS(wcsncmp, BARE(L"abx"), L"abcd", BIG);
	ORDERS(wcscasecmp, TEXT(L"abc"), L"ABC");
	ORDERS(wcsncasecmp, BARE(L"abx"), L"ABCD", BIG);
	READS(strcoll, TEXT("abc"), "abc");
	ORDERS(wcscoll, L"abc", TEXT(L"abc"));
	FINDS(strchr, BARE("ab;"), ';');
	FINDS(strchr, TEXT("abc"), ';');
	FINDS(strchrnul, TEXT("abc"), ';');
	FINDS(strrchr, TEXT("abc"), 'a');
	FINDS(wcschr, BARE(L"ab;"), ';');
	FINDS(wcsrchr, TEXT(L"abc"), 'a');
	READS(strspn, BARE("ab;"), "ab");
	READS(strspn, "ab;", TEXT("ab"));
	READS(strcspn, BARE("ab;"), ",;");
	FINDS(strpbrk, BARE("ab;"), ",;");
	FINDS(strstr, TEXT("abc"), "cd");
	FINDS(strcasestr, TEXT("abc"), "CD");
	READS(wcsspn, BARE(L"ab;"), L"ab");
	READS(wcscspn, BARE(L"ab;"), L",;");
	FINDS(wcspbrk, BARE(L"ab;"), L",;");
	FINDS(wcsstr, TEXT(L"abc"), L"cd");
	FINDS(strtok, BARE(";ab;"), ";");
	FINDS(strtok_r, BARE(";ab;"), ";", &rest);
	FINDS(strsep, &(char *){ BARE("ab;") }, ";");
	READS(atoi, BARE(" -12;"));
	READS(atol, BARE("12a"));
	READS(atoll, TEXT("12"));
	READS(strtol, BARE("0x1fg"), NULL, 0);
	READS(strtoll, BARE("078"), NULL, 0);
	READS(strtoul, BARE("102"), NULL, 2);
	READS(strtoull, BARE("ffg"), NULL, 16);
	READS(strtoimax, TEXT("12"), NULL, 10);
	READS(strtoumax, TEXT("12"), NULL, 10);
	show("atof", "read", atof(BARE("1.5.")) * 2, 1);
	show("strtof", "read", strtof(TEXT("1.5"), NULL) * 2, 1);
	show("strtod", "read", strtod(BARE("1.5;"), NULL) * 2, 1);
	show("strtold", "read", strtold(TEXT("1.5"), NULL) * 2, 1);
}

static int list_print(char *buffer, size_t bound, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	return vsnprintf(buffer, bound, format, arguments);
}

static void formats(void)
{
	FILE *null = fopen("/dev/null", "w"), *wide = fopen("/dev/null", "w");
	static char *made, *made_too;

	WRITES(sprintf, BLOCK(6), "%d%s", 12, "abc");
	WRITES(snprintf, BLOCK(6), BIG, "%d%s", 12, "abc");
	WRITES(snprintf, BLOCK(4), 4, "%s", "cut short");
	WRITES(__sprintf_chk, BLOCK(4), 1, 4 - (mode == SHORT), "%d", 123);
	WRITES(__snprintf_chk, BLOCK(4), BIG, 1, BIG, "%d", 123);
	show("vsnprintf", "write", list_print(BLOCK(4), BIG, "%d", 123), 1);
	WRITES(swprintf, WIDE_BLOCK(4), BIG, L"%d", 123);
	WRITES(__swprintf_chk, WIDE_BLOCK(4), BIG, 1, BIG, L"%d", 123);
	READS(fprintf, null, TEXT("format"));
	READS(fprintf, null, "%% %m %5s", TEXT("abc"));
	READS(fprintf, null, "%.3s", BARE("abc"));
	READS(fprintf, null, "%-*.*s", 9, 3, BARE("abc"));
	READS(fprintf, null, "%.*s", -1, TEXT("abc"));
	READS(fprintf, null, "%ls", TEXT(L"abc"));
	READS(fprintf, null, "%.3S", BARE(L"abc"));
	READS(fprintf, null, "%3$.*2$s %1$f", 1.5, 3, BARE("abc"));
	READS(fprintf, null, "%hhd %zu %c %p %llx %Lf %f %g %e %f %f %f %f %f %f %s", 1, 2L, 'c',
	      NULL, 3LL, 4.0L, 1., 2., 3., 4., 5., 6., 7., 8., 9., TEXT("abc"));
	WRITES(fprintf, null, "abc%n", BLOCK(sizeof(int)));
	WRITES(fprintf, null, "abc%hn", BLOCK(sizeof(short)));
	READS(dprintf, fileno(null), "%s", TEXT("abc"));
	READS(asprintf, &made, "%s", TEXT("abc"));
	READS(fwprintf, wide, L"%s", TEXT("abc"));
	READS(fwprintf, wide, L"%.3ls", BARE(L"abc"));
	READS(snprintf, out, BIG, "%s", TEXT("abc"));
	READS(__fprintf_chk, null, 1, "%s", TEXT("abc"));
	READS(__dprintf_chk, fileno(null), 1, "%s", TEXT("abc"));
	READS(__asprintf_chk, &made_too, 1, "%s", TEXT("abc"));
	READS(__fwprintf_chk, wide, 1, L"%ls", TEXT(L"abc"));
	READS(__isoc99_sscanf, TEXT("12"), "%d", out);
	setlogmask(LOG_MASK(LOG_EMERG)); /* so that nothing is sent */
	ONLY_READS(syslog, LOG_DEBUG, "%s", TEXT("abc"));
	ONLY_READS(__syslog_chk, LOG_DEBUG, 1, "%s", TEXT("abc"));
	READS(fputs, TEXT("abc"), null);
	READS(fputs_unlocked, TEXT("abc"), null);
	READS(fputws, TEXT(L"abc"), wide);
	ONLY_READS(perror, TEXT("abc"));
	READS(fwrite, TEXT("abc"), 2, 2, null);
	READS(fwrite_unlocked, TEXT("abc"), 1, 4, null);
}

/* A file that holds "ab\n", at its start. */
static FILE *file(void)
{
	static FILE *stream;

	if (stream)
		fclose(stream);
	stream = tmpfile();
	pwrite(fileno(stream), "ab\n", 3, 0);
	return stream;
}

#define FD fileno(file())
#define VECTOR(second, size) (struct iovec[]){ { out, 1 }, { second, size } }, 2

static void files(void)
{
	WRITES(fread, BLOCK(3), 2, BIG, file());
	WRITES(fread_unlocked, BLOCK(3), 1, BIG, file());
	WRITES(__fread_chk, BLOCK(3), BIG, 1, BIG, file());
	WRITES(__fread_unlocked_chk, BLOCK(3), BIG, 1, BIG, file());
	FILLS(fgets, BLOCK(4), BIG, file());
	FILLS(fgets_unlocked, BLOCK(3), 3, file());
	WRITES(getline, &(char *){ BLOCK(4) }, &(size_t){ BIG }, file());
	WRITES(getdelim, &(char *){ BLOCK(3) }, &(size_t){ BIG }, 'b', file());
	FILLS(fgetws, WIDE_BLOCK(4), BIG, file());
	FILLS(__fgets_chk, BLOCK(4), BIG, BIG, file());
	FILLS(__fgets_unlocked_chk, BLOCK(4), BIG, BIG, file());
	FILLS(__fgetws_chk, WIDE_BLOCK(4), BIG, BIG, file());
	FORTIFIED(WRITES, read, FD, BLOCK(3), BIG);
	FORTIFIED(WRITES, pread, FD, BLOCK(2), BIG, 1);
	FORTIFIED(WRITES, pread64, FD, BLOCK(2), BIG, 1);
	WRITES(readv, FD, VECTOR(BLOCK(2), BIG));
	WRITES(preadv, FD, VECTOR(BLOCK(2), BIG), 0);
	WRITES(preadv64, FD, VECTOR(BLOCK(2), BIG), 0);
	WRITES(preadv2, FD, VECTOR(BLOCK(2), BIG), 0, 0);
	WRITES(preadv64v2, FD, VECTOR(BLOCK(2), BIG), 0, 0);
	READS(write, FD, BLOCK(16), 16);
	READS(pwrite, FD, BLOCK(3), 3, 0);
	READS(pwrite64, FD, BLOCK(3), 3, 0);
	READS(writev, FD, VECTOR(BLOCK(2), 2));
	READS(writev, FD, BLOCK(sizeof(struct iovec)), 1);
	READS(pwritev, FD, VECTOR(BLOCK(2), 2), 0);
	READS(pwritev64, FD, VECTOR(BLOCK(2), 2), 0);
	READS(pwritev2, FD, VECTOR(BLOCK(2), 2), 0, 0);
	READS(pwritev64v2, FD, VECTOR(BLOCK(2), 2), 0, 0);
	ONLY_WRITES(getrandom, BLOCK(8), 8, 0);
	ONLY_WRITES(pipe, BLOCK(sizeof(int[2])));
	ONLY_WRITES(pipe2, BLOCK(sizeof(int[2])), 0);
	ONLY_WRITES(socketpair, AF_UNIX, SOCK_STREAM, 0, BLOCK(sizeof(int[2])));
	WRITES(wait, BLOCK(sizeof(int)));
	WRITES(waitpid, -1, BLOCK(sizeof(int)), 0);
	ONLY_WRITES(getrusage, RUSAGE_SELF, BLOCK(sizeof(struct rusage)));
	READS(nanosleep, BLOCK(sizeof(struct timespec)), NULL);
	FORTIFIED(WRITES, poll, BLOCK(sizeof(struct pollfd)), 1, 0);
	gethostname(out, BIG);
	FORTIFIED(WRITES, gethostname, BLOCK(strlen(out) + 1), BIG);
}

static int pair[2];

/* A socket on which "abc" waits. */
static int loaded(void)
{
	send(pair[1], "abc", 3, 0);
	return pair[0];
}

#define MESSAGE(...)                 \
	&(struct msghdr)             \
	{                            \
		NULL, 0, __VA_ARGS__ \
	}

static void sockets(void)
{
	int poller = epoll_create1(0);

	socketpair(AF_UNIX, SOCK_DGRAM, 0, pair);
	READS(send, pair[0], BLOCK(3), 3, 0);
	READS(sendto, pair[0], BLOCK(3), 3, 0, NULL, 0);
	READS(sendmsg, pair[0], MESSAGE(VECTOR(BLOCK(2), 2)), 0);
	WRITES(recv, loaded(), BLOCK(3), BIG, 0);
	WRITES(__recv_chk, loaded(), BLOCK(3), BIG, BIG, 0);
	WRITES(recvfrom, loaded(), BLOCK(3), BIG, 0, NULL, NULL);
	WRITES(__recvfrom_chk, loaded(), BLOCK(3), BIG, BIG, 0, NULL, NULL);
	WRITES(recvmsg, loaded(), MESSAGE(VECTOR(BLOCK(2), BIG)), 0);
	WRITES(getsockname, pair[0], BLOCK(sizeof(sa_family_t)), &(socklen_t){ BIG });
	WRITES(getpeername, pair[0], BLOCK(sizeof(sa_family_t)), &(socklen_t){ BIG });
	READS(setsockopt, pair[0], SOL_SOCKET, SO_KEEPALIVE, BLOCK(sizeof(int)), sizeof(int));
	WRITES(getsockopt, pair[0], SOL_SOCKET, SO_TYPE, BLOCK(sizeof(int)), &(socklen_t){ BIG });
	READS(epoll_ctl, -1, EPOLL_CTL_ADD, 0, BLOCK(sizeof(struct epoll_event)));
	READS(bind, -1, BLOCK(sizeof(struct sockaddr_in)), sizeof(struct sockaddr_in));
	READS(connect, -1, BLOCK(sizeof(struct sockaddr_in)), sizeof(struct sockaddr_in));
	epoll_ctl(poller, EPOLL_CTL_ADD, loaded(), &(struct epoll_event){ EPOLLIN });
	WRITES(epoll_wait, poller, BLOCK(sizeof(struct epoll_event)), BIG, 0);
}

#define PATH TEXT("absent/file")
#define ON_PATH(name, ...) READS(name, PATH, ##__VA_ARGS__)
#define AT_PATH(name, ...) READS(name, AT_FDCWD, PATH, ##__VA_ARGS__)
#define BOTH(probe, name, ...) probe(name, __VA_ARGS__), probe(name##64, __VA_ARGS__)

static void paths(void)
{
	BOTH(ON_PATH, open, O_RDONLY), BOTH(AT_PATH, openat, O_RDONLY), BOTH(ON_PATH, creat, 0600);
	ON_PATH(__open_2, O_RDONLY), ON_PATH(__open64_2, O_RDONLY);
	AT_PATH(__openat_2, O_RDONLY), AT_PATH(__openat64_2, O_RDONLY);
	BOTH(ON_PATH, fopen, "r"), BOTH(ON_PATH, freopen, "r", stdin), ON_PATH(opendir);
	BOTH(ON_PATH, stat, out), BOTH(ON_PATH, lstat, out), BOTH(ON_PATH, statvfs, out);
	BOTH(AT_PATH, fstatat, out, 0), AT_PATH(statx, 0, 0, out);
	ON_PATH(access, 0), AT_PATH(faccessat, 0, 0), ON_PATH(chdir), ON_PATH(chroot);
	ON_PATH(remove), ON_PATH(rmdir), ON_PATH(unlink), AT_PATH(unlinkat, 0);
	ON_PATH(mkdir, 0), AT_PATH(mkdirat, 0), ON_PATH(mkfifo, 0), BOTH(ON_PATH, truncate, 0);
	ON_PATH(chmod, 0), AT_PATH(fchmodat, 0, 0);
	ON_PATH(chown, -1, -1), ON_PATH(lchown, -1, -1), AT_PATH(fchownat, -1, -1, 0);
	ON_PATH(utime, NULL), ON_PATH(utimes, NULL), AT_PATH(utimensat, NULL, 0);
	ON_PATH(mkstemp), ON_PATH(mkstemp64), ON_PATH(mkdtemp);
	ON_PATH(link, "x"), AT_PATH(linkat, AT_FDCWD, "x", 0), READS(rename, "absent", PATH);
	AT_PATH(renameat, AT_FDCWD, "x"), AT_PATH(renameat2, AT_FDCWD, "x", 0);
	READS(symlink, "x", PATH), READS(symlinkat, "x", AT_FDCWD, PATH);
	ON_PATH(readlink, out, BIG), AT_PATH(readlinkat, out, BIG), ON_PATH(realpath, NULL);
	BOTH(ONLY_WRITES, stat, ".", BLOCK(sizeof(struct stat)));
	BOTH(ONLY_WRITES, fstat, 1, BLOCK(sizeof(struct stat)));

	symlink("abc", "link");
	FORTIFIED(WRITES, readlink, "link", BLOCK(3), BIG);
	FORTIFIED(WRITES, readlinkat, AT_FDCWD, "link", BLOCK(3), BIG);
	chdir("/");
	FORTIFIED(FILLS, getcwd, BLOCK(2), BIG);
	FILLS(realpath, ".", BLOCK(2));
	FILLS(__realpath_chk, ".", BLOCK(2), PATH_MAX);
}

int main(int argc, char **argv)
{
	(void)argc;
	mode = !strcmp(argv[1], "short") ? SHORT : !strcmp(argv[1], "freed") ? FREED : EXACT;
	memory();
	string_copies();
	string_readers();
	formats();
	files();
	sockets();
	paths();
	return 0;
}
// NOLINTEND(clang-analyzer-valist.Unterminated)
// NOLINTEND(clang-analyzer-unix.Malloc)
// NOLINTEND(cert-err34-c)
