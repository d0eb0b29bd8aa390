libcommon_la_SOURCES += \
	lib/record/answer.h \
	lib/record/events.c lib/record/events.h \
	lib/record/fields.h \
	lib/record/format.c lib/record/format.h \
	lib/record/store.c lib/record/store.h

libcore_la_SOURCES += \
	lib/record/coverage.c lib/record/coverage.h \
	lib/record/debugger.h \
	lib/record/wording.c lib/record/wording.h \
	lib/record/encode.c lib/record/encode.h \
	lib/record/profile.c lib/record/profile.h \
	lib/record/record.c lib/record/record.h \
	lib/record/remark.c lib/record/remark.h \
	lib/record/session.c lib/record/session.h \
	lib/record/snapshot.h
