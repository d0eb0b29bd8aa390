/* table.h - each option, declared once: for parsing, defaults, --help and the manual's test. */
#ifndef FP_OPTIONS_TABLE_H
#define FP_OPTIONS_TABLE_H

#include "lib/options/options.h"

enum fp_option_type {
	FP_OPTION_FLAG,	   /* bool */
	FP_OPTION_NUMBER,  /* uint64_t */
	FP_OPTION_SIZE,	   /* uint64_t, with K, M or G */
	FP_OPTION_CHOICE,  /* an enum, in the order of the names in value */
	FP_OPTION_CLASSES, /* unsigned */
	FP_OPTION_TEXT,	   /* const char * */
	FP_OPTION_HEX,	   /* const char *, at most max digits */
	FP_OPTION_LIST	   /* struct fp_list */
};

struct fp_option {
	const char *name;
	const char *value;   /* as --help shows it; NULL for a flag */
	const char *help;    /* NULL hides the option */
	const char *heading; /* of the group that starts here */
	size_t offset;	     /* in struct fp_options */
	uint64_t min, max;
	enum fp_option_type type;
	bool inherited; /* the CLI hands it to the checked processes */
	bool report;	/* a list of the files to which one format of the report goes */
};

extern FP_HIDDEN const struct fp_option fp_option_table[];
extern FP_HIDDEN const size_t fp_option_count;

/* The values that options has for an option of type FP_OPTION_LIST. */
static inline struct fp_list *fp_option_list(const struct fp_options *options,
					     const struct fp_option *option)
{
	return (struct fp_list *)((const char *)options + option->offset);
}

#endif
