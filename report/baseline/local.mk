# Telling known findings from new ones.
libreport_la_SOURCES += \
	report/baseline/baseline.c report/baseline/baseline.h \
	report/baseline/file.c report/baseline/file.h \
	report/baseline/index.c report/baseline/index.h \
	report/baseline/path.c report/baseline/path.h \
	report/baseline/signature.c report/baseline/signature.h
