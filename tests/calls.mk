# Checked calls and the shadow.
check_PROGRAMS += tests/e2e/call_shadow
tests_e2e_call_shadow_SOURCES = tests/e2e/call_shadow.c $(TWINS)
victims: tests/victims/calls/objects tests/victims/calls/unset
