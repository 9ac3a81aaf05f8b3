# The oldest version of each dependency. configure refuses an older one. The first group is no
# newer than RHEL 8, and what tracing adds is no newer than RHEL 9.2.
m4_define([OLDEST_gcc], [8])
m4_define([OLDEST_clang], [12])
m4_define([OLDEST_glibc], [2.28])
m4_define([OLDEST_libelf], [0.176])
m4_define([OLDEST_libdw], [0.176])
m4_define([OLDEST_zlib], [1.2.11])
m4_define([OLDEST_rpm], [4.14])
m4_define([OLDEST_libarchive], [3.3.3])
m4_define([OLDEST_liblzma], [5.2])
m4_define([OLDEST_libzstd], [1.4])
m4_define([OLDEST_json-c], [0.13])

m4_define([OLDEST_tracing_glibc], [2.34])
m4_define([OLDEST_linux_headers], [5.14])
m4_define([OLDEST_libbpf], [1.0])
m4_define([OLDEST_zydis], [4])

# OLDEST(NAME), and OLDEST_PART(NAME, N), which is its Nth number.
AC_DEFUN([OLDEST], [m4_defn([OLDEST_$1])])
AC_DEFUN([OLDEST_PART], [m4_argn([$2], m4_unquote(m4_split(OLDEST([$1]), [\.])))])

# NEED_MODULE(VARIABLE, MODULE, [ADVICE]): sets VARIABLE_CFLAGS and VARIABLE_LIBS with pkg-config.
AC_DEFUN([NEED_MODULE],
[PKG_CHECK_MODULES([$1], [$2 >= ]OLDEST([$2]), [],
  [AC_MSG_ERROR([sdtkit needs $2 ]OLDEST([$2])[ or later, with its headers$3

$$1_PKG_ERRORS])])])

# NEED_VERSION(WHAT, NAME, HEADER, TOO-OLD, [ADVICE]): TOO-OLD is a preprocessor condition.
AC_DEFUN([NEED_VERSION],
[AC_MSG_CHECKING([for $1 OLDEST([$2]) or later])
AC_PREPROC_IFELSE([AC_LANG_SOURCE([[#include <$3>
#if $4
#error too old
#endif]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
  AC_MSG_ERROR([sdtkit needs $1 OLDEST([$2]) or later$5])])])

AC_DEFUN([NEED_TOOLCHAIN],
[AC_REQUIRE([AC_PROG_CPP])
AC_CHECK_DECL([__clang__],
  [NEED_VERSION([clang], [clang], [stddef.h], [__clang_major__ < ]OLDEST([clang]))],
  [NEED_VERSION([gcc], [gcc], [stddef.h], [__GNUC__ < ]OLDEST([gcc]))])
NEED_GLIBC([glibc])])

# NEED_GLIBC(NAME, [ADVICE]): another C library passes, and is left to the compiler to judge.
AC_DEFUN([NEED_GLIBC],
[NEED_VERSION([glibc], [$1], [stdlib.h],
  [__GLIBC__ == 2 && __GLIBC_MINOR__ < ]OLDEST_PART([$1], 2), [$2])])
