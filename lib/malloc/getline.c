#include "lib/malloc/getline.h"

#include "lib/detect/call/copy.h"
#include "lib/detect/call/stored.h"
#include "lib/malloc/malloc.h"

/* glibc may reallocate the buffer, so it cannot have a stand-in: it makes one of its own. */
ssize_t fp_call_read_line(const struct fp_call *call, char **line, size_t *size, int delimiter,
			  FILE *stream)
{
	size_t room = line && size ? fp_access_room(*line) : SIZE_MAX;
	if (room == SIZE_MAX || *size <= room) {
		ssize_t length = getdelim(line, size, delimiter, stream);

		if (line && length >= 0)
			fp_call_received(call, *line, (size_t)length + 1);
		return length;
	}

	char *own = NULL;
	size_t own_size = 0;
	ssize_t length = getdelim(&own, &own_size, delimiter, stream);

	if (length >= 0 && (size_t)length >= *size) {
		fp_free(*line, FP_FAMILY_MALLOC, &call->caller);
		*line = own;
		*size = own_size;
		return length;
	}
	if (length >= 0) {
		fp_copy_move(call, *line, own, length + 1, FP_UNBOUNDED, FP_NARROW);
		if (room && (size_t)length >= room) {
			length = (ssize_t)room - 1;
			(*line)[length] = '\0';
		}
	}
	fp_free(own, FP_FAMILY_MALLOC, &call->caller);
	return length;
}
