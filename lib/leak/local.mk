libcore_la_SOURCES += \
	lib/leak/census.c \
	lib/leak/groups.c \
	lib/leak/growth.c \
	lib/leak/interior.c \
	lib/leak/leak.h \
	lib/leak/lifetime.c \
	lib/leak/live.c lib/leak/live.h \
	lib/leak/lost.c \
	lib/leak/mark.c \
	lib/leak/origins.c lib/leak/origins.h \
	lib/leak/roots.c \
	lib/leak/scan.c lib/leak/scan.h \
	lib/leak/snapshot.c lib/leak/snapshot.h \
	lib/leak/threads.c lib/leak/threads.h
