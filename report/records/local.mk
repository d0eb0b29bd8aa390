# Reading the record files of checked processes.
libreport_la_SOURCES += \
	report/records/decode.c report/records/decode.h \
	report/records/events.c report/records/events.h \
	report/records/paths.c report/records/paths.h \
	report/records/profile.c report/records/profile.h \
	report/records/read.c report/records/read.h \
	report/records/standing.c report/records/standing.h \
	report/records/walk.c report/records/walk.h
