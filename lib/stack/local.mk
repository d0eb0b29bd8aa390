libcore_la_SOURCES += \
	lib/stack/capture.c lib/stack/capture.h \
	lib/stack/debug_frame.c lib/stack/debug_frame.h \
	lib/stack/depot.c lib/stack/depot.h \
	lib/stack/file.c lib/stack/file.h \
	lib/stack/location.c lib/stack/location.h \
	lib/stack/lock.c lib/stack/lock.h \
	lib/stack/memo.c lib/stack/memo.h \
	lib/stack/module.c lib/stack/module.h \
	lib/stack/rule.c lib/stack/rule.h \
	lib/stack/stack.h \
	lib/stack/unwind.c \
	lib/stack/unwinder.c lib/stack/unwinder.h \
	lib/stack/walk.c lib/stack/walk.h
