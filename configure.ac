dnl After a change, run `autoconf` and commit configure with it.
AC_PREREQ([2.69])
AC_INIT([livegrind], [0.1.0])
AC_CONFIG_SRCDIR([core/format.h])

dnl Autoconf cleans up with `rm -f core ...`, which fails in the source tree, where that is a folder.
rm() {
  if test "x$[]1 $[]2" = "x-f core"; then shift 2; set -- -f "$[]@"; fi
  command rm "$[]@"
}
AC_PROG_CC
AC_PROG_SED

dnl LG_MISSING(WHAT, DEBIAN-PACKAGES, FEDORA-PACKAGES, ARCH-PACKAGES): all are reported together.
AC_DEFUN([LG_MISSING], [missing_things="$missing_things${missing_things:+, }$1"
  for_debian="$for_debian $2" for_fedora="$for_fedora $3" for_arch="$for_arch $4"])
stop_if_missing() {
  AS_IF([test -n "$missing_things"], [AC_MSG_ERROR([missing $missing_things.
  On Debian or Ubuntu: apt-get install$for_debian
  On Fedora: dnf install$for_fedora
  On Arch: pacman -S$for_arch])])
}

dnl LG_LIBRARY(PKG-CONFIG-MODULE, VARIABLE-PREFIX, IF-MISSING)
AC_DEFUN([LG_LIBRARY], [AC_MSG_CHECKING([for $1])
  AS_IF([$PKG_CONFIG --exists '$1' 2>&AS_MESSAGE_LOG_FD],
    [AC_MSG_RESULT([yes])
     $2_CFLAGS="$$2_CFLAGS `$PKG_CONFIG --cflags '$1' | $SED 's/\(^\| \)-I/ -isystem /g'`"
     $2_LIBS="$$2_LIBS `$PKG_CONFIG --libs '$1'`"],
    [AC_MSG_RESULT([no])
     $3])])
dnl LG_HOST_LIBRARY(PKG-CONFIG-MODULE, DEBIAN-PACKAGE, FEDORA-PACKAGE, ARCH-PACKAGE)
AC_DEFUN([LG_HOST_LIBRARY], [LG_LIBRARY([$1], [HOST], [LG_MISSING($@)])])

AC_ARG_VAR([PKG_CONFIG], [the pkg-config program])
AC_PATH_PROG([PKG_CONFIG], [pkg-config])
AS_IF([test -z "$PKG_CONFIG"], [LG_MISSING([pkg-config], [pkg-config], [pkgconf-pkg-config], [pkgconf])])
stop_if_missing

AC_ARG_ENABLE([program],
  [AS_HELP_STRING([--disable-program], [build only the Valgrind tool; the default with --host])],
  [], [AS_IF([test "x$host_alias" = x], [enable_program=yes], [enable_program=no])])
AC_SUBST([enable_program])
AC_ARG_VAR([ESBUILD], [the bundler of the page's JavaScript; or no, in a build from a tarball])
AC_CHECK_PROG([ESBUILD], [esbuild], [esbuild], [no])
AS_IF([test "x$enable_program" = xyes], [
AS_IF([test "x$ESBUILD" = xno && test ! -f "$srcdir/made/page.js"],
  [LG_MISSING([esbuild], [esbuild], [/usr/bin/esbuild], [esbuild])])
LG_HOST_LIBRARY([glib-2.0 >= 2.64], [libglib2.0-dev], [glib2-devel], [glib2])
LG_HOST_LIBRARY([libdw >= 0.176], [libdw-dev], [elfutils-devel], [libelf])
LG_HOST_LIBRARY([jansson >= 2.13], [libjansson-dev], [jansson-devel], [jansson])
LG_HOST_LIBRARY([readline >= 7], [libreadline-dev], [readline-devel], [readline])
LG_HOST_LIBRARY([ncursesw >= 6], [libncurses-dev], [ncurses-devel], [ncurses])
LG_HOST_LIBRARY([libdeflate], [libdeflate-dev], [libdeflate-devel], [libdeflate])
LG_HOST_LIBRARY([zlib], [zlib1g-dev], [zlib-devel], [zlib])
LG_HOST_LIBRARY([libprotobuf-c], [libprotobuf-c-dev], [protobuf-c-devel], [protobuf-c])
AC_PATH_PROG([PROTOC_C], [protoc-c])
AS_IF([test -z "$PROTOC_C"],
  [LG_MISSING([protoc-c], [protobuf-c-compiler], [protobuf-c-compiler], [protobuf-c])])
LG_LIBRARY([cmocka], [TEST])
dnl Fedora has the second.
AC_CHECK_HEADER([libiberty/demangle.h], [], [AC_CHECK_HEADER([demangle.h], [],
  [LG_MISSING([libiberty], [libiberty-dev], [binutils-devel], [binutils])])])
HOST_LIBS="$HOST_LIBS -liberty"
])
AC_SUBST([HOST_CFLAGS])
AC_SUBST([HOST_LIBS])
AC_SUBST([TEST_CFLAGS])
AC_SUBST([TEST_LIBS])

AC_ARG_VAR([PYTHON], [a Python 3 with pytest, for make check and make bench])
AC_CACHE_CHECK([for the Python of the tests], [ac_cv_path_PYTHON],
  [AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3],
    [AS_IF(["$ac_path_PYTHON" -c 'import pexpect, pytest' 2>&AS_MESSAGE_LOG_FD],
      [ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:])],
    [ac_cv_path_PYTHON=python3],
    [/usr/bin$PATH_SEPARATOR$PATH])])
