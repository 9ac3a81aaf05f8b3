# Adds --disable-tracing, and sets the Automake conditional TRACING.
AC_DEFUN([TRACING_SWITCH],
[AC_ARG_ENABLE([tracing],
  [AS_HELP_STRING([--disable-tracing], [leave out cover, record, dump and report])],
  [], [enable_tracing=yes])
AS_CASE([$enable_tracing], [yes | no], [],
  [AC_MSG_ERROR([--enable-tracing takes yes or no, not '$enable_tracing'])])
AM_CONDITIONAL([TRACING], [test "$enable_tracing" = yes])])
