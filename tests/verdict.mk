# No false pass.
check_PROGRAMS += tests/e2e/verdict
victims: tests/victims/verdict/endings tests/victims/verdict/extension.so
victims: tests/victims/verdict/bugs-static
tests/victims/verdict/bugs-static: tests/victims/verdict/bugs.c
	$(BUILD_VICTIM) -static

check_PROGRAMS += tests/e2e/hidden
victims: tests/victims/verdict/bugs tests/victims/verdict/kernel tests/victims/verdict/loads
victims: tests/victims/verdict/hot tests/victims/verdict/stale tests/victims/verdict/crowd
