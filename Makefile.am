ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) -I$(top_srcdir)/include
AM_CFLAGS = -std=gnu11
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef \
	-Wvla -Wwrite-strings -Wpointer-arith $(WERROR)

# For code that runs inside the checked program.
PRELOAD_CFLAGS = $(AM_CFLAGS) $(WARNINGS) -fvisibility=hidden -ftls-model=initial-exec \
	-fexceptions -fno-plt -U_FORTIFY_SOURCE
# libtool would otherwise relink test programs through wrapper scripts.
NO_WRAPPER = -no-install

lib_LTLIBRARIES = libfencepost.la
noinst_LTLIBRARIES = libcore.la libcommon.la
bin_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
nobase_include_HEADERS =
dist_man_MANS =
TESTS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE docs

# What the library and the CLI share: options and the record format.
libcommon_la_SOURCES =
libcommon_la_CFLAGS = $(PRELOAD_CFLAGS)

# lib/, without interposition, so that unit tests can link it.
libcore_la_SOURCES =
libcore_la_CFLAGS = $(PRELOAD_CFLAGS) $(UNWIND_CFLAGS)
libcore_la_LIBADD = libcommon.la

# report/; mk/report.mk has its flags.
libreport_la_SOURCES =

libfencepost_la_SOURCES =
libfencepost_la_CFLAGS = $(PRELOAD_CFLAGS) -fno-builtin
libfencepost_la_LIBADD = libcore.la
libfencepost_la_LDFLAGS = -avoid-version -Wl,-z,now -Wl,-z,defs -Wl,-z,nodelete

include mk/heap.mk
include mk/stack.mk
include mk/leak.mk
include mk/process.mk
include mk/calls.mk
include mk/report.mk
include mk/formats.mk
include mk/suite.mk
include mk/hosts.mk
include mk/api.mk
include mk/rerun.mk
