#include "lib/record/remark.h"

#include "lib/base/text.h"
#include "lib/container/map.h"
#include "lib/record/session.h"

enum { NOTE_SIZE = 512 };

struct suppressions {
	const char *origin, *text;
	size_t size;
};

static void put_note(struct fp_encoder *out, const void *text)
{
	fp_put_string(out, text);
}

void fp_record_note(const char *format, ...)
{
	static struct fp_map written;
	char text[NOTE_SIZE] = "";
	va_list arguments;

	va_start(arguments, format);
	fp_text_append_list(text, sizeof(text), format, arguments);
	va_end(arguments);

	fp_session_enter();
	uint64_t key = fp_hash_string(fp_session.tag, text) | 1;
	if (!fp_session_is_idle() && !fp_map_get(&written, key) && fp_map_set(&written, key, 1))
		fp_session_append(FP_RECORD_NOTE, put_note, text);
	fp_session_leave();
}

static void put_suppressions(struct fp_encoder *out, const void *subject)
{
	const struct suppressions *suppressions = subject;

	fp_put_string(out, suppressions->origin);
	fp_put_bytes(out, suppressions->text, suppressions->size);
}

void fp_record_suppressions(const char *origin, const char *text, size_t size)
{
	fp_session_enter();
	fp_session_append(FP_RECORD_SUPPRESSIONS, put_suppressions,
			  &(struct suppressions){ origin, text, size });
	fp_session.has_suppressions = true;
	fp_session_leave();
}
