libcore_la_SOURCES += \
	lib/elf/object.c lib/elf/object.h
