libcore_la_SOURCES += \
	lib/pages/arena.c lib/pages/arena.h \
	lib/pages/protect.c lib/pages/protect.h \
	lib/pages/span.h
