# Starting a program under the library, and waiting for it.
libreport_la_SOURCES += \
	report/launch/debugger.c report/launch/debugger.h \
	report/launch/descendants.c report/launch/descendants.h \
	report/launch/liveness.c report/launch/liveness.h \
	report/launch/environment.c report/launch/environment.h \
	report/launch/launch.c report/launch/launch.h \
	report/launch/signals.c report/launch/signals.h \
	report/launch/wait.c report/launch/wait.h \
	report/launch/watchdog.c report/launch/watchdog.h
