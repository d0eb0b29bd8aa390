libcore_la_SOURCES += \
	lib/process/child.c lib/process/child.h \
	lib/process/ending.c lib/process/ending.h \
	lib/process/namespace.c lib/process/namespace.h \
	lib/process/plain.c lib/process/plain.h \
	lib/process/standalone.c lib/process/standalone.h \
	lib/process/stderr.c lib/process/stderr.h \
	lib/process/variables.c lib/process/variables.h
