/* read.h - fill a report from record files.
 *
 * Whatever is wrong with a file, the records that are whole are read, and a reason is added to the
 * report's unchecked list.
 */
#ifndef FP_RECORDS_READ_H
#define FP_RECORDS_READ_H

#include "lib/options/options.h"
#include "report/model/model.h"

struct fp_reader;

/* options and report must outlive the reader. */
struct fp_reader *fp_reader_new(struct fp_report *report, const struct fp_options *options);
void fp_reader_free(struct fp_reader *reader);

/* From now on, reads the leaks of that snapshot in place of the ordinary ones. */
void fp_reader_select_snapshot(struct fp_reader *reader, uint32_t snapshot);

void fp_reader_add_file(struct fp_reader *reader, const char *path);

/* The same for a file's contents, aligned to 8 bytes. name is for messages. */
void fp_reader_add_bytes(struct fp_reader *reader, const char *name, const void *bytes,
			 size_t size);

/* Do the records so far tell of any program, checked or not? */
bool fp_reader_saw_program(const struct fp_reader *reader);

/* After the last input: explains a report without processes, and applies --require. */
void fp_reader_finish(struct fp_reader *reader);

#endif
