AC_PREREQ([2.69])
AC_INIT([fencepost], [0.2.0])
AC_CONFIG_SRCDIR([lib/heap/heap.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AS_CASE([$host], [x86_64-*-linux-gnu], [],
	[AC_MSG_ERROR([fencepost needs Linux on x86-64 with glibc, not $host])])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AS
AM_PROG_AR
AC_CHECK_TOOL([READELF], [readelf], [readelf])
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"],
	[AC_MSG_ERROR([pkg-config is missing: install the Debian package pkg-config])])
PKG_INSTALLDIR

AC_CHECK_FUNC([_Fork], [], [AC_MSG_ERROR([fencepost needs glibc 2.34 or later])])

dnl FP_REQUIRE(VARIABLE, PKG-CONFIG-MODULE, DEBIAN-PACKAGE)
AC_DEFUN([FP_REQUIRE], [PKG_CHECK_MODULES([$1], [$2], [],
	[AC_MSG_ERROR([$2 is missing: install the Debian package $3])])])
FP_REQUIRE([DW], [libdw libelf], [libdw-dev])
FP_REQUIRE([GLIB], [glib-2.0 >= 2.68], [libglib2.0-dev])
FP_REQUIRE([JANSSON], [jansson], [libjansson-dev])
AC_CHECK_LIB([iberty], [cplus_demangle], [AC_SUBST([IBERTY_LIBS], [-liberty])],
	[AC_MSG_ERROR([libiberty is missing: install the Debian package libiberty-dev])])

dnl FP_EMBED(VARIABLE, FILE-NAME, DEBIAN-PACKAGE) finds a library for lib/embed/.
AC_DEFUN([FP_EMBED], [AC_ARG_VAR([$1], [the path of $2])
AC_MSG_CHECKING([for $2])
: "${$1:=$($CC $LDFLAGS -print-file-name=$2)}"
AS_IF([test -f "$$1"], [$1=$(realpath -s "$$1")],
	[AC_MSG_ERROR([$2 is missing: install the Debian package $3])])
AC_MSG_RESULT([$$1])])

FP_EMBED([ZYDIS_FILE], [libZydis.so], [libzydis-dev])
AC_CHECK_DECL([ZydisDecoderDecodeFull], [AC_SUBST([ZYDIS_LIBS], [-lZydis])],
	[AC_MSG_ERROR([Zydis 4 is missing: install the Debian package libzydis-dev])],
	[#include <Zydis/Zydis.h>])

# Where libunwind-dev cannot be installed, bootstrap unpacks it in the build directory.
FP_EMBED([UNWIND_FILE], [libunwind-x86_64.so.8], [libunwind8])
AC_ARG_VAR([UNWIND_CFLAGS], [flags that find libunwind.h])
AS_IF([test -z "$UNWIND_CFLAGS" && test -d libunwind-dev],
	[UNWIND_CFLAGS="-isystem $PWD/libunwind-dev/usr/include/x86_64-linux-gnu"])
CPPFLAGS="$CPPFLAGS $UNWIND_CFLAGS"
AC_CHECK_DECL([unw_create_addr_space], [AC_SUBST([UNWIND_LIBS], [-l:libunwind.so.8])],
	[AC_MSG_ERROR([libunwind.h is missing: install the Debian package libunwind-dev])],
	[#include <libunwind.h>])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
	[AC_MSG_WARN([cmocka is missing: for make check, install the Debian package libcmocka-dev])])

AC_ARG_ENABLE([werror],
	[AS_HELP_STRING([--enable-werror], [treat warnings in the product's source as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
