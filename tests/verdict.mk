# No false pass.
check_PROGRAMS += tests/e2e/verdict
victims: tests/victims/verdict/endings tests/victims/verdict/extension.so
