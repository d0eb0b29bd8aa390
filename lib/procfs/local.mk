libcore_la_SOURCES += \
	lib/procfs/cookies.c lib/procfs/cookies.h \
	lib/procfs/maps.c lib/procfs/maps.h \
	lib/procfs/proc.c lib/procfs/proc.h \
	lib/procfs/touched.c lib/procfs/touched.h \
	lib/procfs/used.c lib/procfs/used.h \
	lib/procfs/waiting.c lib/procfs/waiting.h
