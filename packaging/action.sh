#!/bin/bash
# The steps of action.yml. Inputs arrive as variables, so that none is ever read as shell text.
#
#   action.sh locate    gives the outputs `prefix` and `key`, for the cache
#   action.sh install   builds fencepost into that prefix unless it is there, and puts it on PATH
#   action.sh run       runs $INPUT_RUN under fencepost, and gives the outputs `sarif` and `status`
set -eu -o pipefail

source=$(realpath "$(dirname "$0")/..")
readonly source prefix=$RUNNER_TEMP/fencepost
readonly sources=(bootstrap configure.ac Makefile.am include lib man packaging report shim)

set_output() {
	printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

# The tarball carries its libraries, so it depends on the sources and the system's release alone.
step_locate() {
	local hash
	hash=$(cd "$source" && find "${sources[@]}" /etc/os-release -xtype f -print0 |
		LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
	set_output prefix "$prefix"
	set_output key "fencepost-$(uname -m)-${hash%% *}"
}

# In a copy, because the action's directory may be the checkout that is about to be tested.
build() {
	local copy
	copy=$(mktemp -d -p "$RUNNER_TEMP")
	tar -cC "$source" --exclude=./.git --exclude=./build . | tar -xC "$copy"
	# The job's compiler and flags are meant for its own project.
	env -u CC -u CXX -u CFLAGS -u CXXFLAGS -u CPPFLAGS -u LDFLAGS "$copy/bootstrap" package
	mkdir -p "$prefix"
	tar -xf "$copy"/build/fencepost-*-linux-*.tar.xz -C "$prefix" --strip-components=1
	rm -rf "$copy"
}

step_install() {
	[ -x "$prefix/bin/fencepost" ] || build
	"$prefix/bin/fencepost" --version
	echo "$prefix/bin" >>"$GITHUB_PATH"
}

step_run() {
	local sarif status=0
	sarif=$(realpath -m -- "$INPUT_SARIF_FILE")
	mkdir -p "$(dirname "$sarif")"
	# An earlier step's file must not be uploaded as this one's.
	rm -f "$sarif"
	FENCEPOST_OPTIONS="${FENCEPOST_OPTIONS-} ${INPUT_OPTIONS-}" \
		"$prefix/bin/fencepost" --github --sarif="${sarif//%/%%}" -- \
		bash --noprofile --norc -e -o pipefail -c "$INPUT_RUN" || status=$?
	set_output status $status
	[ ! -s "$sarif" ] || set_output sarif "$sarif"
	return $status
}

"step_$1"
