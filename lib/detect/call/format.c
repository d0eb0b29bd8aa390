#include "lib/detect/call/format.h"

#include "lib/detect/call/decide.h"
#include "lib/detect/call/stored.h"
#include "lib/detect/call/string.h"

#include <stdlib.h>

/* Arguments that a format can name by number and still have checked. */
#define MAX_POSITIONS 64

/* How an argument is passed. */
enum type { TYPE_NONE, TYPE_WORD, TYPE_DOUBLE, TYPE_LONG_DOUBLE };
enum use { USE_NONE, USE_INTEGER, USE_REAL, USE_STRING, USE_WIDE_STRING, USE_COUNT };

struct operand {
	enum type type;
	size_t position; /* from 1; 0 for the next in turn */
};

struct conversion {
	struct operand width, precision, value;
	size_t stated_precision;
	enum use use;
	size_t size; /* of an integer */
};

struct parser {
	const char *at;
	enum fp_width width;
};

union bits {
	double real;
	uintptr_t word;
};

struct walk {
	struct fp_call *call;
	enum fp_width width;
	const void *sought;
	bool found;
};

FP_INLINE wchar_t next(const struct parser *parser)
{
	return parser->width == FP_NARROW ? (unsigned char)*parser->at
					  : *(const wchar_t *)parser->at;
}

FP_INLINE bool accept(struct parser *parser, wchar_t c)
{
	if (next(parser) != c)
		return false;
	parser->at += parser->width;
	return true;
}

FP_INLINE size_t parse_number(struct parser *parser)
{
	size_t number = 0;

	for (; next(parser) >= '0' && next(parser) <= '9'; parser->at += parser->width)
		number = number * 10 + next(parser) - '0';
	return number;
}

FP_INLINE size_t parse_position(struct parser *parser)
{
	struct parser ahead = *parser;
	size_t position = parse_number(&ahead);

	if (!position || !accept(&ahead, '$'))
		return 0;
	*parser = ahead;
	return position;
}

/* A width or precision. Returns it, unless it is an operand. */
FP_INLINE size_t parse_amount(struct parser *parser, struct operand *operand)
{
	if (!accept(parser, '*'))
		return parse_number(parser);
	*operand = (struct operand){ TYPE_WORD, parse_position(parser) };
	return FP_UNBOUNDED;
}

FP_INLINE bool is_flag(wchar_t c)
{
	return c == '-' || c == '+' || c == ' ' || c == '#' || c == '0' || c == '\'' || c == 'I';
}

/* Returns the size of an integer with this modifier. To glibc, ll, L and q are one. */
FP_INLINE size_t parse_modifier(struct parser *parser, bool *long_double)
{
	if (accept(parser, 'h'))
		return accept(parser, 'h') ? sizeof(char) : sizeof(short);
	if (accept(parser, 'l')) {
		*long_double = accept(parser, 'l');
		return sizeof(long);
	}
	*long_double = accept(parser, 'L') || accept(parser, 'q');
	if (*long_double || accept(parser, 'j') || accept(parser, 'z') || accept(parser, 'Z') ||
	    accept(parser, 't'))
		return sizeof(long);
	return sizeof(int);
}

/* False for a conversion that the program has registered, whose arguments we cannot know. */
FP_INLINE bool classify(wchar_t letter, bool long_double, struct conversion *conversion)
{
	conversion->value.type = TYPE_WORD;
	/* clang-format off */
	switch (letter) {
	case 'd': case 'i': case 'u': case 'o': case 'x': case 'X': case 'b': case 'B':
		conversion->use = USE_INTEGER;
		return true;
	case 'p':
		conversion->use = USE_INTEGER;
		conversion->size = sizeof(void *);
		return true;
	case 'c': case 'C':
		return true;
	case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G':
		conversion->value.type = long_double ? TYPE_LONG_DOUBLE : TYPE_DOUBLE;
		conversion->use = long_double ? USE_NONE : USE_REAL;
		return true;
	case '%': case 'm':
		conversion->value.type = TYPE_NONE;
		return true;
	case 's': case 'S':
		conversion->use = letter == 'S' || conversion->size == sizeof(long) ? USE_WIDE_STRING
										    : USE_STRING;
		return true;
	case 'n':
		conversion->use = USE_COUNT;
		return true;
	default:
		return false;
	}
	/* clang-format on */
}

