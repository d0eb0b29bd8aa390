#include "lib/call/scan.h"

#include "lib/heap/damage.h"

#include <string.h>

static void check_stored(const struct fp_call *call, char *text)
{
	size_t room = fp_access_room(text);
	struct fp_block block;

	if (room == 0 || !fp_block_at((uintptr_t)text, &block) || strnlen(text, room) < room)
		return;

	uintptr_t end = (uintptr_t)text + room;
	size_t padding = fp_align_up(end, FP_PAGE) - end;
	size_t excess = strnlen(text + room, padding);

	if (!block.span->guarded || excess < padding)
		fp_call_report(call, text, room + excess + 1, FP_ACCESS_WRITE);
	if (!block.record->shielded)
		fp_damage_mend(&block);
	text[room - 1] = '\0';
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
		const char *options = at + 1;
		size_t length = strspn(options, "*'I0123456789mhlLqjzt");

		at = options + length;
		if (*at == '$') /* numbered arguments come in any order */
			return;

		bool is_string = *at == 's' || *at == '[';
		if (*at == '[')
			at = end_of_set(at + 1);
		if (!*at)
			return;
		if (*at == '%' || memchr(options, '*', length))
			continue;

		char *target = va_arg(arguments, char *);
		if (is_string && strspn(options, "0123456789") == length)
			check_stored(call, target);
		assigned -= *at != 'n';
	}
}
