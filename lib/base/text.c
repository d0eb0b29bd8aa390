#include "lib/base/text.h"

#include <stdarg.h>
#include <string.h>

struct sink {
	char *next, *last;
};

static void put(struct sink *sink, char c)
{
	if (sink->next < sink->last)
		*sink->next++ = c;
}

static void put_number(struct sink *sink, uint64_t value, char conversion, int width)
{
	const char *digits = conversion == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
	unsigned base = conversion == 'x' || conversion == 'X' ? 16 : 10;
	char reversed[20];
	int length = 0;

	if (conversion == 'd' && (int64_t)value < 0) {
		put(sink, '-');
		value = -value;
	}
	do {
		reversed[length++] = digits[value % base];
		value /= base;
	} while (value);
	for (; width > length; width--)
		put(sink, '0');
	while (length)
		put(sink, reversed[--length]);
}

/* format points just past a '%'. Returns the conversion's last character. */
static const char *convert(struct sink *sink, const char *format, va_list *arguments)
{
	size_t limit = SIZE_MAX;
	int width = 0;

	for (; *format >= '0' && *format <= '9'; format++)
		width = width * 10 + *format - '0';
	if (*format == '.') {
		limit = (size_t)va_arg(*arguments, int);
		format += 2;
	}
	bool wide = *format == 'l' || *format == 'z';
	format += wide;

	if (*format == 's') {
		for (const char *s = va_arg(*arguments, const char *); limit && *s; limit--)
			put(sink, *s++);
	} else if (*format == 'c') {
		put(sink, (char)va_arg(*arguments, int));
	} else if (*format == '%') {
		put(sink, '%');
	} else if (wide) {
		put_number(sink, va_arg(*arguments, uint64_t), *format, width);
	} else {
		int value = va_arg(*arguments, int);
		put_number(sink, *format == 'd' ? (uint64_t)value : (unsigned)value, *format,
			   width);
	}
	return format;
}

size_t fp_text_append_list(char *buffer, size_t size, const char *format, va_list list)
{
	struct sink sink = { buffer + strlen(buffer), buffer + size - 1 };
	va_list arguments;

	va_copy(arguments, list);
	for (; *format; format++) {
		if (*format == '%')
			format = convert(&sink, format + 1, &arguments);
		else
			put(&sink, *format);
	}
	va_end(arguments);
	*sink.next = '\0';
	return (size_t)(sink.next - buffer);
}

size_t fp_text_append(char *buffer, size_t size, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	size_t length = fp_text_append_list(buffer, size, format, arguments);
	va_end(arguments);
	return length;
}

bool fp_text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool fp_path_is_under(const char *path, const char *directory)
{
	size_t length = strlen(directory);

	while (length && directory[length - 1] == '/')
		length--;
	return strncmp(path, directory, length) == 0 && path[length] == '/';
}

uint64_t fp_text_hex(const char **text, size_t most)
{
	uint64_t value = 0;

	for (; most; most--, ++*text) {
		unsigned digit = (unsigned)(**text - '0'),
			 letter = (unsigned)((**text | ('a' - 'A')) - 'a');

		if (digit > 9 && letter > 'f' - 'a')
			break;
		value = value << 4 | (digit <= 9 ? digit : letter + 10);
	}
	return value;
}
