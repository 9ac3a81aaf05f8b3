# Adds --disable-tracing. Sets the Automake conditionals TRACING and FAST_PATH, and TRACING_LIBS.
AC_DEFUN([TRACING_SWITCH],
[AC_ARG_ENABLE([tracing],
  [AS_HELP_STRING([--disable-tracing], [leave out cover, record, dump, report and libsdtkit])],
  [], [enable_tracing=yes])
AS_CASE([$enable_tracing], [yes], [_TRACING_FAST_PATH], [no], [],
  [AC_MSG_ERROR([--enable-tracing takes yes or no, not '$enable_tracing'])])
AM_CONDITIONAL([TRACING], [test "$enable_tracing" = yes])
AM_CONDITIONAL([FAST_PATH], [test "$enable_tracing,$sdtkit_cv_x86_64" = yes,yes])])

AC_DEFUN([_TRACING_FAST_PATH],
[AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])
AC_CHECK_DECL([__clang__], [LTO_TO_CODE=-flto], [LTO_TO_CODE=-flinker-output=nolto-rel])
AC_SUBST([LTO_TO_CODE])
AC_CACHE_CHECK([whether the host is x86-64], [sdtkit_cv_x86_64],
  [AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int lp64[__x86_64__ && __LP64__];]])],
    [sdtkit_cv_x86_64=yes], [sdtkit_cv_x86_64=no])])
AS_IF([test "$sdtkit_cv_x86_64" = yes],
  [AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeFull], [AC_SUBST([TRACING_LIBS], [-lZydis])],
    [AC_MSG_ERROR([tracing needs Zydis 4 (libzydis-dev, zydis-devel); or use --disable-tracing])])])])
