libcommon_la_SOURCES += \
	lib/exec/image.c lib/exec/image.h \
	lib/exec/preload.c lib/exec/preload.h \
	lib/exec/program.c lib/exec/program.h
