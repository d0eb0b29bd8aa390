libcommon_la_SOURCES += \
	lib/os/bpf.c lib/os/bpf.h \
	lib/os/defer.c lib/os/defer.h \
	lib/os/file.h \
	lib/os/lock.c lib/os/lock.h \
	lib/os/memory.c lib/os/memory.h \
	lib/os/meta.c lib/os/meta.h \
	lib/os/say.c lib/os/say.h \
	lib/os/seccomp.c lib/os/seccomp.h \
	lib/os/signals.h

libcore_la_SOURCES += \
	lib/os/scratch.c lib/os/scratch.h \
	lib/os/sigstack.c lib/os/sigstack.h
