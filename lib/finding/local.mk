libcommon_la_SOURCES += \
	lib/finding/kind.c lib/finding/kind.h \
	lib/finding/profile.h \
	lib/finding/usage.h
