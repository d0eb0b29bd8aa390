# The detection suite, and the correct programs that resemble its bugs; see docs/detection.md.

check_PROGRAMS += \
	tests/e2e/correct \
	tests/e2e/crosscheck \
	tests/e2e/detection

DETECTION = tests/victims/detection
DETECTION_C = $(addprefix $(DETECTION)/,main.c case.h \
	bounds.c calls.c decisions.c leaks.c lifetime.c reach.c unset.c)
DETECTION_CXX = $(addprefix $(DETECTION)/,main.c case.h cxx.cc members.cc)
# A tail call would leave no frame at the marked line.
DETECTION_O2 = $(VICTIM_O2) -fno-optimize-sibling-calls

victims: $(addprefix $(DETECTION)/,c c-O2 cxx cxx-O2)
$(DETECTION)/c: $(DETECTION_C)
	$(BUILD_VICTIM)
$(DETECTION)/cxx: $(DETECTION_CXX)
	$(BUILD_VICTIM)
$(DETECTION)/c-O2: $(DETECTION_C)
	$(BUILD_VICTIM) $(DETECTION_O2)
$(DETECTION)/cxx-O2: $(DETECTION_CXX)
	$(BUILD_VICTIM) $(DETECTION_O2)
$(DETECTION)/c-asan: $(DETECTION_C)
	$(BUILD_VICTIM) -fsanitize=address
$(DETECTION)/cxx-asan: $(DETECTION_CXX)
	$(BUILD_VICTIM) -fsanitize=address

.PHONY: crosscheck
crosscheck: all
	$(MAKE) $(AM_MAKEFLAGS) tests/e2e/crosscheck $(DETECTION)/c $(DETECTION)/cxx
	tests/e2e/crosscheck --all

# NAME-COMPILER-LEVEL, for each compiler that is installed, with built-in functions as users have.
CORRECT = tests/victims/correct
CORRECT_COMPILERS := $(foreach name,gcc clang,$(if $(shell command -v $(name)),$(name)))
correct_builds = $(foreach level,O0 O1 O2 O3,$(CORRECT_COMPILERS:%=$(CORRECT)/$(1)-%-$(level)))
BUILD_CORRECT = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(subst -, -,$*) $(AM_CPPFLAGS) -g -w -pthread -o $@ $<

victims: $(foreach name,fill-as-data library-types partly-set,$(call correct_builds,$(name)))
$(CORRECT)/fill-as-data-%: $(CORRECT)/fill-as-data.c $(CORRECT)/hidden.h
	$(BUILD_CORRECT) -std=gnu11
$(CORRECT)/partly-set-%: $(CORRECT)/partly-set.c $(CORRECT)/hidden.h
	$(BUILD_CORRECT) -std=gnu11
$(CORRECT)/library-types-%: $(CORRECT)/library-types.cc $(CORRECT)/hidden.h
	$(BUILD_CORRECT) -std=gnu++17 -lstdc++ -lm
