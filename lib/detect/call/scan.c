#include "lib/detect/call/scan.h"

#include "lib/arch/x86_64/page.h"
#include "lib/detect/call/decide.h"
#include "lib/detect/call/stored.h"
#include "lib/detect/call/string.h"
#include "lib/detect/fence/damage.h"

#include <limits.h>
#include <stdlib.h>

/* What stands between a % and its letter. */
struct conversion {
	const char *options;
	size_t length;
	char letter;
	size_t integer_size; /* if C23's wN or wfN states it; else 0 */
};

static bool has(const struct conversion *conversion, const char *option)
{
	return memmem(conversion->options, conversion->length, option, strlen(option)) != NULL;
}

static enum fp_width character_size(const struct conversion *conversion)
{
	return has(conversion, "l") || strchr("CS", conversion->letter) ? FP_WIDE : FP_NARROW;
}

/* The bytes that are stored, or 0 for a string. To glibc, ll, L and q are one. */
static size_t target_size(const struct conversion *conversion)
{
	bool longest = has(conversion, "ll") || has(conversion, "L") || has(conversion, "q");
	bool wide = longest || has(conversion, "l") || has(conversion, "j") ||
		    has(conversion, "z") || has(conversion, "t");

	if (has(conversion, "m") || conversion->letter == 'p')
		return sizeof(void *);
	if (strchr("sS[", conversion->letter))
		return 0;
	/* The input may have ended before the stated number of characters. */
	if (strchr("cC", conversion->letter))
		return character_size(conversion);
	if (strchr("aAeEfFgG", conversion->letter))
		return longest ? sizeof(long double) : wide ? sizeof(double) : sizeof(float);
	if (conversion->integer_size)
		return conversion->integer_size;
	if (has(conversion, "h"))
		return has(conversion, "hh") ? sizeof(char) : sizeof(short);
	return wide ? sizeof(long) : sizeof(int);
}

static void note_target(const struct fp_call *call, const char *target,
			const struct conversion *conversion)
{
	size_t size = target_size(conversion), room = fp_access_room(target);
	enum fp_width width = character_size(conversion);

	if (!size)
		size = (fp_string_length(target, room / width, width) + 1) * width;
	else if (strchr("cC", conversion->letter) && !has(conversion, "m"))
		size = fp_bytes(FP_MAX(strtoul(conversion->options, NULL, 10), 1), size);
	fp_call_received(call, target, FP_MIN(size, room));
}

static void check_target(const struct fp_call *call, char *target,
			 const struct conversion *conversion)
{
	struct fp_block block;

	if (!fp_block_at((uintptr_t)target, &block))
		return;

	size_t room = fp_access_room(target);
	size_t size = target_size(conversion);
	enum fp_width width = character_size(conversion);
	if (size ? size <= room : fp_string_length(target, room / width, width) < room / width)
		return;

	/* A store that reached a closed page has faulted, and has been reported for that. */
	uintptr_t end = (uintptr_t)target + room;
	size_t open = room + fp_align_up(end, FP_PAGE) - end;
	size_t stored = size ? size : (fp_string_length(target, open / width, width) + 1) * width;
	if (!block.span->guarded || (room && stored <= open))
		fp_call_report(call, target, stored, FP_ACCESS_WRITE);
	if (!block.record->user_protected && (room || !block.span->guarded))
		fp_damage_mend(&block);
	if (!size && room >= width)
		memset(target + fp_align_down(room, width) - width, 0, width);
}

/* Reads the N or fN after a w, and returns what follows. glibc's fast types are char and long. */
static const char *read_bit_count(const char *at, struct conversion *conversion)
{
	bool fast = *at == 'f';
	size_t bits = 0;

	for (at += fast; *at >= '0' && *at <= '9'; at++)
		bits = bits * 10 + (size_t)(*at - '0');
	conversion->integer_size = fast && bits > CHAR_BIT ? sizeof(long) : bits / CHAR_BIT;
	return at;
}

/* Returns the ] that ends the set, or the terminator. */
static const char *end_of_set(const char *set)
{
	set += *set == '^';
	set += *set == ']';
	return strchrnul(set, ']');
}

void fp_call_scanned(const struct fp_call *call, const char *format, va_list arguments,
		     int assigned)
{
	for (const char *at = format; assigned > 0 && (at = strchr(at, '%')); at++) {
		struct conversion conversion = { .options = at + 1,
						 .length =
							 strspn(at + 1, "*'I0123456789mhlLqjzt") };

		at += 1 + conversion.length;
		if (*at == 'w')
			at = read_bit_count(at + 1, &conversion);
		conversion.letter = *at;
		if (*at == '[')
			at = end_of_set(at + 1);
		/* Numbered arguments come in any order. */
		if (!*at || *at == '$')
			return;
		if (*at == '%' || has(&conversion, "*"))
			continue;

		char *target = va_arg(arguments, char *);
		check_target(call, target, &conversion);
		if (fp_call_minds_bytes())
			note_target(call, target, &conversion);
		assigned -= *at != 'n';
	}
}
