# The JSON report: its members, its reader and the means to write it.
libreport_la_SOURCES += \
	report/json/cursor.c report/json/cursor.h \
	report/json/emit.c report/json/emit.h \
	report/json/fields.c report/json/fields.h \
	report/json/process.c report/json/process.h \
	report/json/profile.c report/json/profile.h \
	report/json/read.c report/json/read.h

dist_pkgdata_DATA = report/json/fencepost-report.schema.json
