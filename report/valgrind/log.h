/* log.h - the text report in Memcheck's wording, for the tools and scripts that parse it. */
#ifndef FP_VALGRIND_LOG_H
#define FP_VALGRIND_LOG_H

#include "lib/options/options.h"
#include "report/model/model.h"

#include <stdio.h>

struct fp_valgrind_style {
	bool quiet;	     /* findings and warnings only */
	bool list_used;	     /* the suppressions that matched */
	const char *ignored; /* the options that have no effect, or NULL */
};

void fp_valgrind_write_log(FILE *out, const struct fp_report *report,
			   const struct fp_options *options, const struct fp_valgrind_style *style);

#endif
