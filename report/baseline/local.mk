# Telling known findings from new ones.
libreport_la_SOURCES += \
	report/baseline/baseline.c report/baseline/baseline.h
