libcore_la_SOURCES += \
	lib/pages/arena.c lib/pages/arena.h \
	lib/pages/protect.c lib/pages/protect.h \
	lib/pages/shadow.c lib/pages/shadow.h \
	lib/pages/span.h
