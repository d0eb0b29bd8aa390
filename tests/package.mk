# Embedded libraries, the GitHub action and the supported platforms.

check_PROGRAMS += \
	tests/e2e/action \
	tests/e2e/private \
	tests/unit/embed

OWN_COPIES = $(addprefix tests/victims/private/,libZydis.so.4.0 libgcc_s.so.1 liblzma.so.5 \
	libunwind-x86_64.so.8 libunwind.so.8)
CLEANFILES += $(addprefix tests/victims/private/,lib*.so.*)
victims: \
	tests/victims/private/cancel \
	tests/victims/private/host \
	tests/victims/private/host-linked
tests/victims/private/cancel: private VICTIM_FLAGS = -fexceptions
tests/victims/private/host: private VICTIM_FLAGS = $(VICTIM_RPATH)
tests/victims/private/host: | $(OWN_COPIES)
tests/victims/private/host-linked: tests/victims/private/host.c $(OWN_COPIES)
	$(BUILD_VICTIM) $(VICTIM_RPATH) -Wl,--no-as-needed $(filter %Zydis.so.4.0,$^)
$(OWN_COPIES): tests/victims/private/own.c
	$(BUILD_VICTIM) $(VICTIM_SHARED)

EXTRA_DIST += tests/platforms tests/workflows.sh

# ONLY names platforms, E2E names tests, and TEST_FILTER selects their cases.
E2E = $(notdir $(filter tests/e2e/%,$(check_PROGRAMS)))
.PHONY: platforms
platforms: all package
	$(MAKE) $(AM_MAKEFLAGS) victims $(addprefix tests/e2e/,$(E2E))
	E2E='$(E2E)' $(srcdir)/tests/platforms/run.sh $(PACKAGES) $(ONLY)
