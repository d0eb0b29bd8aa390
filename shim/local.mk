lib_LTLIBRARIES = libfencepost.la
libfencepost_la_CFLAGS = $(PRELOAD_CFLAGS) -fno-builtin
libfencepost_la_LIBADD = libcore.la
libfencepost_la_LDFLAGS = -avoid-version -Wl,-z,now -Wl,-z,defs -Wl,-z,nodelete -Wl,-z,initfirst
libfencepost_la_SOURCES = \
	shim/api.c \
	shim/checked.h \
	shim/environment.c \
	shim/exec.c \
	shim/exit.c \
	shim/fork.c \
	shim/gate.c \
	shim/handle.c \
	shim/inquiry.c \
	shim/libc.h \
	shim/kernel.c \
	shim/limit.c \
	shim/loader.c \
	shim/locks.c \
	shim/malloc.c \
	shim/memory.c \
	shim/new.c \
	shim/path.c \
	shim/personality.c \
	shim/printf.c \
	shim/process.h \
	shim/sanitizer.c \
	shim/scanf.c \
	shim/seccomp.c \
	shim/shim.c shim/shim.h \
	shim/sigmask.c \
	shim/signal.c \
	shim/start.c \
	shim/stdio.c \
	shim/string.c \
	shim/syscall.c \
	shim/system.c \
	shim/text.c \
	shim/thread.c \
	shim/transfer.c \
	shim/wait.c

# Only entry points are exported.
libfencepost_la_LDFLAGS += -Wl,--version-script=$(srcdir)/shim/exports.map
EXTRA_DIST += shim/exports.map

# The library's own calls to routines that it interposes go to glibc's: see shim/libc.h.
noinst_LTLIBRARIES += libwrapped.la
libwrapped_la_SOURCES = shim/libc.c
libwrapped_la_CFLAGS = $(PRELOAD_CFLAGS)
libfencepost_la_LIBADD += libwrapped.la
libfencepost_la_LDFLAGS += -Wl,@shim/wrapped.flags
EXTRA_libfencepost_la_DEPENDENCIES = shim/wrapped.flags shim/exports.map
EXTRA_DIST += shim/wrap.awk
CLEANFILES += shim/wrapped.flags shim/wrapped.inc

$(libwrapped_la_OBJECTS): shim/wrapped.inc

shim/wrapped.inc: shim/wrap.awk $(libfencepost_la_OBJECTS) libcore.la
	$(AM_V_GEN)$(NM) -P .libs/libcore.a \
		$$(echo $(libfencepost_la_OBJECTS) | $(SED) 's|\([^/ ]*\)\.lo|.libs/\1.o|g') | \
		$(AWK) -f $(srcdir)/shim/wrap.awk >$@

shim/wrapped.flags: shim/wrapped.inc
	$(AM_V_GEN)$(SED) 's/[A-Z]*(\(.*\))/--wrap=\1/' shim/wrapped.inc >$@
