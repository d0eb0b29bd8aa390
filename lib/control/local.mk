libcore_la_SOURCES += \
	lib/control/control.c lib/control/control.h \
	lib/control/debug.c lib/control/debug.h \
	lib/control/failure.c lib/control/failure.h \
	lib/control/limit/footprint.c lib/control/limit/footprint.h \
	lib/control/limit/locked.c lib/control/limit/locked.h \
	lib/control/limit/space.c lib/control/limit/space.h \
	lib/control/rerun/output.c lib/control/rerun/output.h \
	lib/control/rerun/rerun.c lib/control/rerun/rerun.h \
	lib/control/rerun/shared.h \
	lib/control/sampling.c lib/control/sampling.h \
	lib/control/watch.c lib/control/watch.h