/* Finds the next conversion. False at the end of what can be understood. */
FP_INLINE bool parse(struct parser *parser, struct conversion *conversion)
{
	bool long_double = false;

	while (next(parser) && next(parser) != '%')
		parser->at += parser->width;
	if (!accept(parser, '%'))
		return false;

	*conversion = (struct conversion){ .stated_precision = FP_UNBOUNDED };
	conversion->value.position = parse_position(parser);
	while (is_flag(next(parser)))
		parser->at += parser->width;
	parse_amount(parser, &conversion->width);
	if (accept(parser, '.'))
		conversion->stated_precision = parse_amount(parser, &conversion->precision);
	conversion->size = parse_modifier(parser, &long_double);

	wchar_t letter = next(parser);
	parser->at += parser->width;
	return classify(letter, long_double, conversion);
}

FP_INLINE uintptr_t fetch(va_list *arguments, enum type type)
{
	if (type == TYPE_WORD)
		return va_arg(*arguments, uintptr_t);
	if (type == TYPE_DOUBLE)
		return (union bits){ .real = va_arg(*arguments, double) }.word;
	if (type == TYPE_LONG_DOUBLE)
		(void)va_arg(*arguments, long double);
	return 0;
}

FP_INLINE bool needs_check(const struct conversion *conversion)
{
	return conversion->use > (fp_unset_is_tracked() ? USE_NONE : USE_REAL);
}

static void check(struct walk *walk, const struct conversion *conversion, int precision,
		  uintptr_t value)
{
	size_t bound = conversion->precision.type && precision >= 0 ? (size_t)precision
								    : conversion->stated_precision;
	void *pointer = (void *)value;

	if (conversion->use == USE_INTEGER) {
		fp_call_prints_integer(walk->call, value, conversion->size);
	} else if (conversion->use == USE_REAL) {
		fp_call_prints_real(walk->call, value);
	} else if (conversion->use == USE_STRING) {
		walk->found |= pointer && pointer == walk->sought;
		fp_call_text(walk->call, pointer, bound, FP_NARROW);
	} else if (conversion->use == USE_WIDE_STRING) {
		/* In narrow output the precision counts bytes, of which one character may make
		 * many. */
		fp_call_text(walk->call, pointer,
			     walk->width == FP_NARROW ? bound / MB_CUR_MAX : bound, FP_WIDE);
	} else if (conversion->size > fp_access_room(pointer)) {
		fp_call_overwrites(walk->call, pointer, conversion->size);
	} else {
		fp_call_wrote(walk->call, pointer, conversion->size);
	}
}

/* False if the operand is not numbered as it should be. */
static bool declare(uint8_t *types, struct operand operand)
{
	if (operand.type && operand.position <= MAX_POSITIONS)
		types[operand.position] = operand.type;
	return !operand.type || operand.position;
}

/* An argument can be fetched only once the types of all before it are known. */
static FP_NOINLINE void walk_numbered(struct walk *walk, const void *format, va_list *arguments)
{
	uint8_t types[MAX_POSITIONS + 1] = { TYPE_NONE };
	uintptr_t values[MAX_POSITIONS + 1] = { 0 };
	struct conversion conversion;
	size_t known = 0;

	for (struct parser parser = { format, walk->width }; parse(&parser, &conversion);)
		if (!declare(types, conversion.width) || !declare(types, conversion.precision) ||
		    !declare(types, conversion.value))
			return;
	for (; known < MAX_POSITIONS && types[known + 1]; known++)
		values[known + 1] = fetch(arguments, types[known + 1]);
	for (struct parser parser = { format, walk->width }; parse(&parser, &conversion);)
		if (needs_check(&conversion) && conversion.value.position <= known &&
		    conversion.precision.position <= known)
			check(walk, &conversion, (int)values[conversion.precision.position],
			      values[conversion.value.position]);
}

FP_INLINE void walk_format(struct walk *walk, const void *format, va_list *arguments,
			   enum fp_width width)
{
	struct conversion conversion;

	for (struct parser parser = { format, width }; parse(&parser, &conversion);) {
		if (conversion.value.position || conversion.width.position ||
		    conversion.precision.position) {
			walk_numbered(walk, format, arguments);
			return;
		}
		fetch(arguments, conversion.width.type);

		int precision = (int)fetch(arguments, conversion.precision.type);
		uintptr_t value = fetch(arguments, conversion.value.type);
		if (needs_check(&conversion))
			check(walk, &conversion, precision, value);
	}
}

bool fp_call_format(struct fp_call *call, const void *format, va_list arguments,
		    enum fp_width width, const void *sought)
{
	struct walk walk = { call, width, sought, false };
	va_list copy;

	if (!format)
		return false;
	fp_call_text(call, format, FP_UNBOUNDED, width);
	va_copy(copy, arguments);
	if (width == FP_NARROW)
		walk_format(&walk, format, &copy, FP_NARROW);
	else
		walk_format(&walk, format, &copy, FP_WIDE);
	va_end(copy);
	fp_call_forget_number();
	return walk.found;
}
