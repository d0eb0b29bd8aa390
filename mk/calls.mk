libcore_la_SOURCES += \
	lib/call/call.c lib/call/call.h \
	lib/call/copy.c lib/call/copy.h \
	lib/call/format.c lib/call/format.h \
	lib/call/line.c lib/call/line.h \
	lib/call/print.c \
	lib/call/scan.c lib/call/scan.h \
	lib/call/string.c lib/call/string.h \
	lib/call/transfer.c lib/call/transfer.h \
	lib/cpu/stub.h \
	lib/cpu/switch.c lib/cpu/switch.h \
	lib/cpu/variadic.h \
	lib/cpu/zero.h \
	lib/cxx/operators.c lib/cxx/operators.h \
	lib/signal/action.c lib/signal/action.h \
	lib/signal/handler.c lib/signal/handler.h \
	lib/signal/mask.c lib/signal/mask.h \
	lib/signal/stack.c lib/signal/stack.h

libfencepost_la_SOURCES += \
	shim/checked.h \
	shim/libc.h \
	shim/memory.c \
	shim/new.c \
	shim/path.c \
	shim/printf.c \
	shim/scanf.c \
	shim/shim.c \
	shim/sigmask.c \
	shim/signal.c \
	shim/stdio.c \
	shim/string.c \
	shim/system.c \
	shim/text.c \
	shim/thread.c \
	shim/transfer.c

# Only entry points are exported.
libfencepost_la_LDFLAGS += -Wl,-z,start-stop-visibility=hidden

# The library's own calls to routines that it interposes go to glibc's: see shim/libc.h.
noinst_LTLIBRARIES += libwrapped.la
libwrapped_la_SOURCES = shim/libc.c
libwrapped_la_CFLAGS = $(PRELOAD_CFLAGS)
libfencepost_la_LIBADD += libwrapped.la
libfencepost_la_LDFLAGS += -Wl,@shim/wrapped.flags
EXTRA_libfencepost_la_DEPENDENCIES = shim/wrapped.flags
EXTRA_DIST += shim/wrap.awk
CLEANFILES += shim/wrapped.flags shim/wrapped.inc

$(libwrapped_la_OBJECTS): shim/wrapped.inc

# A distribution's CFLAGS come last. Link-time optimisation sees neither --wrap nor the names in
# top-level assembly, and fortified headers would rename the routines that the library defines.
PRELOAD_OBJECTS = $(libcommon_la_OBJECTS) $(libcore_la_OBJECTS) $(libfencepost_la_OBJECTS) \
	$(libwrapped_la_OBJECTS)
$(PRELOAD_OBJECTS): private override CFLAGS += -fno-lto -Wp,-U_FORTIFY_SOURCE

shim/wrapped.inc: shim/wrap.awk $(libfencepost_la_OBJECTS) libcore.la
	$(AM_V_GEN)$(NM) -P .libs/libcore.a \
		$$(echo $(libfencepost_la_OBJECTS) | $(SED) 's|\([^/ ]*\)\.lo|.libs/\1.o|g') | \
		$(AWK) -f $(srcdir)/shim/wrap.awk >$@

shim/wrapped.flags: shim/wrapped.inc
	$(AM_V_GEN)$(SED) 's/WRAPPED(\(.*\))/--wrap=\1/' shim/wrapped.inc >$@

check_PROGRAMS += \
	tests/e2e/calls \
	tests/e2e/operators \
	tests/e2e/signals
TWINS = tests/e2e/twins.c tests/e2e/twins.h
tests_e2e_calls_SOURCES = tests/e2e/calls.c $(TWINS)
tests_e2e_operators_SOURCES = tests/e2e/operators.c $(TWINS)
tests_e2e_signals_SOURCES = tests/e2e/signals.c $(TWINS)

victims: \
	tests/victims/calls/edges \
	tests/victims/calls/host \
	tests/victims/calls/mocked \
	tests/victims/calls/operators \
	tests/victims/calls/operators.so \
	tests/victims/calls/operators-private \
	tests/victims/calls/operators-replaced \
	tests/victims/calls/operators-replaced-by-library \
	tests/victims/calls/operators-replaced.so \
	tests/victims/calls/probes \
	tests/victims/calls/signals
tests/victims/calls/host: private VICTIM_FLAGS = $(VICTIM_RPATH)
tests/victims/calls/private.so: private VICTIM_FLAGS = -O2 -s -static-libstdc++ -Wl,--exclude-libs,ALL
tests/victims/calls/operators-private: private CXX += -Wl,--no-as-needed
tests/victims/calls/signals: private VICTIM_FLAGS = -Wl,-z,now
tests/victims/calls/mocked: tests/victims/calls/mocked.c tests/victims/calls/mocks.so
	$(BUILD_VICTIM)
tests/victims/calls/operators-private: tests/victims/calls/operators.cc tests/victims/calls/private.so
	$(BUILD_VICTIM)
tests/victims/calls/operators-replaced: tests/victims/calls/operators.cc tests/victims/calls/replacement.cc
	$(BUILD_VICTIM)
tests/victims/calls/operators-replaced-by-library: tests/victims/calls/operators.cc tests/victims/calls/replacement.so
	$(BUILD_VICTIM)
tests/victims/calls/operators-replaced.so: tests/victims/calls/operators.cc tests/victims/calls/replacement.cc
	$(BUILD_VICTIM) $(VICTIM_SHARED)
