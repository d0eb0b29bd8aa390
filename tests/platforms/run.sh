#!/bin/bash
# Usage: run.sh PACKAGE TARBALL [PLATFORM...], as root on Debian 12, from `make platforms`.
#
# Installs fencepost on each platform, and runs the end-to-end tests that $E2E names on it. A
# platform is a throw-away overlay on a root file system, in namespaces of its own, so nothing is
# left installed, mounted or running. The logs go to platforms/ in the build directory.
# shellcheck disable=SC2317 # the platforms are called by name
set -eu -o pipefail
shopt -s inherit_errexit

here=$(realpath "$(dirname "$0")")
source=$(realpath "$here/../..")
build=$(pwd -P)
readonly here source build package=$1 tarball=$2
readonly cache=${PLATFORMS_CACHE:-/var/cache/fencepost-platforms}
readonly root=$build/platforms/mounts/root libraries=usr/lib/x86_64-linux-gnu
readonly all=(bare-package bare-tarball action debian-13 glibc-2.34 frame-pointers seccomp gvisor
	linux-6.1)
# qemu and gVisor are too slow for all the tests, so they get some that lean on the kernel. gVisor
# fails cases of the other three: docs/limits.md says which.
readonly gvisor_tests=(allocator private follow_on)
readonly qemu_tests=("${gvisor_tests[@]}" leaks limits signals)

# shellcheck source-path=SCRIPTDIR
. "$here/roots.sh"

