#include <stdlib.h>
#include <string.h>

/* Returns text with a '!' after it, for the caller to free; or NULL. */
char *shout(const char *text);

char *shout(const char *text)
{
	size_t length = strlen(text);
#ifdef OVERFLOW
	char *result = malloc(length + 1);
#else
	char *result = malloc(length + sizeof("!"));
#endif

	if (result) {
		memcpy(result, text, length + 1);
		memcpy(result + length, "!", sizeof("!"));
	}
	return result;
}
