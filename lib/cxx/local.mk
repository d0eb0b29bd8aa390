libcore_la_SOURCES += \
	lib/cxx/operators.c lib/cxx/operators.h
