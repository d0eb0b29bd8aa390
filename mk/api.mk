include_HEADERS = include/fencepost.h
pkginclude_HEADERS = include/fencepost/crtdbg.h
dist_man_MANS += man/fencepost.3

libcore_la_SOURCES += \
	lib/api/crt.c lib/api/crt.h \
	lib/api/crt_hook.c lib/api/crt_hook.h \
	lib/api/crt_report.c lib/api/crt_report.h \
	lib/api/describe.c lib/api/describe.h \
	lib/api/ignore.c lib/api/ignore.h \
	lib/api/inventory.c lib/api/inventory.h \
	lib/api/label.c lib/api/label.h \
	lib/api/lock.c lib/api/lock.h \
	lib/api/marks.c lib/api/marks.h \
	lib/api/pool.c lib/api/pool.h \
	lib/api/runtime.c lib/api/runtime.h \
	lib/api/stats.c lib/api/stats.h \
	lib/api/table.c lib/api/table.h \
	lib/cpu/frame.h \
	lib/cpu/relocation.h

libfencepost_la_SOURCES += \
	shim/api.c \
	shim/inquiry.c

# Its paths are relative to its own place, so that the prefix can be moved.
pkgconfig_DATA = fencepost.pc
EXTRA_DIST += fencepost.pc.in
CLEANFILES += fencepost.pc
from_pkgconfigdir = $$(realpath -ms --relative-to='$(pkgconfigdir)' '$(1)')
fencepost.pc: fencepost.pc.in Makefile
	$(AM_V_GEN)sed -e 's|@version[@]|$(VERSION)|' \
		-e "s|@prefix[@]|$(call from_pkgconfigdir,$(or $(prefix),/))|" \
		-e "s|@bindir[@]|$(call from_pkgconfigdir,$(bindir))|" \
		-e "s|@libdir[@]|$(call from_pkgconfigdir,$(libdir))|" \
		-e "s|@includedir[@]|$(call from_pkgconfigdir,$(includedir))|" \
		$(srcdir)/fencepost.pc.in >$@

check_PROGRAMS += \
	tests/e2e/api \
	tests/e2e/api_build \
	tests/e2e/crtdbg \
	tests/unit/api_table
victims: \
	tests/victims/api/calls \
	tests/victims/api/calls-O2 \
	tests/victims/api/calls-cxx \
	tests/victims/api/classes \
	tests/victims/api/crt \
	tests/victims/api/pools \
	tests/victims/api/ported
tests/victims/api/calls-cxx: tests/victims/api/calls.c $(VICTIM_INCLUDES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(CXX) $(AM_CPPFLAGS) -g -w -fno-builtin -fno-pie -no-pie -pthread -o $@ -x c++ $<
