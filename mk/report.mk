# report/, as a library for the programs and their unit tests.
REPORT_CFLAGS = $(AM_CFLAGS) $(WARNINGS) $(GLIB_CFLAGS) $(JANSSON_CFLAGS) $(XML_CFLAGS) $(DW_CFLAGS)
REPORT_LIBS = $(GLIB_LIBS) $(JANSSON_LIBS) $(XML_LIBS) $(DW_LIBS) $(IBERTY_LIBS)

noinst_LTLIBRARIES += libreport.la
libreport_la_CFLAGS = $(REPORT_CFLAGS)
libreport_la_LIBADD = libcommon.la $(REPORT_LIBS)
libreport_la_SOURCES += \
	report/fold.c report/fold.h \
	report/format/describe.h \
	report/format/format.h \
	report/format/safe.h \
	report/json/read.h \
	report/judge.h \
	report/model.c report/model.h \
	report/output.h \
	report/symbols.h
