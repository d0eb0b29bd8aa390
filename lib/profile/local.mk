libcore_la_SOURCES += \
	lib/profile/ledger.c lib/profile/ledger.h \
	lib/profile/profile.c lib/profile/profile.h \
	lib/profile/timeline.c lib/profile/timeline.h
