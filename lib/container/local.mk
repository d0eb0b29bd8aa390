libcore_la_SOURCES += \
	lib/container/vector.c lib/container/vector.h
