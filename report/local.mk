# report/, as a library for the programs and their unit tests.
REPORT_CFLAGS = $(AM_CFLAGS) $(WARNINGS) $(GLIB_CFLAGS) $(JANSSON_CFLAGS) $(DW_CFLAGS)
REPORT_LIBS = $(GLIB_LIBS) $(JANSSON_LIBS) $(DW_LIBS) $(IBERTY_LIBS)

noinst_LTLIBRARIES += libreport.la
libreport_la_CFLAGS = $(REPORT_CFLAGS)
libreport_la_LIBADD = libcommon.la $(REPORT_LIBS)
libreport_la_SOURCES =
bin_PROGRAMS =

# The layers, from the bottom: a folder includes only its own headers, those of the folders before
# it, and those of lib/.
include report/text/local.mk
include report/model/local.mk
include report/symbols/local.mk
include report/json/local.mk
include report/suppress/local.mk
include report/baseline/local.mk
include report/verdict/local.mk
include report/records/local.mk
include report/format/local.mk
include report/output/local.mk
include report/launch/local.mk
include report/rerun/local.mk
include report/snapshot/local.mk
include report/run/local.mk
include report/valgrind/local.mk
include report/cli/local.mk
