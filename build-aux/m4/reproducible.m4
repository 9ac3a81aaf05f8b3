# Before AC_PROG_CC. Sets PATH_FLAGS, which keep the build's directories out of its binaries.
# Whoever sets CFLAGS decides for themselves: rpm needs the real paths for its debug packages.
AC_DEFUN([REPRODUCIBLE_PATHS],
[AC_BEFORE([$0], [AC_PROG_CC])
AS_VAR_SET_IF([CFLAGS], [],
  [PATH_FLAGS='-ffile-prefix-map="$$PWD"=. -ffile-prefix-map=$(srcdir)/='])
AC_SUBST([PATH_FLAGS])])
