# Asking a running process to check itself.
libreport_la_SOURCES += \
	report/snapshot/snapshot.c report/snapshot/snapshot.h
