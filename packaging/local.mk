EXTRA_DIST += action.yml packaging/action.sh packaging/build.sh packaging/debian
PACKAGES = fencepost_$(VERSION)_amd64.deb fencepost-$(VERSION)-linux-x86_64.tar.xz
CLEANFILES += $(PACKAGES)

.PHONY: package
package:
	rm -rf package.tmp fencepost_*.deb fencepost-*-linux-*.tar.xz && mkdir package.tmp
	$(MAKE) $(AM_MAKEFLAGS) distdir distdir=package.tmp/source
	UNWIND_CFLAGS='$(UNWIND_CFLAGS)' $(srcdir)/packaging/build.sh package.tmp/source $(VERSION)
	rm -rf package.tmp
