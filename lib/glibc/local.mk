libcommon_la_SOURCES += \
	lib/glibc/startup.c lib/glibc/startup.h

libcore_la_SOURCES += \
	lib/glibc/handlers.h \
	lib/glibc/nptl.c lib/glibc/nptl.h \
	lib/glibc/streams.h
