libcore_la_SOURCES += \
	lib/pages/arena.c lib/pages/arena.h \
	lib/pages/protect.c lib/pages/protect.h \
	lib/pages/shadow.c lib/pages/shadow.h \
	lib/pages/shadow_room.c \
	lib/pages/span.h
