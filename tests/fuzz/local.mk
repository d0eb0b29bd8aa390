# `make fuzz` runs each of our parsers under libFuzzer, in fuzz/; `make fuzz-records` runs one.
# It needs the Debian packages clang and libclang-rt-dev.

FUZZ_SECONDS = 20
FUZZ_CC = clang
FUZZ_FLAGS = -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_TARGETS = baselines frames options records suppressions
FUZZ_CODE = $(filter-out report/launch/% report/run/%,$(libreport_la_SOURCES) $(libcommon_la_SOURCES))
FUZZ_OBJECTS = $(patsubst %.c,fuzz/%.o,$(filter %.c,$(FUZZ_CODE)))
FUZZ_VICTIM = tests/victims/formats/bugs zoo list misuse overflow hostile

EXTRA_DIST += tests/fuzz/fuzz.h $(FUZZ_TARGETS:%=tests/fuzz/%.c)
-include $(wildcard $(FUZZ_OBJECTS:.o=.d))

fuzz/%.o: %.c $(BUILT_SOURCES)
	$(AM_V_CC)$(MKDIR_P) $(@D) && \
	$(FUZZ_CC) $(DEFS) -I. $(AM_CPPFLAGS) $(REPORT_CFLAGS) $(FUZZ_FLAGS) -MMD -c -o $@ $<

fuzz/frames: fuzz/lib/elf/frames.o
fuzz/libreport.a: $(FUZZ_OBJECTS)
	$(AM_V_AR)rm -f $@ && $(AR) cr $@ $^

$(FUZZ_TARGETS:%=fuzz/%): fuzz/%: fuzz/tests/fuzz/%.o fuzz/libreport.a
	$(AM_V_CCLD)$(FUZZ_CC) $(FUZZ_FLAGS) -o $@ $^ $(REPORT_LIBS)

# The first inputs are what fencepost itself writes.
fuzz/corpus: | $(bin_PROGRAMS) libfencepost.la $(firstword $(FUZZ_VICTIM))
	$(AM_V_GEN)$(MKDIR_P) $(FUZZ_TARGETS:%=$@/%) && \
	./fencepost --error-exitcode=0 --log-file=$@/log --records=$@/records --show-data \
		--write-baseline=$@/baselines/written \
		--gen-suppressions=$@/suppressions/valgrind $(FUZZ_VICTIM) >/dev/null && \
	cp $(srcdir)/tests/data/legacy/late.json $@/baselines && \
	objcopy -O binary -j .eh_frame_hdr -j .eh_frame -j .gcc_except_table \
		$(firstword $(FUZZ_VICTIM)) $@/frames/tables && \
	echo 'leak:^a*b$$' >$@/suppressions/sanitizer && \
	{ ./fencepost --help; ./fencepost-valgrind --help; } | grep -o -e '--[a-z-]*=*' | \
		split -l 1 - $@/options/

.PHONY: fuzz clean-fuzz $(FUZZ_TARGETS:%=fuzz-%)
fuzz: $(FUZZ_TARGETS:%=fuzz-%)
$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzz/% | fuzz/corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
		-artifact_prefix=fuzz/ fuzz/corpus/$*

clean-local: clean-fuzz
clean-fuzz:
	rm -rf fuzz
