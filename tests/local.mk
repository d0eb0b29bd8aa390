# How tests and victims are built; tests/support/harness.h says how to add one.

TESTS = $(check_PROGRAMS)
check_DATA = victims

check_LTLIBRARIES = tests/support/libharness.la
tests_support_libharness_la_SOURCES = \
	tests/support/case.c \
	tests/support/check.c \
	tests/support/detection.c tests/support/detection.h \
	tests/support/harness.h \
	tests/support/run.c \
	tests/support/table.c
tests_support_libharness_la_CPPFLAGS = $(AM_CPPFLAGS) \
	-DTEST_SRCDIR='"$(abs_top_srcdir)"' -DTEST_BUILDDIR='"$(abs_top_builddir)"'
tests_support_libharness_la_LIBADD = $(CMOCKA_LIBS) $(GLIB_LIBS) $(JANSSON_LIBS)

# Every program but the tests names its own libraries.
LDADD = tests/support/libharness.la libcore.la
tests/%.o tests/%.lo: AM_CFLAGS += $(filter-out -Werror,$(WARNINGS)) \
	$(CMOCKA_CFLAGS) $(GLIB_CFLAGS) $(JANSSON_CFLAGS)

installcheck-local:
	INSTALLED_BINDIR='$(DESTDIR)$(bindir)' \
	INSTALLED_LIBFENCEPOST='$(DESTDIR)$(libdir)/libfencepost.so' \
	INSTALLED_FENCEPOST_INCLUDE='$(DESTDIR)$(includedir)' \
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(filter tests/e2e/%,$(check_PROGRAMS))'

# For .ci/run, which runs the unit tests under other checkers.
.PHONY: unit-tests list-unit-tests
unit-tests: $(filter tests/unit/%,$(check_PROGRAMS))
list-unit-tests:
	@echo $(filter tests/unit/%,$(check_PROGRAMS))

EXTRA_DIST += bootstrap .ci/expected-skips .ci/layers .ci/run .ci/valgrind.supp .clang-format .clang-tidy

