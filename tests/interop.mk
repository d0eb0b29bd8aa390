# Other allocators, runtimes' pools, and what programs tell other checkers.

check_PROGRAMS += \
	tests/e2e/allocators \
	tests/e2e/pools \
	tests/e2e/requests \
	tests/e2e/runtimes \
	tests/e2e/sanitizer
victims: \
	tests/victims/interop/objects \
	tests/victims/interop/pools \
	tests/victims/interop/pools-O2 \
	tests/victims/interop/requests \
	tests/victims/interop/requests-O2 \
	tests/victims/interop/sanitizer
tests/victims/interop/objects: private VICTIM_FLAGS = $(GLIB_CFLAGS) -lgobject-2.0 $(GLIB_LIBS)
