# shellcheck shell=bash disable=SC2154 # run.sh sets the paths
# What the platforms are made of. Each make_NAME fills a directory, which `cached NAME` keeps.

# Prints the directory's path.
cached() {
	local directory=$cache/$1
	if [ ! -e "$directory.done" ]; then
		echo "preparing $directory" >&2
		rm -rf --one-file-system "$directory"
		mkdir -p "$directory"
		"make_${1//[-.]/_}" "$directory" >&2
		touch "$directory.done"
	fi
	echo "$directory"
}

# Takes a release and a directory, and uses this machine's own mirror and proxy.
bootstrap_debian() {
	local mirror
	# shellcheck disable=SC2016 # a field of apt's
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	unshare --mount debootstrap --variant=minbase "$1" "$2" "$mirror"
	apt-config dump Acquire::http Acquire::https >"$2/etc/apt/apt.conf.d/proxy"
	cp /etc/hosts "$2/etc/"
	chroot "$2" apt-get update -qq
}

# No compiler, and none of the libraries that fencepost needs.
make_debian_12() {
	bootstrap_debian bookworm "$1"
}

make_debian_13() {
	bootstrap_debian trixie "$1"
	# shellcheck disable=SC2046 # one word for each package
	chroot "$1" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y \
		--no-install-recommends -o Dpkg::Options::=--force-unsafe-io \
		$("$source/bootstrap" list)
	chroot "$1" apt-get clean
}

# The glibc of RHEL 9's kin, with builds of what Debian has only for a later one.
make_glibc_2_34() {
	micromamba create -q -y -p "$1" --override-channels -c conda-forge \
		sysroot_linux-64=2.34 libgcc libstdcxx libgomp bash
}

# Ubuntu and Fedora build glibc like this. Only the libraries that others are tied to are made.
make_glibc_frame_pointers() {
	env -C "$1" apt-get download -qq glibc-source
	dpkg-deb --fsys-tarfile "$1"/*.deb | tar -xO --wildcards '*/glibc-*.tar.xz' |
		tar -xJ -C "$1" --one-top-level=source --strip-components=1
	mkdir "$1/build"
	env -C "$1/build" ../source/configure -q --prefix=/usr --disable-werror --disable-crypt \
		libc_cv_slibdir=/lib/x86_64-linux-gnu --libdir=/usr/lib/x86_64-linux-gnu \
		CFLAGS='-O2 -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer'
	make -s -C "$1/build" -j "$(nproc)" lib
	cp "$1/build/libc.so" "$1/libc.so.6"
	cp "$1/build/elf/ld.so" "$1/ld-linux-x86-64.so.2"
	rm -r "$1"/{source,build,*.deb}
}

# Debian 12's kernel, and an initial file system that mounts the host's directory as its root.
make_linux_6_1() {
	local kernel modules module
	kernel=$(apt-cache depends linux-image-amd64 | sed -n 's/^ *Depends: //p')
	env -C "$1" apt-get download -qq "$kernel"
	dpkg-deb -x "$1"/*.deb "$1/package"
	mv "$1"/package/boot/vmlinuz-* "$1/vmlinuz"

	mkdir -p "$1"/initial/{bin,modules,root}
	depmod -b "$1/package" "$(ls "$1/package/lib/modules")"
	modules=$(modprobe -d "$1/package" -S "$(ls "$1/package/lib/modules")" --show-depends \
		-a virtio_pci 9pnet_virtio 9p | awk '$1 == "insmod" && !seen[$2]++ { print $2 }')
	for module in $modules; do
		cp "$module" "$1/initial/modules/"
		basename "$module"
	done >"$1/initial/modules/order"
	cp /bin/busybox "$1/initial/bin/"
	cp "$here/init.sh" "$1/initial/init"
	(cd "$1/initial" && find . | busybox cpio -o -H newc) >"$1/initrd"
	rm -r "$1"/{package,initial,*.deb}
}
