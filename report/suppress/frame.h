/* frame.h - whether one line of a suppression describes one frame. Private to report/suppress/. */
#ifndef FP_SUPPRESS_FRAME_H
#define FP_SUPPRESS_FRAME_H

#include "report/suppress/entry.h"
#include "report/suppress/names.h"

/* The symbol, then its aliases. */
#define FP_MAX_SPELLINGS (1 + FP_MAX_ALIASES)

/* A frame with every name that Valgrind might give it. Lines of one function share one. */
struct fp_named_frame {
	struct fp_report_frame frame; /* without line and offset */
	struct fp_spelling {
		const char *name, *stem, *key;
	} spellings[FP_MAX_SPELLINGS];
	size_t spelling_count;	 /* at least 1 */
	const char *real_module; /* symbolic links resolved, which is how Valgrind sees it */
	bool in_libc;
	/* It also stands for its caller: we replace printf and its kin, and hide our own frames. */
	bool hides_caller;
	guint first_anywhere; /* the first LeakSanitizer entry that matches, or G_MAXUINT */
};

struct fp_frame_cache;

struct fp_frame_cache *fp_frame_cache_new(const struct fp_suppressions *set);
void fp_frame_cache_free(struct fp_frame_cache *cache);
/* The result lives as long as the cache. */
const struct fp_named_frame *fp_frame_cache_get(struct fp_frame_cache *cache,
						const struct fp_report_frame *frame);

bool fp_pattern_matches(const struct fp_pattern *pattern, const struct fp_named_frame *named,
			unsigned line);

#endif
