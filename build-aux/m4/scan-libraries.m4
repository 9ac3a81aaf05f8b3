# Finds the libraries that read binaries and packages; sets SCAN_CFLAGS and SCAN_LIBS.
AC_DEFUN([SCAN_LIBRARIES], [PKG_CHECK_MODULES([SCAN], [libelf json-c])])
