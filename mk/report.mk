# report/, as a library for the programs and their unit tests.
REPORT_CFLAGS = $(AM_CFLAGS) $(WARNINGS) $(GLIB_CFLAGS) $(JANSSON_CFLAGS) $(DW_CFLAGS)
REPORT_LIBS = $(GLIB_LIBS) $(JANSSON_LIBS) $(DW_LIBS) $(IBERTY_LIBS)

noinst_LTLIBRARIES += libreport.la
libreport_la_CFLAGS = $(REPORT_CFLAGS)
libreport_la_LIBADD = libcommon.la $(REPORT_LIBS)
libreport_la_SOURCES += \
	report/baseline.c report/baseline.h \
	report/fingerprint.c report/fingerprint.h \
	report/fold.c report/fold.h \
	report/format/describe.c report/format/describe.h \
	report/format/format.h \
	report/format/frames.c report/format/frames.h \
	report/format/json.c \
	report/format/safe.c report/format/safe.h \
	report/format/summary.c \
	report/format/table.c \
	report/format/text.c \
	report/format/words.c report/format/words.h \
	report/json/cursor.c report/json/cursor.h \
	report/json/emit.c report/json/emit.h \
	report/json/fields.c report/json/fields.h \
	report/json/process.c report/json/process.h \
	report/json/read.c report/json/read.h \
	report/judge.c report/judge.h \
	report/model.c report/model.h \
	report/output.c report/output.h \
	report/share.c report/share.h \
	report/symbols.c report/symbols.h \
	report/symbols/debuginfo.c report/symbols/debuginfo.h \
	report/symbols/names.c report/symbols/names.h \
	report/symbols/object.c report/symbols/object.h \
	report/symbols/source.c report/symbols/source.h \
	report/symbols/spans.c report/symbols/spans.h

dist_man_MANS += man/fencepost-report.5
dist_pkgdata_DATA = report/json/fencepost-report.schema.json

check_PROGRAMS += \
	tests/e2e/baseline \
	tests/e2e/report \
	tests/e2e/symbols \
	tests/unit/report
tests_unit_report_LDADD = tests/support/libharness.la libreport.la
victims: tests/victims/report/bugs
# Written by release 0.1.0. Every later release must read them, so they are never regenerated.
EXTRA_DIST += tests/data/records-v1.fprec tests/data/report-v1.json
