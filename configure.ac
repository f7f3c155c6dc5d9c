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

dnl LG_MISSING(WHAT, DEBIAN-PACKAGE): all of them are reported together.
AC_DEFUN([LG_MISSING], [missing_things="$missing_things${missing_things:+, }$1"
  missing_packages="$missing_packages $2"])

dnl LG_LIBRARY(PKG-CONFIG-MODULE, DEBIAN-PACKAGE, VARIABLE-PREFIX)
AC_DEFUN([LG_LIBRARY], [AC_MSG_CHECKING([for $1])
  AS_IF([$PKG_CONFIG --exists '$1' 2>&AS_MESSAGE_LOG_FD],
    [AC_MSG_RESULT([yes])
     $3_CFLAGS="$$3_CFLAGS `$PKG_CONFIG --cflags '$1' | $SED 's/\(^\| \)-I/ -isystem /g'`"
     $3_LIBS="$$3_LIBS `$PKG_CONFIG --libs '$1'`"],
    [AC_MSG_RESULT([no])
     LG_MISSING([$1], [$2])])])

AC_ARG_VAR([PKG_CONFIG], [the pkg-config program])
AC_PATH_PROG([PKG_CONFIG], [pkg-config])
AS_IF([test -z "$PKG_CONFIG"],
  [AC_MSG_ERROR([missing pkg-config. On Debian or Ubuntu: apt-get install pkg-config])])

AC_ARG_ENABLE([program],
  [AS_HELP_STRING([--disable-program], [build only the Valgrind tool; the default with --host])],
  [], [AS_IF([test "x$host_alias" = x], [enable_program=yes], [enable_program=no])])
AC_SUBST([enable_program])
AS_IF([test "x$enable_program" = xyes], [
LG_LIBRARY([glib-2.0 >= 2.64], [libglib2.0-dev], [HOST])
LG_LIBRARY([libdw >= 0.176], [libdw-dev], [HOST])
LG_LIBRARY([jansson >= 2.13], [libjansson-dev], [HOST])
LG_LIBRARY([readline >= 7], [libreadline-dev], [HOST])
LG_LIBRARY([zlib], [zlib1g-dev], [HOST])
LG_LIBRARY([libprotobuf-c], [libprotobuf-c-dev], [HOST])
AC_PATH_PROG([PROTOC_C], [protoc-c])
AS_IF([test -z "$PROTOC_C"], [LG_MISSING([protoc-c], [protobuf-c-compiler])])
LG_LIBRARY([cmocka], [libcmocka-dev], [TEST])
AC_CHECK_HEADER([libiberty/demangle.h], [HOST_LIBS="$HOST_LIBS -liberty"],
  [LG_MISSING([libiberty], [libiberty-dev])])
])
AC_SUBST([HOST_CFLAGS])
AC_SUBST([HOST_LIBS])
AC_SUBST([TEST_CFLAGS])
AC_SUBST([TEST_LIBS])

AC_ARG_VAR([PYTHON], [a Python 3 with pytest, for make check and make bench])
AC_CACHE_CHECK([for a Python with pytest], [ac_cv_path_PYTHON],
  [AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3],
    [AS_IF(["$ac_path_PYTHON" -c 'import pexpect, pytest' 2>&AS_MESSAGE_LOG_FD],
      [ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:])],
    [ac_cv_path_PYTHON=python3
     AC_MSG_WARN([make check needs the packages python3-pytest and python3-pexpect])],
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
   LG_MISSING([Valgrind], [valgrind])])

AS_IF([test -n "$missing_packages"],
  [AC_MSG_ERROR([missing $missing_things. On Debian or Ubuntu: apt-get install$missing_packages])])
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
AS_IF([test -f "$coregrind"], [], [AC_MSG_ERROR([cannot find $coregrind])])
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
   TOOL_LDFLAGS=-Wl,--wrap=vgModuleLocal_read_debuginfo_dwarf3],
  [AC_MSG_RESULT([no])])
rm -f conftest.symbols conftest.o

dnl An allocator's call goes through many small functions in several files.
AC_MSG_CHECKING([whether link-time optimization works])
saved_CFLAGS=$CFLAGS
CFLAGS="-O2 -flto=auto"
AC_LINK_IFELSE([AC_LANG_PROGRAM()], [TOOL_LTO=-flto=auto; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
CFLAGS=$saved_CFLAGS

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "x$enable_werror" = xyes], [WERROR=-Werror])

dnl Make cannot name files in a path with spaces or quotes, so it goes through a link.
SOURCE_DIRECTORY=$srcdir
AS_CASE([$srcdir], [*[[!-+./_a-zA-Z0-9]]*],
  [SOURCE_DIRECTORY=.source
   ln -sfn "$srcdir" .source || AC_MSG_ERROR([cannot make a link to $srcdir])])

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
AC_SUBST([VALGRIND_VERSION])
AC_SUBST([WERROR])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
