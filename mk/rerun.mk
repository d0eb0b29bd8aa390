libcore_la_SOURCES += \
	lib/trial/board.h \
	lib/trial/output.c lib/trial/output.h \
	lib/trial/trial.c lib/trial/trial.h

libreport_la_SOURCES += \
	report/rerun/checks.h \
	report/rerun/evidence.c report/rerun/evidence.h \
	report/rerun/failures.c \
	report/rerun/fills.c \
	report/rerun/input.c report/rerun/input.h \
	report/rerun/rerun.c report/rerun/rerun.h \
	report/rerun/series.c \
	report/rerun/thorough.c

check_PROGRAMS += tests/e2e/rerun
victims: tests/victims/rerun/layout tests/victims/rerun/parser
