/* frame.c - whether one line of a suppression describes one frame. */
#include "report/suppress/frame.h"

#include "lib/base/base.h"

#include <stdlib.h>
#include <string.h>

/* Valgrind's name for what it cannot name. */
#define UNKNOWN "???"

struct fp_frame_cache {
	const struct fp_suppressions *set;
	GArray *anywhere;	  /* indexes of the LeakSanitizer entries */
	GHashTable *frames;	  /* a set of struct fp_named_frame */
	GHashTable *real_modules; /* module -> its real path */
};

static guint hash_frame(gconstpointer key)
{
	const struct fp_report_frame *frame = key;

	return (guint)fp_hash_mix(fp_hash_mix((uintptr_t)frame->function, (uintptr_t)frame->file),
				  (uintptr_t)frame->module);
}

static gboolean same_frame(gconstpointer left, gconstpointer right)
{
	const struct fp_report_frame *a = left;
	const struct fp_report_frame *b = right;

	return a->function == b->function && a->symbol == b->symbol && a->file == b->file &&
	       a->module == b->module && a->inlined == b->inlined && a->entry == b->entry;
}

struct fp_frame_cache *fp_frame_cache_new(const struct fp_suppressions *set)
{
	struct fp_frame_cache *cache = g_new(struct fp_frame_cache, 1);

	cache->set = set;
	cache->anywhere = g_array_new(false, false, sizeof(guint));
	cache->frames = g_hash_table_new_full(hash_frame, same_frame, g_free, NULL);
	cache->real_modules = g_hash_table_new_full(NULL, NULL, NULL, free);
	for (guint i = 0; i < set->entries->len; i++) {
		if (g_array_index(set->entries, struct fp_entry, i).anywhere)
			g_array_append_val(cache->anywhere, i);
	}
	return cache;
}

void fp_frame_cache_free(struct fp_frame_cache *cache)
{
	g_array_unref(cache->anywhere);
	g_hash_table_unref(cache->frames);
	g_hash_table_unref(cache->real_modules);
	g_free(cache);
}

static bool is_libc(const char *module)
{
	return module && (g_str_has_prefix(basename(module), "libc.so") ||
			  g_str_has_prefix(basename(module), "ld-linux"));
}

static bool glob_known(const char *glob, const char *text)
{
	return text && fp_glob(glob, text);
}

static void add_spelling(struct fp_named_frame *named, GStringChunk *strings, const char *name)
{
	const char *stem = fp_name_stem(strings, name);

	named->spellings[named->spelling_count++] =
		(struct fp_spelling){ name, stem, fp_name_key(strings, stem) };
}

static void add_spellings(struct fp_named_frame *named, GStringChunk *strings)
{
	const struct fp_report_frame *frame = &named->frame;
	const char *symbol = frame->symbol ? frame->symbol : frame->function;

	add_spelling(named, strings, symbol ? symbol : UNKNOWN);
	if (!named->in_libc)
		return;
	for (const char *const *alias = fp_name_aliases(named->spellings[0].key); *alias; alias++)
		add_spelling(named, strings, *alias);
	named->hides_caller = !frame->entry && named->spelling_count > 1;
}

static const char *real_module(struct fp_frame_cache *cache, const char *module)
{
	if (module && !g_hash_table_contains(cache->real_modules, module))
		g_hash_table_insert(cache->real_modules, (char *)module, realpath(module, NULL));
	return g_hash_table_lookup(cache->real_modules, module);
}

static guint first_anywhere(const struct fp_frame_cache *cache, const struct fp_named_frame *named)
{
	const struct fp_report_frame *frame = &named->frame;

	for (guint i = 0; i < cache->anywhere->len; i++) {
		guint index = g_array_index(cache->anywhere, guint, i);
		const char *glob =
			g_array_index(cache->set->entries, struct fp_entry, index).anywhere;

		if (fp_glob_stars(glob, frame->function) ||
		    (named->in_libc && fp_glob_stars(glob, named->spellings[0].key)))
			return index;
		/* An entry point's module and file are ours, and are in every stack. */
		if (!frame->entry &&
		    (fp_glob_stars(glob, frame->file) || fp_glob_stars(glob, frame->module) ||
		     fp_glob_stars(glob, named->real_module)))
			return index;
	}
	return G_MAXUINT;
}

const struct fp_named_frame *fp_frame_cache_get(struct fp_frame_cache *cache,
						const struct fp_report_frame *frame)
{
	struct fp_named_frame *named = g_hash_table_lookup(cache->frames, frame);

	if (named)
		return named;
	named = g_new0(struct fp_named_frame, 1);
	named->frame = *frame;
	named->in_libc = frame->entry || is_libc(frame->module);
	named->real_module = real_module(cache, frame->module);
	add_spellings(named, cache->set->strings);
	named->first_anywhere = first_anywhere(cache, named);
	g_hash_table_add(cache->frames, named);
	return named;
}

static bool spelling_matches(const struct fp_pattern *pattern, const struct fp_spelling *spelling,
			     bool in_libc)
{
	if (pattern->key)
		return in_libc ? pattern->key == spelling->key : pattern->stem == spelling->stem;
	return fp_glob(pattern->glob, spelling->name) || fp_glob(pattern->stem, spelling->stem) ||
	       (in_libc && fp_glob(pattern->stem, spelling->key));
}

static bool function_matches(const struct fp_pattern *pattern, const struct fp_named_frame *named)
{
	for (size_t i = 0; i < named->spelling_count; i++) {
		if (spelling_matches(pattern, &named->spellings[i], named->in_libc))
			return true;
	}
	if (pattern->startup && named->in_libc)
		return fp_name_is_startup(named->spellings[0].key);
	if (pattern->startup)
		return strcmp(named->spellings[0].name, "_start") == 0;
	return pattern->demangled && glob_known(pattern->glob, named->frame.function);
}

static bool module_matches(const char *glob, const struct fp_named_frame *named)
{
	const char *real = named->real_module;

	if (named->frame.entry)
		return fp_glob(glob, "libfencepost.so");
	if (!named->frame.module)
		return fp_glob(glob, UNKNOWN);
	/* Files from before /lib became a link to /usr/lib still say /lib. */
	return fp_glob(glob, named->frame.module) || glob_known(glob, real) ||
	       (real && g_str_has_prefix(real, "/usr/") && fp_glob(glob, real + strlen("/usr")));
}

bool fp_pattern_matches(const struct fp_pattern *pattern, const struct fp_named_frame *named,
			unsigned line)
{
	const char *file = named->frame.file ? named->frame.file : UNKNOWN;

	if (pattern->preload && named->frame.entry)
		return true;
	switch (pattern->type) {
	case FP_PATTERN_FUNCTION:
		return function_matches(pattern, named);
	case FP_PATTERN_MODULE:
		return module_matches(pattern->glob, named);
	case FP_PATTERN_SOURCE:
		return (pattern->line == 0 || pattern->line == line) &&
		       (fp_glob(pattern->glob, basename(file)) ||
			(strchr(pattern->glob, '/') && fp_glob(pattern->glob, file)));
	case FP_PATTERN_INLINED:
		return named->frame.inlined || function_matches(pattern, named);
	case FP_PATTERN_ELLIPSIS:
		break;
	}
	return true;
}
