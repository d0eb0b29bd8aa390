/* remark.h - what a process tells the CLI besides its findings. Context: as record.h. */
#ifndef FP_RECORD_REMARK_H
#define FP_RECORD_REMARK_H

#include "lib/base/base.h"

/* A line for the report's summary, which has it once however often it is recorded. The format is
 * that of fp_text_append(). */
void fp_record_note(const char *format, ...) FP_PRINTF(1, 2);

/* Suppressions for the findings of this process alone. origin takes the place of a file's name. */
void fp_record_suppressions(const char *origin, const char *text, size_t size);

#endif
