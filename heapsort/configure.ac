AC_INIT([heapsort], [1.0])
AC_CONFIG_SRCDIR([heapsort.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign -Wall -Werror])
AC_PROG_CC

SDTKIT_INIT
SDTKIT_PROVIDER([probes.d], [heapsort])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