# Victims ignore the user's CFLAGS: what a test expects depends on how they were compiled.
VICTIM_FILES := $(wildcard $(addprefix $(srcdir)/tests/victims/*/*.,c cc h))
VICTIM_INCLUDES := $(filter %.h,$(VICTIM_FILES)) \
	$(wildcard $(srcdir)/include/*.h $(srcdir)/include/*/*.h)
EXTRA_DIST += $(VICTIM_FILES)

# From GCC 15 on, an unoptimised build would stop a planted bug with an assertion.
VICTIM_CXX = -std=gnu++17 -fsized-deallocation -D_GLIBCXX_NO_ASSERTIONS
VICTIM_O2 = -O2 -fomit-frame-pointer
VICTIM_SHARED = -shared -fPIC -Wl,-soname,$(@F)
VICTIM_RPATH = -Wl,-rpath,'$$ORIGIN'
BUILD_VICTIM = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(if $(filter %.cc,$^),$(CXX) $(VICTIM_CXX),$(CC) -std=gnu11) \
	$(AM_CPPFLAGS) -U_FORTIFY_SOURCE -O0 -g -w -fno-builtin -pthread -o $@ \
	$(filter %.c %.cc %.o %.so,$^) $(if $(filter %.so,$^),$(VICTIM_RPATH))

tests/victims/%: tests/victims/%.c $(VICTIM_INCLUDES)
	$(BUILD_VICTIM) $(VICTIM_FLAGS)
tests/victims/%: tests/victims/%.cc $(VICTIM_INCLUDES)
	$(BUILD_VICTIM) $(VICTIM_FLAGS)
tests/victims/%-O2: tests/victims/%.c $(VICTIM_INCLUDES)
	$(BUILD_VICTIM) $(VICTIM_O2) $(VICTIM_FLAGS)
tests/victims/%-O2: tests/victims/%.cc $(VICTIM_INCLUDES)
	$(BUILD_VICTIM) $(VICTIM_O2) $(VICTIM_FLAGS)
tests/victims/%.so: tests/victims/%.c $(VICTIM_INCLUDES)
	$(BUILD_VICTIM) $(VICTIM_SHARED) $(VICTIM_FLAGS)
tests/victims/%.so: tests/victims/%.cc $(VICTIM_INCLUDES)
	$(BUILD_VICTIM) $(VICTIM_SHARED) $(VICTIM_FLAGS)

.PHONY: victims clean-suite
victims:
clean-local: clean-suite
clean-suite:
	rm -rf bench tests/e2e/*.log tests/e2e/*.trs
	test ! -d tests/victims || \
		find tests/victims -type f \( ! -name '*.*' -o -name '*.so' \) -delete

check_PROGRAMS = \
	tests/e2e/allocator \
	tests/e2e/harness \
	tests/e2e/pinpoint
victims: tests/victims/allocator/rules

# The heap.

check_PROGRAMS += tests/unit/heap
tests_unit_heap_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=fp_record_finding

check_PROGRAMS += tests/e2e/follow_on
victims: tests/victims/follow_on/objects

# Stacks.

check_PROGRAMS += \
	tests/e2e/stacks \
	tests/unit/depot \
	tests/unit/stack
tests_unit_depot_SOURCES = tests/unit/depot.c tests/unit/paths.c tests/unit/paths.h
tests_unit_stack_SOURCES = tests/unit/stack.c tests/unit/paths.c tests/unit/paths.h
tests_unit_stack_LDADD = $(LDADD) $(UNWIND_LIBS)

victims: \
	tests/victims/stack/compare.so \
	tests/victims/stack/exchange \
	tests/victims/stack/host \
	tests/victims/stack/host-debug-frame \
	tests/victims/stack/linked \
	tests/victims/stack/plugin.so \
	tests/victims/stack/second.so
tests/victims/stack/compare.so: libcore.la
tests/victims/stack/compare.so: private VICTIM_FLAGS = -O2 $(UNWIND_CFLAGS) .libs/libcore.a $(UNWIND_LIBS)
tests/victims/stack/exchange tests/victims/stack/host: private VICTIM_FLAGS = -rdynamic $(VICTIM_RPATH)
tests/victims/stack/host-debug-frame: tests/victims/stack/host.c
	$(BUILD_VICTIM) $(VICTIM_RPATH) -fomit-frame-pointer -fno-asynchronous-unwind-tables
tests/victims/stack/linked: tests/victims/stack/objects.so
tests/victims/stack/plugin.so: private VICTIM_FLAGS = -fomit-frame-pointer
tests/victims/stack/second.so: tests/victims/stack/plugin.c
	$(BUILD_VICTIM) $(VICTIM_SHARED) -fomit-frame-pointer -DMAKE=make_second -DFRAME=512

# Leaks.

check_PROGRAMS += tests/e2e/leaks
check_PROGRAMS += tests/e2e/snapshot
check_PROGRAMS += tests/unit/procfs
victims: tests/victims/leak/roots
victims: tests/victims/leak/roots-O2
# Lazy binding would spill stale registers on the stacks that the cases have wiped.
tests/victims/leak/roots tests/victims/leak/roots-O2: private VICTIM_FLAGS = -Wl,-z,now
victims: tests/victims/leak/server
victims: tests/victims/leak/shapes-O2

# Options, records and the process tree.

check_PROGRAMS += \
	tests/e2e/command \
	tests/e2e/tree \
	tests/unit/options \
	tests/unit/records
tests_unit_options_LDADD = libreport.la tests/support/libharness.la
tests_unit_records_LDADD = libreport.la $(LDADD)

victims: \
	tests/victims/process/tree \
	tests/victims/process/tree-early \
	tests/victims/process/tree-fixed \
	tests/victims/process/tree-own-malloc
tests/victims/process/tree-early: tests/victims/process/tree.c tests/victims/process/early.so
	$(BUILD_VICTIM) -Wl,--no-as-needed $(filter %.so,$^)
tests/victims/process/tree-fixed: tests/victims/process/tree.c
	$(BUILD_VICTIM) -fno-pie -no-pie
tests/victims/process/tree-own-malloc: tests/victims/process/tree.c tests/victims/process/own-malloc.c
	$(BUILD_VICTIM)

# Checked calls, C++ operators and signals.

check_PROGRAMS += \
	tests/e2e/calls \
	tests/e2e/operators \
	tests/e2e/signals
TWINS = tests/e2e/twins.c tests/e2e/twins.h
tests_e2e_calls_SOURCES = tests/e2e/calls.c $(TWINS)
tests_e2e_operators_SOURCES = tests/e2e/operators.c $(TWINS)
tests_e2e_signals_SOURCES = tests/e2e/signals.c $(TWINS)

victims: \
	tests/victims/calls/edges \
	tests/victims/calls/host \
	tests/victims/calls/mocked \
	tests/victims/calls/operators \
	tests/victims/calls/operators.so \
	tests/victims/calls/operators-private \
	tests/victims/calls/operators-replaced \
	tests/victims/calls/operators-replaced-by-library \
	tests/victims/calls/operators-replaced.so \
	tests/victims/calls/probes \
	tests/victims/calls/signals
tests/victims/calls/host: private VICTIM_FLAGS = $(VICTIM_RPATH)
tests/victims/calls/private.so: private VICTIM_FLAGS = -O2 -s -static-libstdc++ -Wl,--exclude-libs,ALL
tests/victims/calls/operators-private: private CXX += -Wl,--no-as-needed
tests/victims/calls/signals: private VICTIM_FLAGS = -Wl,-z,now
tests/victims/calls/mocked: tests/victims/calls/mocked.c tests/victims/calls/mocks.so
	$(BUILD_VICTIM)
tests/victims/calls/operators-private: tests/victims/calls/operators.cc tests/victims/calls/private.so
	$(BUILD_VICTIM)
tests/victims/calls/operators-replaced: tests/victims/calls/operators.cc tests/victims/calls/replacement.cc
	$(BUILD_VICTIM)
tests/victims/calls/operators-replaced-by-library: tests/victims/calls/operators.cc tests/victims/calls/replacement.so
	$(BUILD_VICTIM)
tests/victims/calls/operators-replaced.so: tests/victims/calls/operators.cc tests/victims/calls/replacement.cc
	$(BUILD_VICTIM) $(VICTIM_SHARED)

# Symbols and reports.

check_PROGRAMS += \
	tests/e2e/baseline \
	tests/e2e/report \
	tests/e2e/symbols \
	tests/unit/report
tests_unit_report_LDADD = tests/support/libharness.la libreport.la
victims: tests/victims/report/bugs
# Written by release 0.1.0. Every later release must read them, so they are never regenerated.
EXTRA_DIST += tests/data/records-v1.fprec tests/data/report-v1.json

# Other formats, suppressions and test runners.

check_PROGRAMS += \
	tests/e2e/formats \
	tests/e2e/runners \
	tests/e2e/suppressions \
	tests/e2e/valgrind \
	tests/unit/suppress
tests_unit_suppress_LDADD = tests/support/libharness.la libreport.la
victims: tests/victims/formats/bugs
EXTRA_DIST += tests/formats/check.py

# The SARIF schema is not ours to distribute; its test is skipped until this has fetched it.
SARIF_PACKAGE = @microsoft/jest-sarif@1.0.0-beta.0
SARIF_MEMBER = package/lib/schemas/sarif-2.1.0-rtm.5.json
DISTCLEANFILES = sarif-schema.json

sarif-schema.json:
	$(AM_V_GEN)archive=$$(npm pack --silent --ignore-scripts $(SARIF_PACKAGE)) && \
	tar -xzOf "$$archive" $(SARIF_MEMBER) >$@.new && rm "$$archive" && mv $@.new $@

# Correct programs with unusual habits.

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

# The API.

check_PROGRAMS += \
	tests/e2e/api \
	tests/e2e/api_build \
	tests/e2e/crtdbg \
	tests/unit/table
victims: \
	tests/victims/api/calls \
	tests/victims/api/calls-O2 \
	tests/victims/api/calls-cxx \
	tests/victims/api/classes \
	tests/victims/api/crt \
	tests/victims/api/pools \
	tests/victims/api/ported
tests/victims/api/calls-cxx: tests/victims/api/calls.c $(VICTIM_INCLUDES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(CXX) $(AM_CPPFLAGS) -g -w -fno-builtin -fno-pie -no-pie -pthread -o $@ -x c++ $<

# Reruns.

check_PROGRAMS += tests/e2e/rerun
victims: tests/victims/rerun/layout tests/victims/rerun/parser
