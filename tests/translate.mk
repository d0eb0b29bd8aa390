# The translator: it breaks no program, and misses no byte.

check_PROGRAMS += tests/e2e/differential
tests_e2e_differential_SOURCES = \
	tests/e2e/differential.c \
	tests/support/sequences.c tests/support/sequences.h
victims: tests/victims/translate/edges
