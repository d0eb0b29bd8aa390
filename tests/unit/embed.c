/* The embedded Zydis works once it is bound, also when several threads bind it at once. */
#include "lib/embed/embed.h"
#include "tests/support/harness.h"

#include <Zydis/Zydis.h>

/* Formatting goes through tables of pointers and calls glibc, so it needs every relocation. */
static void *disassemble(void *text)
{
	static const uint8_t code[] = { 0x48, 0x8b, 0x47, 0x08 };
	ZydisDisassembledInstruction instruction;

	if (fp_embed_zydis() &&
	    ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, 0, code, sizeof(code),
					       &instruction)))
		*(char **)text = g_strdup(instruction.text);
	return NULL;
}

static void disassembles_in_each_thread(G_GNUC_UNUSED void **state)
{
	GThread *threads[4];
	char *texts[G_N_ELEMENTS(threads)] = { NULL };

	for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
		threads[i] = g_thread_new(NULL, disassemble, &texts[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
		g_thread_join(threads[i]);
		assert_non_null(keep_for_case(texts[i], g_free));
		assert_string_equal(texts[i], "mov rax, [rdi+0x08]");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { harness_test(disassembles_in_each_thread) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
