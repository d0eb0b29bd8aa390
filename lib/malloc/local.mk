libcore_la_SOURCES += \
	lib/malloc/bypass.c lib/malloc/bypass.h \
	lib/malloc/fast.c \
	lib/malloc/realloc.c lib/malloc/realloc.h
