# Heap profiles.

check_PROGRAMS += tests/e2e/profile
victims: tests/victims/profile/phases
