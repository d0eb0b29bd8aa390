/* A library with functions of its own under libc's names, as tests and old programs have. */
#include <stdarg.h>

int vprintf(const char *format, va_list arguments);

void syslog(int priority, const char *format, ...)
{
	(void)priority;
	va_list arguments;

	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
}

/* Not POSIX's: it takes a level of detail and a scale. */
double dprintf(int level, double scale)
{
	return level * scale;
}
