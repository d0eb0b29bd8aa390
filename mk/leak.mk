libcore_la_SOURCES += \
	lib/cpu/borrow.c lib/cpu/borrow.h \
	lib/cpu/interrupted.c lib/cpu/interrupted.h \
	lib/cpu/scrub.h \
	lib/leak/census.c \
	lib/leak/groups.c \
	lib/leak/growth.c \
	lib/leak/interior.c \
	lib/leak/leak.h \
	lib/leak/lifetime.c \
	lib/leak/live.c lib/leak/live.h \
	lib/leak/lost.c \
	lib/leak/mark.c \
	lib/leak/origins.c lib/leak/origins.h \
	lib/leak/protocol.h \
	lib/leak/roots.c \
	lib/leak/scan.c lib/leak/scan.h \
	lib/leak/snapshot.c lib/leak/snapshot.h \
	lib/leak/threads.c lib/leak/threads.h \
	lib/os/cookies.c lib/os/cookies.h \
	lib/os/maps.c lib/os/maps.h \
	lib/os/nptl.c lib/os/nptl.h \
	lib/os/touched.c lib/os/touched.h \
	lib/os/proc.c lib/os/proc.h \
	lib/os/scratch.c lib/os/scratch.h \
	lib/os/vector.c lib/os/vector.h

check_PROGRAMS += tests/e2e/leaks
check_PROGRAMS += tests/e2e/snapshot
check_PROGRAMS += tests/unit/survey
victims: tests/victims/leak/roots
victims: tests/victims/leak/roots-O2
# Lazy binding would spill stale registers on the stacks that the cases have wiped.
tests/victims/leak/roots tests/victims/leak/roots-O2: private VICTIM_FLAGS = -Wl,-z,now
victims: tests/victims/leak/server
victims: tests/victims/leak/shapes-O2
