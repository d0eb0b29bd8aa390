libcommon_la_SOURCES += \
	lib/options/gating.h \
	lib/options/options.c lib/options/options.h \
	lib/options/select.c lib/options/select.h \
	lib/options/system.c lib/options/system.h \
	lib/options/table.c lib/options/table.h \
	lib/options/toolchain.c lib/options/toolchain.h
