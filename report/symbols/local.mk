# From recorded addresses to functions, files and lines.
libreport_la_SOURCES += \
	report/symbols/debuginfo.c report/symbols/debuginfo.h \
	report/symbols/elf_file.c report/symbols/elf_file.h \
	report/symbols/intervals.c report/symbols/intervals.h \
	report/symbols/names.c report/symbols/names.h \
	report/symbols/source.c report/symbols/source.h \
	report/symbols/symbols.c report/symbols/symbols.h \
	report/symbols/wrappers.c report/symbols/wrappers.h
