libcore_la_SOURCES += \
	lib/api/lock.c lib/api/lock.h \
	lib/api/objects.h
