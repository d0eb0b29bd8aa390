libcore_la_SOURCES += \
	lib/api/crt.c lib/api/crt.h \
	lib/api/crt_hook.c lib/api/crt_hook.h \
	lib/api/crt_report.c lib/api/crt_report.h \
	lib/api/describe.c lib/api/describe.h \
	lib/api/ignore.c lib/api/ignore.h \
	lib/api/inventory.c lib/api/inventory.h \
	lib/api/label.c lib/api/label.h \
	lib/api/lock.c lib/api/lock.h \
	lib/api/since.c lib/api/since.h \
	lib/api/pool/attribute.c \
	lib/api/pool/object.c lib/api/pool/object.h \
	lib/api/pool/own_access.c \
	lib/api/pool/pool.c lib/api/pool/pool.h \
	lib/api/runtime.c lib/api/runtime.h \
	lib/api/stats.c lib/api/stats.h
