/* names.c - the names under which Valgrind and we may know one function. */
#include "report/suppress/names.h"

#include <string.h>

/* wildcard stands for any one character. */
static bool glob(const char *pattern, const char *text, char wildcard)
{
	/* Only the last star is ever retried: it can absorb whatever an earlier one would. */
	const char *after_star = NULL;
	const char *retry = NULL;

	for (;;) {
		if (*pattern == '*') {
			after_star = pattern + strspn(pattern, "*");
			if (*after_star == '\0')
				return true;
			retry = text;
		} else if (*text == '\0') {
			return *pattern == '\0';
		} else if (*pattern == *text || *pattern == wildcard) {
			pattern++;
			text++;
			continue;
		} else if (after_star) {
			retry++;
		} else {
			return false;
		}
		if (*after_star != wildcard)
			retry = strchr(retry, *after_star);
		if (!retry)
			return false;
		pattern = after_star;
		text = retry;
	}
}

bool fp_glob(const char *pattern, const char *text)
{
	return glob(pattern, text, '?');
}

bool fp_glob_stars(const char *pattern, const char *text)
{
	return text && glob(pattern, text, '*');
}

static const char *intern(GStringChunk *strings, const char *start, const char *end)
{
	g_autofree char *copy = g_strndup(start, (size_t)(end - start));

	return g_string_chunk_insert_const(strings, copy);
}

/* Where the first of the NULL-ended infixes begins in name, if not at its start; else its end. */
static const char *first_infix(const char *name, const char *const *infixes)
{
	const char *end = name + strlen(name);

	for (; *infixes; infixes++) {
		const char *infix = strstr(name, *infixes);

		/* Cutting "*@GLIBC*" short would make it match everything. */
		if (infix && infix > name && infix < end && infix[-1] != '*')
			end = infix;
	}
	return end;
}

const char *fp_name_stem(GStringChunk *strings, const char *name)
{
	static const char *const suffixes[] = { "@",	 ".part.",     ".isra.", ".constprop.",
						".cold", ".lto_priv.", ".llvm.", NULL };
	static const char *const arguments[] = { "<", NULL };

	return intern(strings, name,
		      first_infix(name, g_str_has_suffix(name, ">") ? arguments : suffixes));
}

const char *fp_name_key(GStringChunk *strings, const char *stem)
{
	static const char *const prefixes[] = { "GI_", "libc_", "IO_", "new_" };
	static const char *const variants[] = { "_sse", "_ssse",     "_avx", "_evex", "_erms",
						"_chk", "_nocancel", "64",   NULL };

	stem += strspn(stem, "_");
	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
		if (g_str_has_prefix(stem, prefixes[i])) {
			stem += strlen(prefixes[i]);
			stem += strspn(stem, "_");
		}
	}
	/* A mangled name has no aliases, and may well hold one of those infixes. */
	return intern(strings, stem,
		      *stem == 'Z' ? strchr(stem, '\0') : first_infix(stem, variants));
}

const char *const *fp_name_aliases(const char *key)
{
	static const struct {
		const char *key, *aliases[FP_MAX_ALIASES + 1];
	} table[] = {
		{ "realloc", { "malloc" } }, /* of NULL */
		{ "reallocarray", { "realloc", "malloc" } },
		{ "aligned_alloc", { "memalign" } },
		{ "posix_memalign", { "memalign" } },
		{ "valloc", { "memalign" } },
		{ "pvalloc", { "memalign" } },
		{ "cfree", { "free" } },
		{ "free_sized", { "free" } },
		{ "free_aligned_sized", { "free" } },
		{ "ZdlPvm", { "_ZdlPv" } },
		{ "ZdaPvm", { "_ZdaPv" } },
		{ "memcpy", { "memmove" } },
		{ "memmove", { "memcpy" } },
		{ "memcmp", { "bcmp" } },
		{ "strchr", { "index" } },
		{ "strrchr", { "rindex" } },
		{ "vasprintf_internal", { "asprintf" } },
		{ "vfprintf_internal", { "printf", "fprintf" } },
	};
	static const char *const none[] = { NULL };

	for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
		if (strcmp(key, table[i].key) == 0)
			return table[i].aliases;
	}
	return none;
}

bool fp_name_is_startup(const char *key)
{
	static const char *const keys[] = { "(below main)",    "start_main",   "start_main_impl",
					    "start_call_main", "start_thread", "call_init",
					    "clone",	       "clone3",       NULL };

	return g_strv_contains(keys, key);
}
