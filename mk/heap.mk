libcommon_la_SOURCES += \
	lib/base.h \
	lib/kind.c lib/kind.h \
	lib/os/lock.c lib/os/lock.h \
	lib/os/memory.c lib/os/memory.h \
	lib/os/ranges.c lib/os/ranges.h \
	lib/os/text.c lib/os/text.h \
	lib/usage.h

libcore_la_SOURCES += \
	lib/cpu/caller.h \
	lib/cpu/fault.c lib/cpu/fault.h \
	lib/cpu/peek.c lib/cpu/peek.h \
	lib/guard/breach.c lib/guard/breach.h \
	lib/guard/budget.c lib/guard/budget.h \
	lib/guard/freed.c lib/guard/freed.h \
	lib/guard/fault.c \
	lib/guard/focus.c lib/guard/focus.h \
	lib/guard/guard.c lib/guard/guard.h \
	lib/guard/limits.c lib/guard/limits.h \
	lib/guard/backend.c lib/guard/backend.h \
	lib/guard/policy.c lib/guard/policy.h \
	lib/guard/ready.c lib/guard/ready.h \
	lib/heap/access.c lib/heap/access.h \
	lib/heap/alloc.c lib/heap/alloc.h \
	lib/heap/arena.c lib/heap/arena.h \
	lib/heap/block.h \
	lib/heap/bypass.c lib/heap/bypass.h \
	lib/heap/cache.c lib/heap/cache.h \
	lib/heap/class.h \
	lib/heap/damage.c lib/heap/damage.h \
	lib/heap/describe.c lib/heap/describe.h \
	lib/heap/fast.c \
	lib/heap/fine.h \
	lib/heap/free.c lib/heap/free.h \
	lib/heap/heap.c lib/heap/heap.h \
	lib/heap/inspect.h \
	lib/heap/layout.c lib/heap/layout.h \
	lib/heap/lone.c lib/heap/lone.h \
	lib/heap/misuse.c lib/heap/misuse.h \
	lib/heap/realloc.c lib/heap/realloc.h \
	lib/heap/recent.c lib/heap/recent.h \
	lib/heap/request.c lib/heap/request.h \
	lib/heap/shield.c lib/heap/shield.h \
	lib/heap/slab.c lib/heap/slab.h \
	lib/heap/thread.c lib/heap/thread.h \
	lib/heap/usage.c

libfencepost_la_SOURCES += shim/malloc.c shim/shim.h

check_PROGRAMS += tests/unit/heap
tests_unit_heap_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=fp_record_finding

check_PROGRAMS += tests/e2e/sequels
victims: tests/victims/sequels/objects
