/* calls.c - bad ranges handed to libc. Most sizes leave the bad byte in alignment padding. */
// NOLINTBEGIN(bugprone-not-null-terminated-result)
// NOLINTBEGIN(clang-analyzer-security.insecureAPI.strcpy)
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include "tests/victims/detection/case.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <wchar.h>

static const char greeting[] = "hello, world";

/* Five letters; with the bug, no terminator. */
static char *five_letters(void)
{
	return memcpy(malloc(5 + !bug), "abcde", 5 + !bug);
}

/* A string; with the bug, one that was freed. Either way there is nothing left to free. */
static const char *released(const char *text)
{
	char *copy = strdup(text);

	free(copy);
	return bug ? copy : text;
}

CASE(strcpy_without_terminator, "overflow", DEFAULT)
{
	free(strcpy(malloc(strlen(greeting) + !bug), greeting)); /* @strcpy_without_terminator */
}

CASE(strcat_separator, "overflow", DEFAULT)
{
	char *path = malloc(strlen("usr") + strlen("lib") + 1 + !bug);

	strcpy(path, "usr");
	strcat(path, "/");
	strcat(path, "lib"); /* @strcat_separator */
	free(path);
}

CASE(strncat_bound, "overflow", DEFAULT)
{
	char *label = strcpy(malloc(10), "id:");

	strncat(label, greeting, 10 - strlen(label) - !bug); /* @strncat_bound */
	free(label);
}

CASE(strncpy_pads, "overflow", DEFAULT)
{
	free(strncpy(malloc(20), "ab", bug ? 24 : 20)); /* @strncpy_pads */
}

CASE(memcpy_too_long, "overflow", DEFAULT)
{
	free(memcpy(malloc(10), greeting, bug ? sizeof(greeting) : 10)); /* @memcpy_too_long */
}

CASE(claimed_payload_length, "overflow", DEFAULT)
{
	char reply[1000];
	char *request = strdup("ping");

	memcpy(reply, request, bug ? sizeof(reply) : 4); /* @claimed_payload_length */
	free(request);
}

CASE(memmove_insert, "overflow", DEFAULT)
{
	int *items = calloc(5, sizeof(*items));

	memmove(items + 1, items, (4 + bug) * sizeof(*items)); /* @memmove_insert */
	free(items);
}

CASE(memset_wrong_type, "overflow", DEFAULT)
{
	short *cells = malloc(50 * sizeof(*cells));

	memset(cells, 0, 50 * (bug ? sizeof(int) : sizeof(*cells))); /* @memset_wrong_type */
	free(cells);
}

CASE(memset_large, "overflow", DEFAULT)
{
	free(memset(malloc(1000001), 0, 1000001 + bug)); /* @memset_large */
}

CASE(memcmp_magic, "overflow", DEFAULT)
{
	char *file = memcpy(malloc(3), "GIF", 3);

	use(memcmp(file, "GIF89a", bug ? 6 : 3)); /* @memcmp_magic */
	free(file);
}

CASE(memchr_capacity, "overflow", DEFAULT)
{
	char *data = calloc(21, 1);

	use(!memchr(data, '\n', bug ? 24 : 21)); /* @memchr_capacity */
	free(data);
}

CASE(strlen_unterminated, "overflow", DEFAULT)
{
	char *word = five_letters();

	use((long)strlen(word)); /* @strlen_unterminated */
	free(word);
}

CASE(strchr_unterminated, "overflow", DEFAULT)
{
	char *word = five_letters();

	use(!strchr(word, '=')); /* @strchr_unterminated */
	free(word);
}

CASE(strdup_unterminated, "overflow", DEFAULT)
{
	char *word = five_letters();

	free(strdup(word)); /* @strdup_unterminated */
	free(word);
}

CASE(printf_unterminated, "overflow", DEFAULT)
{
	char *word = five_letters();

	printf("%d %.*s\n", 1, 8, word); /* @printf_unterminated */
	free(word);
}

CASE(sprintf_sign, "overflow", DEFAULT)
{
	char *number = malloc(bug ? 11 : 12);

	sprintf(number, "%d", INT32_MIN); /* @sprintf_sign */
	free(number);
}

CASE(snprintf_wrong_bound, "overflow", DEFAULT)
{
	char *line = malloc(20);

	snprintf(line + 10, bug ? 20 : 10, "%s", greeting); /* @snprintf_wrong_bound */
	free(line);
}

CASE(wide_length_in_bytes, "overflow", DEFAULT)
{
	wchar_t *copy = malloc((wcslen(L"wide") + 1) * (bug ? 1 : sizeof(*copy)));

	wcscpy(copy, L"wide"); /* @wide_length_in_bytes */
	free(copy);
}

CASE(read_too_much, "overflow", DEFAULT)
{
	char *buffer = malloc(10);

	use(read(pipe_holding(greeting), buffer, bug ? 100 : 10)); /* @read_too_much */
	free(buffer);
}

CASE(recv_too_much, "overflow", DEFAULT)
{
	char *buffer = malloc(6);
	int ends[2];

	socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
	send(ends[0], greeting, sizeof(greeting), 0);
	use(recv(ends[1], buffer, bug ? 8 : 6, 0)); /* @recv_too_much */
	free(buffer);
}