# Mounts a copy of a root file system at $root, with the source and build trees in their places.
mount_root() {
	local mounts=${root%/*} directory
	mount -t tmpfs tmpfs "$mounts"
	mkdir "$mounts"/{root,upper,work}
	mount -t overlay -o "lowerdir=$1,upperdir=$mounts/upper,workdir=$mounts/work" overlay "$root"
	mount -t proc proc "$root/proc"
	mount --rbind /dev "$root/dev"
	mount --rbind /sys "$root/sys"
	for directory in "$source" "$build"; do
		mkdir -p "$root$directory"
		mount --bind "$directory" "$root$directory"
	done
	# An ordinary user has to get there.
	for directory in "$source" "$build"; do
		while directory=${directory%/*} && [ -n "$directory" ]; do
			[[ $directory/ == "$source"/* ]] || chmod o+x "$root$directory"
		done
	done
}

inside() {
	env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive chroot "$root" "$@"
}

install_package() {
	prefix=/usr
	inside apt-get install -qq -y --no-install-recommends "$build/$package"
}

install_tarball() {
	prefix=/opt/fencepost
	mkdir -p "$root$prefix"
	tar -xf "$tarball" -C "$root$prefix" --strip-components=1
}

# Writes the script /command, which runs the tests.
write_command() {
	cat >"$root/command" <<END
export PATH=/usr/sbin:/usr/bin HOME=/var/tmp TMPDIR=/var/tmp
export INSTALLED_BINDIR=$prefix/bin INSTALLED_LIBFENCEPOST=$prefix/lib/libfencepost.so
export INSTALLED_FENCEPOST_INCLUDE=$prefix/include ${TEST_FILTER:+TEST_FILTER=${TEST_FILTER@Q}}
cd ${build@Q} || exit
echo "Linux \$(uname -r), \$(/$libraries/libc.so.6 | sed 1q), user \$(id -un)"
status=PASS
for test in $E2E; do
	echo "tests/e2e/\$test"
	tests/e2e/\$test 2>&1 || status=FAIL
done
echo "platform: \$status"
END
}

# A new user's first run.
check_example() {
	local status=0
	cc -g -fno-builtin -o "$root/buggy" "$source/docs/examples/guests.c"
	inside "$prefix/bin/fencepost" -- /buggy 2>"$root/report" || status=$?
	cat "$root/report"
	[ "$status" = 23 ]
	grep -q 'in invite at .*guests.c:17' "$root/report"
	grep -qF '17 | strcpy(guest->name, name);' "$root/report"
	echo "platform: PASS"
}

platform_bare_package() {
	lintian --fail-on error,warning "$package"
	mount_root "$(cached debian-12)"
	install_package
	[ ! -e "$root/usr/bin/cc" ]
	check_example
}

platform_bare_tarball() {
	mount_root "$(cached debian-12)"
	install_tarball
	check_example
}

# The action's first job builds fencepost, and must leave LLVM's libunwind installed.
platform_action() {
	mount_root "$(cached debian-12)"
	inside apt-get install -qq -y --no-install-recommends libc++-dev
	inside env RUNNER_TEMP=/opt GITHUB_PATH=/dev/null "$source/packaging/action.sh" install
	inside dpkg --verify libc++-dev
	prefix=/opt/fencepost
	check_example
}

platform_debian_13() {
	mount_root "$(cached debian-13)"
	install_package
	# A victim is linked with this machine's.
	cp -n "/$libraries"/libZydis.so.* "$root/$libraries/"
	write_command
	inside sh /command
}

platform_glibc_2_34() {
	local conda program
	conda=$(cached glibc-2.34)
	mount_root /
	install_tarball
	cp --remove-destination "$conda"/x86_64-conda-linux-gnu/sysroot/lib64/*.so.* \
		"$conda"/lib/{libgcc_s.so.1,libgomp.so.1,libstdc++.so.6} "$root/$libraries/"
	cp --remove-destination "$conda/bin/bash" "$root/usr/bin/"
	# Tests skip a program that is missing, but not one that needs a later glibc.
	rm -f "$root"/usr/bin/{cargo,gfortran,rustc}
	for program in autoreconf chromium clang clang++ cmake ctest g++ gcc gdb jq meson \
		ms_print perl python3; do
		[[ $(inside sh -c "$program --version" 2>&1) != *'not found'* ]] ||
			rm -f "$root/usr/bin/$program"
	done
	write_command
	inside sh /command
}

platform_frame_pointers() {
	local glibc
	glibc=$(cached glibc-frame-pointers)
	mount_root /
	install_tarball
	cp --remove-destination "$glibc"/* "$root/$libraries/"
	write_command
	inside sh /command
}

platform_seccomp() {
	mount_root /
	install_package
	# Its own sandbox needs the namespaces that the filter denies.
	rm -f "$root"/usr/bin/{chromedriver,chromium}
	cc -o "$root/confine" "$here/confine.c" -lseccomp
	write_command
	inside setpriv --reuid=nobody --regid=nogroup --clear-groups /confine sh /command
}

choose_tests() {
	E2E=$(xargs -n 1 <<<"$E2E" | grep -xF "$(printf '%s\n' "$@")" | xargs)
}

platform_gvisor() {
	mount_root /
	install_tarball
	choose_tests "${gvisor_tests[@]}"
	write_command
	runsc --root="${root%/*}/runsc" --network=none --ignore-cgroups 'do' --root="$root" --cwd=/ \
		/bin/sh /command | cat
}

platform_linux_6_1() {
	local kernel
	kernel=$(cached linux-6.1)
	mount_root /
	install_package
	choose_tests "${qemu_tests[@]}"
	write_command
	qemu-system-x86_64 -accel tcg -cpu max -smp 2 -m 6G -nodefaults -display none -serial stdio \
		-no-reboot -kernel "$kernel/vmlinuz" -initrd "$kernel/initrd" \
		-append 'console=ttyS0 quiet panic=-1 mitigations=off' \
		-virtfs "local,path=$root,mount_tag=root,security_model=none,multidevs=remap" |
		stdbuf -oL tr -d '\r'
}

count() {
	grep -a "^\[ *$1 *\] [^0-9]" "$2" | grep -av 'listed below' | sort -u | wc -l
}

if [ -n "${PLATFORM-}" ]; then
	"platform_${PLATFORM//[-.]/_}"
	exit
fi

[ "$(id -u)" = 0 ] || { echo "make platforms needs root" >&2 && exit 1; }
shift 2
[ $# -gt 0 ] || set -- "${all[@]}"
mkdir -p "${root%/*}"
status=0
for platform; do
	log=platforms/$platform.log started=$SECONDS result=ok
	PLATFORM=$platform unshare --mount --pid --mount-proc --fork --kill-child \
		sh -c '"$@"; exit' sh "$0" "$package" "$tarball" >"$log" 2>&1 </dev/null &&
		grep -qax 'platform: PASS' "$log" || result=FAILED status=1
	printf '%-7s %-15s %s cases passed, %s failed, %s skipped (%s s, %s)\n' $result "$platform" \
		"$(grep -ac '^\[ *OK \]' "$log")" "$(count FAILED "$log")" "$(count SKIPPED "$log")" \
		$((SECONDS - started)) "$log"
done
exit $status
