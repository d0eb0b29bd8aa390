libcore_la_SOURCES += \
	lib/limit/locked.c lib/limit/locked.h \
	lib/limit/share.c lib/limit/share.h \
	lib/limit/space.c lib/limit/space.h
libfencepost_la_SOURCES += shim/limit.c

check_PROGRAMS += tests/e2e/limits
tests_e2e_limits_SOURCES = tests/e2e/limits.c $(TWINS)
victims: tests/victims/hosts/limits
