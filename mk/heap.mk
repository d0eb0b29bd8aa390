libcommon_la_SOURCES += \
	lib/base.h \
	lib/kind.c lib/kind.h \
	lib/usage.h \
	lib/os/lock.c lib/os/lock.h \
	lib/os/memory.c lib/os/memory.h \
	lib/os/text.c lib/os/text.h

libcore_la_SOURCES += \
	lib/cpu/caller.h \
	lib/cpu/peek.c lib/cpu/peek.h
