/* translate.h - turn Valgrind's options into fencepost's. */
#ifndef FP_VALGRIND_TRANSLATE_H
#define FP_VALGRIND_TRANSLATE_H

#include "lib/options/options.h"
#include "report/valgrind/log.h"

enum fp_valgrind_action { FP_VALGRIND_RUN, FP_VALGRIND_HELP, FP_VALGRIND_VERSION };

struct fp_translation {
	enum fp_valgrind_action action;
	struct fp_options options; /* points into strings */
	struct fp_valgrind_style style;
	/* The rest is private: what takes effect only once every option has been seen. */
	GStringChunk *strings;
	GPtrArray *ignored;
	bool leaks_off, xml;
	const char *xml_file;
};

/* Starts from those options. */
void fp_translation_init(struct fp_translation *translation, const struct fp_options *options);
void fp_translation_clear(struct fp_translation *translation);

/* Takes one of Valgrind's options or, failing that, one of fencepost's. */
bool fp_translation_add(struct fp_translation *translation, const char *word, GError **error);
/* Call once, after the last option. */
bool fp_translation_finish(struct fp_translation *translation, GError **error);

#endif
