libcore_la_SOURCES += \
	lib/limit/locked.c lib/limit/locked.h \
	lib/limit/share.c lib/limit/share.h \
	lib/limit/space.c lib/limit/space.h
libfencepost_la_SOURCES += shim/limit.c

check_PROGRAMS += tests/e2e/limits
tests_e2e_limits_SOURCES = tests/e2e/limits.c $(TWINS)
victims: tests/victims/hosts/limits

check_PROGRAMS += tests/e2e/hosts
tests_e2e_hosts_SOURCES = tests/e2e/hosts.c $(TWINS)
victims: tests/victims/hosts/habits tests/victims/hosts/mocks
tests/victims/hosts/habits: private VICTIM_FLAGS = -fopenmp -lgcc_s

check_PROGRAMS += tests/e2e/stress
victims: tests/victims/hosts/stress
tests/victims/hosts/stress: | tests/victims/stack/plugin.so tests/victims/stack/second.so
tests/victims/hosts/stress: private VICTIM_FLAGS = -Wl,-rpath,'$$ORIGIN/../stack'

EXTRA_DIST += $(wildcard $(srcdir)/tests/soak/*.sh $(srcdir)/tests/soak/programs/*.sh)
ROUNDS = 1000

.PHONY: soak real-programs
soak: all
	$(MAKE) $(AM_MAKEFLAGS) tests/e2e/stress tests/victims/hosts/stress
	tests/e2e/stress $(ROUNDS)
	$(srcdir)/tests/soak/autotools.sh $(abs_builddir)/fencepost
real-programs: all
	$(srcdir)/tests/soak/programs.sh $(abs_builddir)/fencepost $(ONLY)
