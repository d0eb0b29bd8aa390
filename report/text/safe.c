#include "report/text/safe.h"

#include <stdbool.h>
#include <string.h>

static bool is_harmless(gunichar character)
{
	enum { FIRST_EMBEDDING = 0x2028, LAST_EMBEDDING = 0x202e }; /* with the line separators */
	enum { FIRST_ISOLATE = 0x2066, LAST_ISOLATE = 0x2069, NON_CHARACTER = 0xfffe };

	return g_unichar_validate(character) && !g_unichar_iscntrl(character) &&
	       (character & NON_CHARACTER) != NON_CHARACTER &&
	       (character < FIRST_EMBEDDING || character > LAST_EMBEDDING) &&
	       (character < FIRST_ISOLATE || character > LAST_ISOLATE);
}

size_t fp_safe_length(const char *text)
{
	const char *end = text;

	for (;;) {
		while (g_ascii_isprint(*end))
			end++;
		if (!*end || !is_harmless(g_utf8_get_char_validated(end, -1)))
			return (size_t)(end - text);
		end = g_utf8_next_char(end);
	}
}

void fp_append_safe(GString *out, const char *text)
{
	while (text && *text) {
		size_t length = fp_safe_length(text);

		g_string_append_len(out, text, (gssize)length);
		text += length;
		if (*text)
			g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
	}
}

char *fp_safe(const char *text)
{
	GString *safe = g_string_new(NULL);

	fp_append_safe(safe, text);
	return g_string_free(safe, false);
}

void fp_append_word(GString *out, const char *word)
{
	static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "%+,-./:=@_";

	if (*word && !word[strspn(word, plain)]) {
		g_string_append(out, word);
	} else if (!word[fp_safe_length(word)]) {
		g_autofree char *quoted = g_shell_quote(word);

		g_string_append(out, quoted);
	} else {
		/* Only in $'...' does a shell read \xNN back as the byte. */
		g_autoptr(GString) escaped = g_string_new(word);

		g_string_replace(escaped, "\\", "\\\\", 0);
		g_string_replace(escaped, "'", "\\x27", 0);
		g_string_append(out, "$'");
		fp_append_safe(out, escaped->str);
		g_string_append_c(out, '\'');
	}
}

void fp_append_command(GString *out, const char *const *argv)
{
	for (size_t i = 0; argv[i]; i++) {
		if (i)
			g_string_append_c(out, ' ');
		fp_append_word(out, argv[i]);
	}
}