PYTHON=$ac_cv_path_PYTHON

AC_ARG_WITH([valgrind],
  [AS_HELP_STRING([--with-valgrind=PREFIX], [link the Valgrind that is installed under PREFIX])],
  [], [with_valgrind=yes])
AC_MSG_CHECKING([for Valgrind])
valgrind_pc=valgrind
AS_IF([test "x$with_valgrind" != xyes], [
  valgrind_pc=
  for file in "$with_valgrind"/lib*/pkgconfig/valgrind.pc "$with_valgrind"/lib/*/pkgconfig/valgrind.pc; do
    test -f "$file" && valgrind_pc=$file
  done
  AS_IF([test -z "$valgrind_pc"],
    [AC_MSG_ERROR([no Valgrind under $with_valgrind: there is no lib/pkgconfig/valgrind.pc])])])
AS_IF([VALGRIND_VERSION=`$PKG_CONFIG --modversion "$valgrind_pc" 2>&AS_MESSAGE_LOG_FD`],
  [AC_MSG_RESULT([$VALGRIND_VERSION])],
  [AC_MSG_RESULT([no])
   LG_MISSING([Valgrind], [valgrind], [valgrind valgrind-devel valgrind-tools-devel], [valgrind])])

stop_if_missing
AS_VERSION_COMPARE([$VALGRIND_VERSION], [3.18],
  [AC_MSG_ERROR([livegrind needs Valgrind 3.18 or later, and this is $VALGRIND_VERSION])])

dnl A package that was unpacked elsewhere still names the prefix that it was built for.
AS_IF([test "x$with_valgrind" = xyes], [valgrind_prefix=`$PKG_CONFIG --variable=prefix valgrind`],
  [valgrind_prefix=$with_valgrind])
valgrind_variable() {
  $PKG_CONFIG --define-variable=prefix="$valgrind_prefix" --variable="$[]1" "$valgrind_pc"
}
VALGRIND_ARCH=`valgrind_variable arch`
VALGRIND_INCLUDE=`valgrind_variable includedir`
VALGRIND_LIBRARIES=`valgrind_variable libdir`/valgrind
VALGRIND_LOAD_ADDRESS=`valgrind_variable valt_load_address`
AS_IF([grep "defined(VGA_$VALGRIND_ARCH)" "$srcdir/core/arch/arch.h" >/dev/null], [],
  [AC_MSG_ERROR([livegrind has no port to $VALGRIND_ARCH])])
coregrind=$VALGRIND_LIBRARIES/libcoregrind-$VALGRIND_ARCH-linux.a
AS_IF([test -f "$coregrind"], [],
  [LG_MISSING([$coregrind], [valgrind], [valgrind-tools-devel], [valgrind])])
stop_if_missing
AS_IF([$CC -nostdlib -r -Wl,-u,vgPlain_strlen "$coregrind" -o conftest.o >&AS_MESSAGE_LOG_FD 2>&1], [],
  [AC_MSG_ERROR([this Valgrind is for $VALGRIND_ARCH, and $CC is not; see --with-valgrind])])

AC_ARG_VAR([X86_CC], [on amd64, the compiler of the tool for 32-bit programs; or no])
AS_IF([test "$VALGRIND_ARCH" = amd64 && test "x$X86_CC" != xno &&
  test -f "$VALGRIND_LIBRARIES/libcoregrind-x86-linux.a"], [
  AC_MSG_CHECKING([for a compiler of 32-bit code])
  saved_CC=$CC
  for CC in ${X86_CC:+"$X86_CC"} "$saved_CC -m32" i686-linux-gnu-gcc; do
    X86_CC=
    AC_LINK_IFELSE([AC_LANG_PROGRAM([#include <elf.h>])], [X86_CC=$CC; break])
  done
  CC=$saved_CC
  AC_MSG_RESULT([${X86_CC:-none, so 32-bit programs cannot be profiled}])], [X86_CC=])

for directory in "$VALGRIND_LIBRARIES" "$valgrind_prefix/libexec/valgrind"; do
  test -f "$directory/vgpreload_core-$VALGRIND_ARCH-linux.so" && VALGRIND_RUNTIME=$directory
done
AS_IF([test -z "$VALGRIND_RUNTIME"],
  [AC_MSG_ERROR([cannot find vgpreload_core-$VALGRIND_ARCH-linux.so under $valgrind_prefix])])

dnl Debian's valgrind is a script that changes the program's environment.
VALGRIND_BIN=$valgrind_prefix/bin
VALGRIND_PROGRAM=$VALGRIND_BIN/valgrind
test -x "$VALGRIND_PROGRAM.bin" && VALGRIND_PROGRAM=$VALGRIND_PROGRAM.bin

AS_IF([test "x$enable_program" = xyes], [
  AC_MSG_CHECKING([for vgdb])
  AS_IF([test -x "$VALGRIND_BIN/vgdb"], [AC_MSG_RESULT([$VALGRIND_BIN/vgdb])],
    [AC_MSG_RESULT([no])
     LG_MISSING([$VALGRIND_BIN/vgdb], [valgrind], [valgrind-gdb], [valgrind])])])
stop_if_missing

AC_CHECK_TOOL([NM], [nm], [nm])
$NM "$coregrind" >conftest.symbols 2>&AS_MESSAGE_LOG_FD
AC_MSG_CHECKING([for the private symbols in core/valgrind/api.h])
for symbol in `$SED -n 's/^[[A-Za-z]].*VG_(\([[a-z_A-Z0-9]]*\))(.*/\1/p' "$srcdir/core/valgrind/api.h"` \
  am_mmap_anon_float_valgrind open; do
  AS_IF([grep " T vgPlain_$symbol\$" conftest.symbols >/dev/null], [],
    [AC_MSG_ERROR([$coregrind lacks VG_($symbol); this version of Valgrind needs a port])])
done
AC_MSG_RESULT([yes])

AC_MSG_CHECKING([whether Valgrind's line reader can be skipped])
AS_IF([grep ' U vgModuleLocal_read_debuginfo_dwarf3$' conftest.symbols >/dev/null],
  [AC_MSG_RESULT([yes])
   REPLACED_READER=vgModuleLocal_read_debuginfo_dwarf3],
  [AC_MSG_RESULT([no])])
rm -f conftest.symbols conftest.o

dnl An allocator's call goes through many small functions in several files.
AC_MSG_CHECKING([whether link-time optimization works])
saved_CFLAGS=$CFLAGS
CFLAGS="-O2 -flto=auto"
AC_LINK_IFELSE([AC_LANG_PROGRAM()], [TOOL_LTO=-flto=auto; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
CFLAGS=$saved_CFLAGS

dnl Such a Valgrind is compiled as the tool is linked. Its assembly names static functions, so it
dnl must stay in one piece. api.h knows its private types only by their layout.
AC_MSG_CHECKING([whether Valgrind was built with link-time optimization])
AS_IF([grep '\.gnu\.lto_' "$coregrind" "$VALGRIND_LIBRARIES/libvex-$VALGRIND_ARCH-linux.a" >/dev/null],
  [AC_MSG_RESULT([yes, so the engine is the portable one])
   CAN_REPLACE=0
   TOOL_LDFLAGS="-flto-partition=one -Wno-lto-type-mismatch"],
  [AC_MSG_RESULT([no])
   CAN_REPLACE=1])

dnl Copied code calls Valgrind's functions with the upper halves of its vectors in their registers.
AC_CHECK_TOOL([OBJDUMP], [objdump], [objdump])
AC_MSG_CHECKING([whether Valgrind was compiled for AVX])
AS_IF([test "$VALGRIND_ARCH" = amd64 && $OBJDUMP -d "$coregrind" 2>&AS_MESSAGE_LOG_FD |
  grep -E '[[[:space:]]]v[[a-z0-9]]+ .*%[[xyz]]mm' >/dev/null],
  [AC_MSG_RESULT([yes, so the engine is the portable one])
   VALGRIND_USES_AVX=1],
  [AC_MSG_RESULT([no])
   VALGRIND_USES_AVX=0])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "x$enable_werror" = xyes], [WERROR=-Werror])

dnl Make cannot name files in a path with spaces or quotes, so it goes through a link.
SOURCE_DIRECTORY=$srcdir
AS_CASE([$srcdir], [*[[!-+./_a-zA-Z0-9]]*],
  [SOURCE_DIRECTORY=.source
   ln -sfn "$srcdir" .source || AC_MSG_ERROR([cannot make a link to $srcdir])])

AC_SUBST([CAN_REPLACE])
AC_SUBST([REPLACED_READER])
AC_SUBST([SOURCE_DIRECTORY])
AC_SUBST([TOOL_LDFLAGS])
AC_SUBST([TOOL_LTO])
AC_SUBST([VALGRIND_ARCH])
AC_SUBST([VALGRIND_BIN])
AC_SUBST([VALGRIND_INCLUDE])
AC_SUBST([VALGRIND_LIBRARIES])
AC_SUBST([VALGRIND_LOAD_ADDRESS])
AC_SUBST([VALGRIND_PROGRAM])
AC_SUBST([VALGRIND_RUNTIME])
AC_SUBST([VALGRIND_USES_AVX])
AC_SUBST([VALGRIND_VERSION])
AC_SUBST([WERROR])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_VERSION_COMPARE([$VALGRIND_VERSION], [3.26], [is_gpl_3=no], [is_gpl_3=yes], [is_gpl_3=yes])
AS_IF([test $is_gpl_3 = yes],
  [AC_MSG_NOTICE([Valgrind $VALGRIND_VERSION is under the GNU GPL 3 or later, and is linked into the tool.
  So this build may be passed on under version 3 or later only. The source stays GPL 2 or later.])])
