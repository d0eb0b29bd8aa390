libcommon_la_SOURCES += \
	lib/options/options.c lib/options/options.h \
	lib/options/select.c lib/options/select.h \
	lib/options/table.c lib/options/table.h \
	lib/os/signals.h \
	lib/os/startup.c lib/os/startup.h \
	lib/record/events.c lib/record/events.h \
	lib/record/fields.h \
	lib/record/format.c lib/record/format.h \
	lib/record/store.c lib/record/store.h

libcore_la_SOURCES += \
	lib/record/encode.c lib/record/encode.h \
	lib/record/record.c lib/record/record.h \
	lib/record/session.c lib/record/session.h
