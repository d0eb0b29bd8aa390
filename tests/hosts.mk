# Correct programs that a checker could disturb.

check_PROGRAMS += tests/e2e/seccomp tests/e2e/undisturbed
tests_e2e_undisturbed_SOURCES = tests/e2e/undisturbed.c $(TWINS)
victims: \
	tests/victims/hosts/corners \
	tests/victims/hosts/filtered \
	tests/victims/hosts/handlers \
	tests/victims/hosts/waiter
# Lazy binding would take kilobytes of the stack that one case measures.
tests/victims/hosts/corners: private VICTIM_FLAGS = -Wl,-z,now
