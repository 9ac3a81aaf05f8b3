AC_INIT([shop], [1])
AM_INIT_AUTOMAKE([foreign -Wall -Werror])
AC_PROG_CC
AC_ARG_ENABLE([systemtap], [AS_HELP_STRING([--enable-systemtap], [build in static probes])])
AM_CONDITIONAL([ENABLE_SYSTEMTAP], [test "$enable_systemtap" = yes])
AS_IF([test "$enable_systemtap" = yes],
  [AC_CHECK_PROGS([DTRACE], [dtrace])
   AC_CHECK_HEADER([sys/sdt.h], [], [AC_MSG_ERROR([static probes need sys/sdt.h])])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
