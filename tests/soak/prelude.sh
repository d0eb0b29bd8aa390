# shellcheck shell=sh
# What the cases in programs/ may use. Each starts in an empty directory, with `set -e`.

need() {
	for program in "$@"; do
		command -v "$program" >/dev/null || exit 77
	done
}

# Retries a command for up to 20 seconds.
await() {
	for _ in $(seq 200); do
		"$@" >/dev/null 2>&1 && return
		sleep 0.1
	done
	return 1
}
