/* The input is FENCEPOST_OPTIONS, and then the options of fencepost-valgrind. */
#include "report/valgrind/translate.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);
	g_auto(GStrv) words = g_strsplit(text, " ", -1);
	struct fp_options options = fp_option_defaults;
	struct fp_option_error error = { "" };
	struct fp_translation translation;

	if (fp_options_parse(&options, text, &error))
		g_assert(options.frames >= 1 && options.frames <= FP_MAX_FRAMES);
	else
		g_assert(error.text[0] != '\0');

	fp_translation_init(&translation, &fp_option_defaults);
	for (char **word = words; *word; word++) {
		g_autoptr(GError) cause = NULL;
		bool taken = fp_translation_add(&translation, *word, &cause);

		g_assert(taken == (cause == NULL));
	}
	fp_translation_finish(&translation, NULL);
	fp_translation_clear(&translation);
	return 0;
}
