# Measurements; docs/benchmarks.md has the method.

PYTHON_RUN = python3 -B
EXTRA_DIST += $(wildcard $(addprefix $(srcdir)/tests/bench/,*.* inputs/* programs/*))

# bench/NAME is built at -O2, and bench/NAME-O0 is not; either may end in -asan.
BENCH_OPTIMIZE = $(if $(findstring -O0,$@),-O0,-O2)
BENCH_DEBUG = -g1
bench/templates: private BENCH_DEBUG = -g
BUILD_BENCH = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(if $(filter %.cc,$<),$(CXX) -std=gnu++17,$(CC) -std=gnu11) $(AM_CPPFLAGS) $(BENCH_DEBUG) -pthread \
	$(BENCH_OPTIMIZE) $(if $(findstring -asan,$@),-fsanitize=address) -o $@ $< \
	$(BENCH_WITH_$*) -lm

BENCH_INCLUDES = $(wildcard $(srcdir)/tests/bench/programs/*.h)
bench/%: tests/bench/%.c
	$(BUILD_BENCH)
bench/%: tests/bench/%.cc
	$(BUILD_BENCH)
bench/%: tests/bench/programs/%.c $(BENCH_INCLUDES)
	$(BUILD_BENCH)
bench/%: tests/bench/programs/%.cc $(BENCH_INCLUDES)
	$(BUILD_BENCH)
bench/%-O0: tests/bench/programs/%.c $(BENCH_INCLUDES)
	$(BUILD_BENCH)
bench/%-O0: tests/bench/programs/%.cc $(BENCH_INCLUDES)
	$(BUILD_BENCH)
bench/%-asan: tests/bench/programs/%.c $(BENCH_INCLUDES)
	$(BUILD_BENCH)
bench/%-asan: tests/bench/programs/%.cc $(BENCH_INCLUDES)
	$(BUILD_BENCH)
bench/%-O0-asan: tests/bench/programs/%.c $(BENCH_INCLUDES)
	$(BUILD_BENCH)
bench/%-O0-asan: tests/bench/programs/%.cc $(BENCH_INCLUDES)
	$(BUILD_BENCH)

# Libraries are compiled from their sources, so that ASan checks the same code as the others.
GOOGLETEST = /usr/src/googletest/googletest
BENCH_WITH_duktape = /usr/share/duktape/duktape.c
BENCH_WITH_gtest = -I$(GOOGLETEST) $(GOOGLETEST)/src/gtest-all.cc

bench/paths-asan: tests/bench/paths.c
	$(BUILD_BENCH)
bench/llvm bench/llvm-asan: tests/bench/paths.c
	$(BUILD_BENCH) -Wl,--no-as-needed $(firstword $(wildcard /usr/lib/*/libLLVM-*.so.1))

.PHONY: bench bench-paths score
BENCH = $(PYTHON_RUN) $(srcdir)/tests/bench/programs.py . --only $(ONLY) --tools $(TOOLS) \
	$(if $(RUNS),--runs $(RUNS)) $(if $(CLOCK),--clock $(CLOCK)) $(if $(OTHER),--other $(OTHER))
bench: all
	@targets=$$($(BENCH) --list-targets) && $(MAKE) $(AM_MAKEFLAGS) all $$targets >&2
	@$(BENCH)
bench-paths: all bench/paths bench/templates
	@$(PYTHON_RUN) $(srcdir)/tests/bench/paths.py . --tables $(ONLY) $(if $(RUNS),--runs $(RUNS))
score: all $(addprefix $(DETECTION)/,c c-O2 c-asan cxx cxx-O2 cxx-asan)
	@$(PYTHON_RUN) $(srcdir)/tests/bench/score.py . --tools $(TOOLS) --only $(ONLY)
