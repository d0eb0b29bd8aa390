libcore_la_SOURCES += \
	lib/cxx/cookie.h \
	lib/cxx/deepbind.c lib/cxx/deepbind.h \
	lib/cxx/operators.c lib/cxx/operators.h
