# The checks that run the program again: --thorough and --fail-each.
libreport_la_SOURCES += \
	report/rerun/checks.h \
	report/rerun/evidence.c report/rerun/evidence.h \
	report/rerun/failures.c \
	report/rerun/fills.c \
	report/rerun/input.c report/rerun/input.h \
	report/rerun/rerun.c report/rerun/rerun.h \
	report/rerun/series.c \
	report/rerun/thorough.c
