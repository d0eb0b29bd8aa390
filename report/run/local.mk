# A whole command, from its options to its exit status.
libreport_la_SOURCES += \
	report/run/pipeline.c report/run/pipeline.h \
	report/run/run.c report/run/run.h \
	report/run/tree.c report/run/tree.h
