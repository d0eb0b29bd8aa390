# How tests and victims are built; tests/support/harness.h says how to add one.

TESTS += $(check_PROGRAMS)
check_DATA = victims

check_LTLIBRARIES += tests/support/libharness.la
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

EXTRA_DIST += bootstrap .ci/run .ci/valgrind.supp .clang-format .clang-tidy \
	 tests/victims/.clang-tidy

# Victims ignore the user's CFLAGS: what a test expects depends on how they were compiled.
VICTIM_FILES := $(wildcard $(addprefix $(srcdir)/tests/victims/*/*.,c cc h))
VICTIM_INCLUDES := $(filter %.h,$(VICTIM_FILES)) \
	$(wildcard $(srcdir)/include/*.h $(srcdir)/include/*/*.h)
EXTRA_DIST += $(VICTIM_FILES)

VICTIM_O2 = -O2 -fomit-frame-pointer
VICTIM_SHARED = -shared -fPIC -Wl,-soname,$(@F)
VICTIM_RPATH = -Wl,-rpath,'$$ORIGIN'
BUILD_VICTIM = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(if $(filter %.cc,$^),$(CXX) -std=gnu++17 -fsized-deallocation,$(CC) -std=gnu11) \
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

check_PROGRAMS += \
	tests/e2e/allocator \
	tests/e2e/crosscheck \
	tests/e2e/detection \
	tests/e2e/harness \
	tests/e2e/pinpoint
victims: tests/victims/allocator/rules

# The detection suite.

DETECTION = tests/victims/detection
DETECTION_C = $(addprefix $(DETECTION)/,main.c bounds.c calls.c leaks.c lifetime.c unset.c case.h)
victims: $(DETECTION)/c $(DETECTION)/c-O2 $(DETECTION)/cxx
$(DETECTION)/c: $(DETECTION_C)
	$(BUILD_VICTIM)
# A tail call would leave no frame at the marked line.
$(DETECTION)/c-O2: $(DETECTION_C)
	$(BUILD_VICTIM) $(VICTIM_O2) -fno-optimize-sibling-calls
$(DETECTION)/cxx: $(DETECTION)/main.c
$(DETECTION)/c-asan: $(DETECTION_C)
	$(BUILD_VICTIM) -fsanitize=address
$(DETECTION)/cxx-asan: $(DETECTION)/cxx.cc $(DETECTION)/main.c $(DETECTION)/case.h
	$(BUILD_VICTIM) -fsanitize=address

.PHONY: crosscheck score
crosscheck: all
	$(MAKE) $(AM_MAKEFLAGS) tests/e2e/crosscheck $(DETECTION)/c $(DETECTION)/cxx
	tests/e2e/crosscheck --all
score: all $(addprefix $(DETECTION)/,c c-asan cxx cxx-asan)
	@$(PYTHON_RUN) $(srcdir)/tests/bench/score.py . --tools $(TOOLS)

# Measurements; docs/benchmarks.md has the method.

PYTHON_RUN = python3 -B
BENCH_FLAGS = $(AM_CPPFLAGS) -O2 -g -pthread
EXTRA_DIST += $(wildcard $(srcdir)/tests/bench/*.* $(srcdir)/tests/bench/inputs/*)

bench/%: tests/bench/%.c
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) $(BENCH_FLAGS) -o $@ $<
bench/%: tests/bench/%.cc
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CXX) $(BENCH_FLAGS) -std=c++17 -o $@ $<
bench/%-asan: tests/bench/%.cc
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CXX) $(BENCH_FLAGS) -std=c++17 -fsanitize=address -o $@ $<

.PHONY: bench bench-paths
bench: all bench/concordance bench/concordance-asan bench/pipeline
	@$(PYTHON_RUN) $(srcdir)/tests/bench/programs.py . --tools $(TOOLS) --programs $(ONLY) \
		$(if $(RUNS),--runs $(RUNS))
bench-paths: all bench/paths bench/templates
	@$(PYTHON_RUN) $(srcdir)/tests/bench/paths.py . --tables $(ONLY) $(if $(RUNS),--runs $(RUNS))
