/* names.h - symbols and paths as a programmer would write them. Results are interned in report. */
#ifndef FP_NAMES_H
#define FP_NAMES_H

#include "lib/options/options.h"
#include "report/model/model.h"

/* A symbol without its version. */
const char *fp_name_unversioned(struct fp_report *report, const char *symbol);
/* A C, C++ or Rust symbol, demangled and without the suffixes of the optimiser's copies. */
const char *fp_name_demangled(struct fp_report *report, const char *symbol);

/* The plain path of file, which may be relative to directory, which may be NULL. */
const char *fp_name_source(struct fp_report *report, const char *directory, const char *file);
/* Is that path a header or library source of the system, or under one of the prefixes? */
bool fp_name_is_system_source(const char *path, const struct fp_list *prefixes);

#endif
