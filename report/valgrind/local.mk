# fencepost-valgrind: Valgrind's options and wording.
libreport_la_SOURCES += \
	report/valgrind/inert.c report/valgrind/inert.h \
	report/valgrind/log.c report/valgrind/log.h \
	report/valgrind/socket.c report/valgrind/socket.h \
	report/valgrind/translate.c report/valgrind/translate.h

bin_PROGRAMS += fencepost-valgrind
fencepost_valgrind_SOURCES = report/valgrind/main.c
fencepost_valgrind_CFLAGS = $(REPORT_CFLAGS)
fencepost_valgrind_LDADD = libreport.la
