# The translator's stages, and the checks that it shares or hoists.

check_PROGRAMS += tests/e2e/shared_checks
tests_e2e_shared_checks_SOURCES = tests/e2e/shared_checks.c $(TWINS)
victims: tests/victims/access/shared tests/victims/access/shared-O2

check_PROGRAMS += tests/unit/stages
