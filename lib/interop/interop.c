#include "lib/interop/interop.h"

#include "lib/api/pool/pool.h"
#include "lib/detect/access/access.h"
#include "lib/interop/allocators/allocators.h"
#include "lib/interop/runtimes/runtimes.h"
#include "lib/interop/sanitizer/lsan.h"
#include "lib/interop/symbols.h"
#include "lib/interop/valgrind/request.h"
#include "lib/leak/leak.h"
#include "lib/options/select.h"
#include "lib/options/system.h"
#include "lib/record/session.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool review_leak(struct fp_finding *leak)
{
	if (fp_pool_is_superblock(leak->block.address, leak->block.request))
		return false;
	leak->leak.runtime = fp_python_owns(leak) || fp_allocators_own(leak->alloc);
	/* A build's tools leak all the time, and are spared the search for hooks. */
	return (fp_record_is_system_leak(leak) && !fp_options.system_leaks) ||
	       fp_lsan_wants_leaks();
}

void fp_interop_start(void)
{
	fp_symbols_start();
	fp_leak_set_review(review_leak);
	fp_access_on_client_request(fp_client_request_answer);
}

static bool is_users(const char *file)
{
	char path[PATH_MAX];

	return realpath(file, path) &&
	       (fp_select_named(&fp_options, (struct fp_program_names){ path, file }) ||
		!(fp_system_file(&fp_options, path) || fp_system_prefixed(&fp_options, file)));
}

void fp_interop_before_load(const char *file)
{
	int saved = errno;

	if (file && strchr(file, '/') && fp_python_has_pools() && is_users(file))
		fp_python_bypass_pools();
	errno = saved;
}
