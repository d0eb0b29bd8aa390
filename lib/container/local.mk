libcore_la_SOURCES += \
	lib/container/array.c lib/container/array.h \
	lib/container/map.c lib/container/map.h \
	lib/container/table.c lib/container/table.h \
	lib/container/vector.c lib/container/vector.h
