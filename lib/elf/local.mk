libcommon_la_SOURCES += \
	lib/elf/elf.c lib/elf/elf.h \
	lib/elf/file.c lib/elf/file.h

libcore_la_SOURCES += \
	lib/elf/find.c \
	lib/elf/libc.c lib/elf/libc.h \
	lib/elf/frames.c lib/elf/frames.h \
	lib/elf/symbols.c lib/elf/symbols.h
