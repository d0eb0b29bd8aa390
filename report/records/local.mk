# Reading the record files of checked processes.
libreport_la_SOURCES += \
	report/records/decode.c report/records/decode.h \
	report/records/events.c report/records/events.h \
	report/records/outcome.c report/records/outcome.h \
	report/records/paths.c report/records/paths.h \
	report/records/profile.c report/records/profile.h \
	report/records/read.c report/records/read.h \
	report/records/walk.c report/records/walk.h
