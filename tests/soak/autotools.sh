#!/bin/sh
# A whole Automake and libtool build is clean and quiet; a leak in one test is the only finding.
#
# usage: autotools.sh FENCEPOST
set -eu

fencepost=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

printf '%s\n' 'AC_INIT([sample], [1])' 'AM_INIT_AUTOMAKE([foreign])' 'LT_INIT' \
	'AC_CONFIG_FILES([Makefile])' 'AC_OUTPUT' >configure.ac
printf '%s\n' 'lib_LTLIBRARIES = libname.la' 'libname_la_SOURCES = name.c' 'LDADD = libname.la' \
	'check_PROGRAMS = first second' 'TESTS = first second' >Makefile.am
printf '#include <string.h>\nchar *name(void) { return strdup("name"); }\n' >name.c
printf '#include <stdlib.h>\nchar *name(void);\nint main(void) { free(name()); }\n' |
	tee first.c >second.c
autoreconf -i >/dev/null 2>&1

unset MAKEFLAGS

fail() {
	cat log
	echo "FAILED  autotools: $1"
	exit 1
}

"$fencepost" --quiet -- sh -c './configure && make && make check' >/dev/null 2>log ||
	fail 'the build is not clean'
[ ! -s log ] || fail 'the build is not quiet'

sed -i 's/free(name())/name()/' second.c
"$fencepost" -- make check >/dev/null 2>log && fail 'the leak passes'
grep -q '^fencepost: 1 leak' log || fail 'the leak is not the only finding'
grep -q 'command: .*second' log || fail 'the test is not named'
echo 'ok      autotools'
