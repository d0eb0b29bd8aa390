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

.PHONY: bench bench-paths score
bench: all bench/concordance bench/concordance-asan bench/pipeline
	@$(PYTHON_RUN) $(srcdir)/tests/bench/programs.py . --tools $(TOOLS) --programs $(ONLY) \
		$(if $(RUNS),--runs $(RUNS))
bench-paths: all bench/paths bench/templates
	@$(PYTHON_RUN) $(srcdir)/tests/bench/paths.py . --tables $(ONLY) $(if $(RUNS),--runs $(RUNS))
score: all $(addprefix $(DETECTION)/,c c-asan cxx cxx-asan)
	@$(PYTHON_RUN) $(srcdir)/tests/bench/score.py . --tools $(TOOLS)
