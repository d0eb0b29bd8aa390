libcore_la_SOURCES += \
	lib/detect/access/access.h \
	lib/detect/access/copies.c \
	lib/detect/access/decision.c \
	lib/detect/access/forbidden.c \
	lib/detect/access/judge.c \
	lib/detect/access/judge.h \
	lib/detect/access/modules.c \
	lib/detect/access/repeats.c
