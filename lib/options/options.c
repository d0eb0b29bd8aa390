#include "lib/options/options.h"

#include "lib/base/text.h"
#include "lib/glibc/startup.h"
#include "lib/options/table.h"
#include "lib/os/meta.h"
#include "lib/os/say.h"

#include <string.h>

#define SAY(error, ...) fp_text_append((error)->text, sizeof((error)->text), __VA_ARGS__)
#define BLANKS " \t\r\n"

enum { LONGEST_NAME = 31, LONGEST_ECHO = 80 };

static const char leak_classes[] = "definite|indirect|possible|reachable|all|none";
enum { CLASSES_ALL = FP_LEAK_COUNT, CLASSES_NONE };

/* A piece of a longer string. */
struct word {
	const char *text;
	size_t length;
};

static struct word word_until(const char *text, const char *ends)
{
	return (struct word){ text, strcspn(text, ends) };
}

static bool same(struct word a, struct word b)
{
	return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

/* Edits that turn typed into name. The start of a name is as near as one slip. */
static size_t distance(struct word typed, struct word name)
{
	size_t row[LONGEST_NAME + 1];

	if (typed.length < name.length && same(typed, (struct word){ name.text, typed.length }))
		return 1;
	for (size_t j = 0; j <= name.length; j++)
		row[j] = j;
	for (size_t i = 0; i < FP_MIN(typed.length, (size_t)LONGEST_ECHO); i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= name.length; j++) {
			size_t replace = diagonal + (typed.text[i] != name.text[j - 1]);

			diagonal = row[j];
			row[j] = FP_MIN(replace, FP_MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[name.length];
}

/* Finds typed among choices, which '|' separates. */
static bool choose(const char *choices, struct word typed, unsigned *index,
		   struct fp_option_error *error)
{
	struct word choice = word_until(choices, "|");
	struct word nearest = choice;

	for (*index = 0; !same(typed, choice); ++*index) {
		if (distance(typed, choice) < distance(typed, nearest))
			nearest = choice;
		if (!choice.text[choice.length]) {
			SAY(error, "expected %s; did you mean '%.*s'?", choices,
			    (int)nearest.length, nearest.text);
			return false;
		}
		choice = word_until(choice.text + choice.length + 1, "|");
	}
	return true;
}

static bool set_flag(bool *flag, const char *value, struct fp_option_error *error)
{
	unsigned index;

	if (!choose("no|yes", word_until(value, ""), &index, error))
		return false;
	*flag = index;
	return true;
}

static bool set_classes(unsigned *classes, const char *value, struct fp_option_error *error)
{
	*classes = 0;
	do {
		struct word name = word_until(value, ",");
		unsigned index;

		if (!choose(leak_classes, name, &index, error))
			return false;
		if (index != CLASSES_NONE)
			*classes |= index == CLASSES_ALL ? (1U << FP_LEAK_COUNT) - 1 : 1U << index;
		value += name.length;
	} while (*value++);
	return true;
}

/* Above 15 if c is no hexadecimal digit. */
static unsigned digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return (unsigned)(c - '0');
	c |= 'a' - 'A';
	return c >= 'a' && c <= 'f' ? (unsigned)(c - 'a' + 10) : UINT8_MAX;
}

/* Returns what follows the number, or NULL. strtoull() would accept signs and octal. */
static const char *read_number(const char *text, uint64_t *number)
{
	bool hexadecimal = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
	unsigned base = hexadecimal ? 16 : 10;

	text += hexadecimal ? 2 : 0;
	if (digit_value(*text) >= base)
		return NULL;
	for (*number = 0; digit_value(*text) < base; text++)
		if (__builtin_mul_overflow(*number, base, number) ||
		    __builtin_add_overflow(*number, digit_value(*text), number))
			return NULL;
	return text;
}

/* Accepts K, KB, KiB and their like, and returns what follows, or NULL. */
static const char *read_unit(const char *text, uint64_t *number)
{
	static const char units[] = "kKmMgG";
	const char *unit = *text ? strchr(units, *text) : NULL;

	if (!unit)
		return text;
	if (__builtin_mul_overflow(*number, FP_KIB << 10 * ((unit - units) / 2), number))
		return NULL;
	text++;
	return strcmp(text, "B") == 0 || strcmp(text, "iB") == 0 ? "" : text;
}

static bool set_number(const struct fp_option *option, uint64_t *number, const char *value,
		       struct fp_option_error *error)
{
	const char *rest = read_number(value, number);

	if (rest && option->type == FP_OPTION_SIZE)
		rest = read_unit(rest, number);
	if (rest && !*rest && *number >= option->min && *number <= option->max)
		return true;
	if (option->type == FP_OPTION_SIZE)
		SAY(error, "expected a size such as 4096, 64K, 16M or 1G");
	else
		SAY(error, "expected a number from %lu to %lu", option->min, option->max);
	return false;
}

static bool is_id(const struct fp_option *option, const char *value, struct fp_option_error *error)
{
	size_t digits = strspn(value, "0123456789abcdefABCDEF");

	if (!value[digits] && digits <= option->max)
		return true;
	SAY(error, "expected the hexadecimal ID that a report printed");
	return false;
}

/* Earlier items stay where they are, for copies of the options may point at them. */
static bool append(struct fp_list *list, const char *value, struct fp_option_error *error)
{
	const char **items = fp_meta_alloc((list->count + 1) * sizeof(*items));

	if (!items) {
		SAY(error, "out of memory");
		return false;
	}
	for (size_t i = 0; i < list->count; i++)
		items[i] = list->items[i];
	items[list->count++] = value;
	list->items = items;
	return true;
}

static bool set(struct fp_options *options, const struct fp_option *option, const char *value,
		struct fp_option_error *error)
{
	void *member = (char *)options + option->offset;

	switch (option->type) {
	case FP_OPTION_FLAG:
		return set_flag(member, value, error);
	case FP_OPTION_NUMBER:
	case FP_OPTION_SIZE:
		return set_number(option, member, value, error);
	case FP_OPTION_CHOICE:
		return choose(option->value, word_until(value, ""), member, error);
	case FP_OPTION_CLASSES:
		return set_classes(member, value, error);
	case FP_OPTION_LIST:
		return append(member, value, error);
	case FP_OPTION_HEX:
	case FP_OPTION_TEXT:
		break;
	}
	*(const char **)member = value;
	return option->type == FP_OPTION_TEXT || is_id(option, value, error);
}

static const struct fp_option *find(const char *argument, struct fp_option_error *error)
{
	size_t dashes = strspn(argument, "-");
	struct word typed = word_until(argument + dashes, "=");
	const char *nearest = "help";

	for (size_t i = 0; dashes == 2 && i < fp_option_count; i++)
		if (same(typed, word_until(fp_option_table[i].name, "")))
			return &fp_option_table[i];

	for (size_t i = 0; i < fp_option_count; i++) {
		const char *name = fp_option_table[i].name;

		if (fp_option_table[i].help && distance(typed, word_until(name, "")) <
						       distance(typed, word_until(nearest, "")))
			nearest = name;
	}
	SAY(error, "unknown option '%.*s'; did you mean '--%s'?",
	    (int)FP_MIN(dashes + typed.length, (size_t)LONGEST_ECHO), argument, nearest);
	return NULL;
}

size_t fp_options_apply(struct fp_options *options, const char *const *words,
			struct fp_option_error *error)
{
	error->text[0] = '\0';

	const struct fp_option *option = find(strcmp(words[0], "-q") ? words[0] : "--quiet", error);
	if (!option)
		return 0;

	const char *value = strchr(words[0], '=');
	size_t used = 1;
	if (value)
		value++;
	else if (option->type == FP_OPTION_FLAG)
		value = "yes";
	else if (words[1] && strncmp(words[1], "--", 2) != 0)
		value = words[used++];
	if (!value || !*value) {
		SAY(error, "option '--%s' needs a value: --%s=%s", option->name, option->name,
		    option->value ? option->value : "yes");
		return 0;
	}

	SAY(error, "bad value '%.*s' for --%s: ", LONGEST_ECHO, value, option->name);
	if (!set(options, option, value, error))
		return 0;
	options->show_leaks = options->leaks | options->also_shown;
	options->profile |= options->massif.count > 0;
	return used;
}

/* Copies the word at *text to word without its quotes, and moves *text past it. Returns the end of
 * the copy, or NULL if a quote is left open. */
static char *unquote(const char **text, char *word)
{
	const char *next = *text;
	char quote = '\0';

	for (; *next && (quote || !strchr(BLANKS, *next)); next++) {
		if (*next == quote)
			quote = '\0';
		else if (!quote && (*next == '\'' || *next == '"'))
			quote = *next;
		else if (*next == '\\' && next[1] && quote != '\'' &&
			 (!quote || strchr("\"\\", next[1])))
			*word++ = *++next;
		else
			*word++ = *next;
	}
	*word++ = '\0';
	*text = next;
	return quote ? NULL : word;
}

/* Ends with NULL, and is never freed. */
static const char **split(const char *text, struct fp_option_error *error)
{
	size_t length = strlen(text);
	size_t most = length / 2 + 2;
	const char **words = fp_meta_alloc(most * sizeof(*words) + length + 1);

	if (!words) {
		SAY(error, "out of memory");
		return NULL;
	}

	char *word = (char *)(words + most);
	for (size_t count = 0; *(text += strspn(text, BLANKS)); count++) {
		words[count] = word;
		word = unquote(&text, word);
		if (!word) {
			SAY(error, "a quote is not closed");
			return NULL;
		}
	}
	return words;
}

bool fp_options_parse(struct fp_options *options, const char *text, struct fp_option_error *error)
{
	error->text[0] = '\0';
	if (!text || !*text)
		return true;

	const char **words = split(text, error);
	while (words && *words) {
		size_t used = fp_options_apply(options, words, error);

		words = used ? words + used : NULL;
	}
	return words;
}

void fp_options_load(void)
{
	static bool loaded;
	static struct fp_option_error error;

	if (loaded)
		return;
	loaded = true;
	if (!fp_options_parse(&fp_options, fp_startup_variable(FP_OPTIONS_VARIABLE), &error))
		fp_refuse((const char *[]){ FP_OPTIONS_VARIABLE, ": ", error.text, NULL });
}
