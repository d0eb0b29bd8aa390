#include "lib/interop/runtimes/runtimes.h"

#include "lib/record/session.h"

#include <string.h>

static bool embeds_python(void)
{
	return !(fp_session.start.flags & FP_START_SYSTEM) && fp_python_can_use_malloc();
}

/* docs/other-allocators.md lists these. */
static const struct {
	const char *name, *value;
	bool (*applies)(void); /* NULL for always */
} variables[] = {
	{ "G_SLICE", "always-malloc", NULL },
	{ "G_DEBUG", "gc-friendly", NULL },
	{ "GLIBCXX_FORCE_NEW", "1", NULL },
	{ "PYTHONMALLOC", "malloc", embeds_python },
	{ "USE_ZEND_ALLOC", "0", NULL },
	{ "NSS_DISABLE_ARENA_FREE_LIST", "1", NULL },
	{ "ARROW_DEFAULT_MEMORY_POOL", "system", NULL },
};

const char *fp_runtimes_variable(const char *name)
{
	for (size_t i = 0; i < FP_COUNT(variables); i++) {
		if (name[0] != variables[i].name[0] || strcmp(name, variables[i].name) != 0)
			continue;
		if (!fp_session_is_idle() && (!variables[i].applies || variables[i].applies()))
			return variables[i].value;
	}
	return NULL;
}
