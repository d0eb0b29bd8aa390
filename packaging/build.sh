#!/bin/bash
# Usage: build.sh SOURCE VERSION
# Builds the Debian package in SOURCE, a copy that `make distdir` made, and then the tarball from
# the package's files. Both go in the working directory.
set -eu -o pipefail

readonly source=$1 version=$2
readonly package=fencepost_${version}_amd64.deb tree=fencepost-$version-linux-x86_64
output=$PWD

write_changelog() {
	cat <<END
fencepost ($version) unstable; urgency=medium

  * Release $version. The file NEWS lists the changes.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -R -d "@$SOURCE_DATE_EPOCH")
END
}

write_copyright() {
	cat LICENSE
	cat <<END

The library contains libunwind and Zydis, and the commands contain libiberty's
demangler. Their notices are in the directory "licences" beside this file.
END
}

build_package() {
	cp -r packaging/debian .
	write_changelog >debian/changelog
	write_copyright >debian/copyright
	# configure finds what is missing, and accepts a libunwind-dev that is only unpacked.
	DEB_BUILD_OPTIONS='nocheck noautodbgsym' dpkg-buildpackage --build=binary --no-sign \
		--no-check-builddeps
}

# Lists the libraries that a program needs, but for glibc's.
libraries_of() {
	ldd "$1" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|pthread|rt)\.so/ { print $3 }'
}

# Copies a library with its licence, and says where its source is, as the LGPL asks.
carry_library() {
	local owner
	owner=$(dpkg-query -S "*/$(basename "$(realpath "$1")")" | sed -n '1s/:.*//p')
	install -D -m 644 "$1" "$tree/lib/fencepost/${1##*/}"
	cp "/usr/share/doc/$owner/copyright" "$licences/$owner"
	dpkg-query -W -f "${1##*/}: \${source:Package} \${source:Version}\n" "$owner:amd64" \
		>>"$licences/SOURCES"
}

build_tarball() {
	local library licences=$tree/share/doc/fencepost/licences

	dpkg-deb -x "$package" unpacked
	mv unpacked/usr "$tree"
	rm -rf "$tree/share/lintian"
	sed -n 's/^PRETTY_NAME="\(.*\)"/These libraries are unchanged builds of source packages of \1./p' \
		/etc/os-release >"$licences/SOURCES"
	for library in $(libraries_of "$tree/bin/fencepost"); do
		carry_library "$library"
	done
	cp -rL /usr/share/common-licenses "$licences/"
	# Unlike RUNPATH, RPATH also serves the libraries, and comes before a job's LD_LIBRARY_PATH.
	# shellcheck disable=SC2016 # for ld.so
	patchelf --force-rpath --set-rpath '$ORIGIN/../lib/fencepost' "$tree"/bin/*
	tar -cJf "$tree.tar.xz" --sort=name --owner=0 --group=0 --mtime="@$SOURCE_DATE_EPOCH" "$tree"
}

# The outer make's variables would reach the package's own build.
unset MAKEFLAGS MAKELEVEL MFLAGS
umask 022
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(date +%s)}
cd "$source"
build_package
cd ..
build_tarball
mv "$package" "$tree.tar.xz" "$output"
