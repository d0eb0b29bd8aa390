libcommon_la_SOURCES += \
	lib/base/base.h \
	lib/base/ranges.c lib/base/ranges.h \
	lib/base/sigset.h \
	lib/base/text.c lib/base/text.h
