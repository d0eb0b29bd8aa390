#include "lib/control/rerun/output.h"

#include "lib/arch/x86_64/page.h"
#include "lib/control/rerun/rerun.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* glibc exports the method tables of file streams, and the method with which they write. */
enum { METHODS = 21 };
typedef ssize_t write_method(FILE *stream, const void *bytes, ssize_t size);
extern write_method _IO_file_write;
extern write_method *_IO_file_jumps[METHODS], *_IO_wfile_jumps[METHODS];

/* The command reads what goes to those itself, and so can leave out the timings. */
static bool is_captured(int fd)
{
	int saved = errno;
	struct stat status;
	bool known = fstat(fd, &status) == 0;

	errno = saved;
	for (size_t i = 0; known && i < FP_COUNT(fp_rerun_state->captured); i++)
		if (status.st_dev == fp_rerun_state->captured[i].device &&
		    status.st_ino == fp_rerun_state->captured[i].inode)
			return true;
	return false;
}

void fp_rerun_note_output(int fd, const void *bytes, size_t size)
{
	if (!size || is_captured(fd))
		return;

	uint64_t hash = size;
	for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
		uint64_t word = 0;
		memcpy(&word, (const char *)bytes + done, FP_MIN(size - done, sizeof(word)));
		hash = fp_hash_mix(hash, word);
	}
	fp_rerun_state->written += hash;
}

static ssize_t write_and_note(FILE *stream, const void *bytes, ssize_t size)
{
	ssize_t written = _IO_file_write(stream, bytes, size);

	fp_rerun_note_output(stream->_fileno, bytes, (size_t)FP_MAX(written, 0));
	return written;
}

/* The page stays writable: whether it was depends on how glibc was linked. */
static void watch(write_method **table)
{
	for (write_method **method = table; method < table + METHODS; method++) {
		void *page = (void *)fp_align_down((uintptr_t)method, FP_PAGE);

		if (*method == _IO_file_write &&
		    mprotect(page, FP_PAGE, PROT_READ | PROT_WRITE) == 0)
			*method = write_and_note;
	}
}

void fp_rerun_watch_streams(void)
{
	watch(_IO_file_jumps);
	watch(_IO_wfile_jumps);
}
