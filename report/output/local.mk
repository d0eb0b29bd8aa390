# The files and streams to which reports go.
libreport_la_SOURCES += \
	report/output/output.c report/output/output.h \
	report/output/shared_file.c report/output/shared_file.h
