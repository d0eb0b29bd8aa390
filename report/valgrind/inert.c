/* inert.c - Valgrind's options that have no counterpart in fencepost. */
#include "report/valgrind/inert.h"

#include "report/suppress/names.h"

#include <stddef.h>

static const char *const harmless[] = {
	"--trace-children=yes",
	"--track-origins=*",
	"--track-fds=no",
	"--vgdb=no",
	"--demangle=yes",
	"--show-mismatched-frees=yes",
	"--show-below-main=no",
	"--time-stamp=no",
	"--default-suppressions=*",
	"--error-limit=*",
	"--leak-resolution=*",
	"--keep-debuginfo=*",
	"--read-inline-info=*",
	"--read-var-info=*",
	"--run-libc-freeres=*",
	"--run-cxx-freeres=*",
	"--child-silent-after-fork=no",
	"--fair-sched=*",
	"--smc-check=*",
	"--sim-hints=*",
	"--max-stackframe=*",
	"--max-threads=*",
	"--valgrind-stacksize=*",
	"--vex-*",
	"--px-*",
	"--partial-loads-ok=*",
	"--expensive-definedness-checks=*",
	"--workaround-gcc296-bugs=*",
	"--sigill-diagnostics=*",
	"--allow-mismatched-debuginfo=no",
	"--enable-debuginfod=no",
	"--command-line-only=*",
	"--modify-fds=no",
	"--xtree-memory=none",
	"--xtree-leak=no",
	"--realloc-zero-bytes-frees=yes",
	"--dsymutil=*",
	"--input-fd=*",
	"--scheduling-quantum=*",
	"--kernel-variant=*",
	"--num-transtab-sectors=*",
	"--avg-transtab-entry-size=*",
	"--aspace-minaddr=*",
	"--show-emwarns=*",
	"--resync-filter=*",
	"--max-guard-pages=*",
	"--core-redzone-size=*",
	"--sanity-level=*",
	"-d",
	NULL,
};

static const char *const unhonoured[] = {
	"--trace-children=no",
	"--trace-children-skip-by-arg=*",
	"--child-silent-after-fork=*",
	"--track-fds=*",
	"--vgdb*",
	"--db-*",
	"--demangle=*",
	"--show-mismatched-frees=*",
	"--show-realloc-size-zero=*",
	"--realloc-zero-bytes-frees=*",
	"--show-below-main=*",
	"--time-stamp=*",
	"--modify-fds=*",
	"--xml-user-comment=*",
	"--error-markers=*",
	"--fullpath-after=*",
	"--extra-debuginfo-path=*",
	"--debuginfo-server=*",
	"--allow-mismatched-debuginfo=*",
	"--enable-debuginfod=*",
	"--leak-check-heuristics=*",
	"--keep-stacktraces=*",
	"--freelist-big-blocks=*",
	"--free-fill=*",
	"--alignment=*",
	"--redzone-size=*",
	"--main-stacksize=*",
	"--ignore-range*",
	"--soname-synonyms=*",
	"--require-text-symbol=*",
	"--merge-recursive-frames=*",
	"--unw-stack-scan-*",
	"--xtree-*",
	"--stats=*",
	"--profile-*=*",
	"--progress-interval=*",
	"--debug-dump=*",
	"--dump-error=*",
	"--sym-offsets=*",
	"--wait-for-gdb=*",
	"--trace-*=*",
	NULL,
};

static bool listed(const char *word, const char *const *globs)
{
	while (*globs && !fp_glob(*globs, word))
		globs++;
	return *globs != NULL;
}

enum fp_inert fp_valgrind_inert(const char *word)
{
	if (listed(word, harmless))
		return FP_INERT_HARMLESS;
	return listed(word, unhonoured) ? FP_INERT_UNHONOURED : FP_INERT_UNKNOWN;
}