CASE(write_too_much, "overflow", DEFAULT)
{
	char *text = strdup("short");

	use(write(STDOUT_FILENO, text, bug ? 8 : 5)); /* @write_too_much */
	free(text);
}

CASE(fgets_bound, "overflow", DEFAULT)
{
	FILE *file = fdopen(pipe_holding(greeting), "r");
	char *line = malloc(10);

	use(!fgets(line, 10 + bug, file)); /* @fgets_bound */
	free(line);
	fclose(file);
}

CASE(fread_elements, "overflow", DEFAULT)
{
	FILE *file = fdopen(pipe_holding(greeting), "r");
	int *values = malloc(bug ? 3 : 3 * sizeof(*values));

	use((long)fread(values, sizeof(*values), 3, file)); /* @fread_elements */
	free(values);
	fclose(file);
}

CASE(sscanf_word, "overflow", DEFAULT)
{
	char *word = malloc(4);

	sscanf(greeting, bug ? "%s" : "%3s", word); /* @sscanf_word */
	free(word);
}

CASE(late_memcpy_read, "overflow", DEFAULT)
{
	char copy[32];

	for (int i = 1; i <= many(BUSY); i++) {
		char *record = calloc(24, 1);

		memcpy(copy, record, 24 + (bug && i == BUSY)); /* @late_memcpy_read */
		free(record);
	}
}

CASE(prefix_before_block, "underflow", DEFAULT)
{
	char *packet = malloc(68);
	char *body = packet + (bug ? 0 : 4);

	memcpy(body - 4, "HEAD", 4); /* @prefix_before_block */
	free(packet);
}

CASE(suffix_of_short_name, "underflow", DEFAULT)
{
	char *name = strdup("a");

	if (bug || strlen(name) >= 4)
		use(strcmp(name + strlen(name) - 4, ".txt")); /* @suffix_of_short_name */
	free(name);
}

CASE(freed_name_printed, "use-after-free", DEFAULT)
{
	printf("closing %s\n", released("session")); /* @freed_name_printed */
}

CASE(freed_key_compared, "use-after-free", DEFAULT)
{
	use(strcmp(released("key"), "key")); /* @freed_key_compared */
}

CASE(freed_line_put, "use-after-free", DEFAULT)
{
	fputs(released("line\n"), stdout); /* @freed_line_put */
}

CASE(freed_path_opened, "use-after-free", DEFAULT)
{
	use(open(released("/dev/null"), O_RDONLY)); /* @freed_path_opened */
}

CASE(freed_path_examined, "use-after-free", DEFAULT)
{
	struct stat status;

	use(stat(released("/"), &status)); /* @freed_path_examined */
}

CASE(freed_buffer_gathered, "use-after-free", DEFAULT)
{
	struct iovec part = { (char *)released("body"), 4 };

	use(writev(STDOUT_FILENO, &part, 1)); /* @freed_buffer_gathered */
}

CASE(freed_number_parsed, "use-after-free", DEFAULT)
{
	use(strtol(released("8080"), NULL, 10)); /* @freed_number_parsed */
}

CASE(late_wipe_after_free, "use-after-free", DEFAULT)
{
	struct node *list = make_list(many(BUSY));

	free_list(list);
	if (bug)
		memset(list, 0, sizeof(*list)); /* @late_wipe_after_free */
}

CASE(freed_mutex_locked, "use-after-free", DEFAULT)
{
	pthread_mutex_t *lock = malloc(sizeof(pthread_mutex_t));

	pthread_mutex_init(lock, NULL);
	free(lock);
	if (bug)
		use(pthread_mutex_trylock(lock)); /* @freed_mutex_locked */
}

CASE(closed_directory_read, "use-after-free", DEFAULT)
{
	DIR *directory = opendir("/");

	closedir(directory);
	if (bug)
		use(dirfd(directory)); /* @closed_directory_read */
}

CASE(memcpy_removes_element, "overlap", DEFAULT)
{
	int *queue = calloc(10, sizeof(*queue));
	size_t size = 9 * sizeof(*queue);

	(bug ? memcpy : memmove)(queue, queue + 1, size); /* @memcpy_removes_element */
	free(queue);
}

CASE(strcpy_trims_in_place, "overlap", DEFAULT)
{
	char *line = strdup("  padded text");

	if (bug)
		strcpy(line, line + 2); /* @strcpy_trims_in_place */
	else
		memmove(line, line + 2, strlen(line) - 1);
	free(line);
}

CASE(strncat_own_prefix, "overlap", DEFAULT)
{
	char *rule = strcpy(malloc(32), "-=-=");

	strncat(rule, bug ? rule + 1 : "=-=", 3); /* @strncat_own_prefix */
	free(rule);
}

CASE(strncpy_on_stack, "overlap", DEFAULT)
{
	char path[32] = "./dir/file";

	strncpy(path + (bug ? 0 : 16), path + 2, 12); /* @strncpy_on_stack */
}
// NOLINTEND(clang-analyzer-unix.Malloc)
// NOLINTEND(clang-analyzer-security.insecureAPI.strcpy)
// NOLINTEND(bugprone-not-null-terminated-result)
