ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) -I$(top_srcdir)/include
AM_CFLAGS = -std=gnu11
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef \
	-Wvla -Wwrite-strings -Wpointer-arith $(WERROR)

# For code that runs inside the checked program.
PRELOAD_CFLAGS = $(AM_CFLAGS) $(WARNINGS) -fvisibility=hidden -ftls-model=initial-exec \
	-fexceptions -fno-plt -U_FORTIFY_SOURCE

# A distribution's CFLAGS come last. Link-time optimisation sees neither --wrap nor the names in
# top-level assembly, and fortified headers would rename the routines that the library defines.
# A stack protector would slow every checked call. Translated code calls us with its AVX state unsaved.
PRELOAD_OBJECTS = $(libcommon_la_OBJECTS) $(libcore_la_OBJECTS) $(libfencepost_la_OBJECTS) \
	$(libwrapped_la_OBJECTS)
$(PRELOAD_OBJECTS): private override CFLAGS += -fno-lto -mno-avx -fno-stack-protector -Wp,-U_FORTIFY_SOURCE

# The command and the library find each other by relative paths, so that a prefix can be moved.
relative_path = $(shell realpath -ms --relative-to='$(1)' '$(2)')
lib/process/%.lo: private AM_CPPFLAGS += \
	-DFP_LIBDIR_TO_BINDIR='"$(call relative_path,$(libdir),$(bindir))"'
report/launch/%.lo: private AM_CPPFLAGS += \
	-DFP_BINDIR_TO_LIBDIR='"$(call relative_path,$(bindir),$(libdir))"'

noinst_LTLIBRARIES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE README.md docs

dist_man_MANS = man/fencepost.1 man/fencepost-valgrind.1 man/fencepost.3 man/fencepost-report.5
include_HEADERS = include/fencepost.h
pkginclude_HEADERS = include/fencepost/crtdbg.h

# The pkg-config file's paths are relative to its own place, so that the prefix can be moved.
pkgconfig_DATA = fencepost.pc
EXTRA_DIST += include/fencepost.pc.in
CLEANFILES += fencepost.pc
from_pkgconfigdir = $$(realpath -ms --relative-to='$(pkgconfigdir)' '$(1)')
fencepost.pc: include/fencepost.pc.in Makefile
	$(AM_V_GEN)sed -e 's|@version[@]|$(VERSION)|' \
		-e "s|@prefix[@]|$(call from_pkgconfigdir,$(or $(prefix),/))|" \
		-e "s|@bindir[@]|$(call from_pkgconfigdir,$(bindir))|" \
		-e "s|@libdir[@]|$(call from_pkgconfigdir,$(libdir))|" \
		-e "s|@includedir[@]|$(call from_pkgconfigdir,$(includedir))|" \
		$(srcdir)/include/fencepost.pc.in >$@

include lib/local.mk
include shim/local.mk
include report/local.mk
include packaging/local.mk
include tests/local.mk
include tests/access.mk
include tests/calls.mk
include tests/hosts.mk
include tests/interop.mk
include tests/package.mk
include tests/report.mk
include tests/page.mk
include tests/profile.mk
include tests/translate.mk
include tests/verdict.mk
include tests/detection.mk
include tests/bench/local.mk
include tests/fuzz/local.mk
