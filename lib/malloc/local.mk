libcore_la_SOURCES += \
	lib/malloc/alloc.c lib/malloc/alloc.h \
	lib/malloc/bypass.c lib/malloc/bypass.h \
	lib/malloc/fast.c \
	lib/malloc/free.c lib/malloc/free.h \
	lib/malloc/getline.c lib/malloc/getline.h \
	lib/malloc/malloc.h \
	lib/malloc/realloc.c lib/malloc/realloc.h \
	lib/malloc/start.c lib/malloc/start.h
