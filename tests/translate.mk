# The translator: it breaks no program, and misses no byte.

check_PROGRAMS += tests/e2e/differential
tests_e2e_differential_SOURCES = \
	tests/e2e/differential.c \
	tests/support/sequences.c tests/support/sequences.h
victims: tests/victims/translate/edges

TRANSLATE = tests/victims/translate
check_PROGRAMS += tests/e2e/translate
EXTRA_DIST += $(TRANSLATE)/bug.f90 $(TRANSLATE)/bug.rs
.PHONY: translate-victims
victims: translate-victims
translate-victims: $(addprefix $(TRANSLATE)/,assembly code-O2 plugin.so relocated.so signals-O2 signals-static untabled)
$(TRANSLATE)/code-O2: private VICTIM_FLAGS = -rdynamic $(VICTIM_RPATH) $(ZYDIS_LIBS)
$(TRANSLATE)/plugin.so: private VICTIM_FLAGS = -O2 $(if $(findstring clang,$(CC)),,-mtls-dialect=gnu2)
# With text relocations.
$(TRANSLATE)/relocated.so: $(TRANSLATE)/plugin.c
	$(BUILD_VICTIM) -shared -fno-pic -mcmodel=large -Wl,-z,notext -D__thread= -D'ifunc(x)=alias("doubled")'
$(TRANSLATE)/signals-O2: private VICTIM_FLAGS = -fnon-call-exceptions -Wl,-z,now
$(TRANSLATE)/signals-static: $(TRANSLATE)/signals.cc $(VICTIM_INCLUDES)
	$(BUILD_VICTIM) -fnon-call-exceptions -static-libstdc++ -static-libgcc
$(TRANSLATE)/untabled: $(TRANSLATE)/kernels.c
	$(BUILD_VICTIM) -fno-asynchronous-unwind-tables -fno-unwind-tables

check_PROGRAMS += tests/unit/frames
tests_unit_frames_SOURCES = tests/unit/frames.c tests/fuzz/frames.c

check_PROGRAMS += tests/e2e/debug
translate-victims: $(TRANSLATE)/errors $(TRANSLATE)/errors-O2
