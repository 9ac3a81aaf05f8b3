# Finds the libraries that read binaries and packages; sets SCAN_CFLAGS and SCAN_LIBS.
AC_DEFUN([SCAN_LIBRARIES],
[PKG_CHECK_MODULES([SCAN], [libelf zlib])
SCAN_CFLAGS="$SCAN_CFLAGS -pthread" SCAN_LIBS="$SCAN_LIBS -pthread"
AC_SEARCH_LIBS([dlopen], [dl])
AC_CHECK_TOOL([READELF], [readelf], [readelf])
SCAN_LAZY_LIBRARY([LIBRPM], [rpm >= 4.14], [rpm], [rpmtsCreate])
SCAN_LAZY_LIBRARY([LIBARCHIVE], [libarchive >= 3.3.3], [archive], [archive_read_new])
SCAN_LAZY_LIBRARY([LIBLZMA], [liblzma], [lzma], [lzma_code])
SCAN_LAZY_LIBRARY([LIBZSTD], [libzstd >= 1.4], [zstd], [ZSTD_createDCtx])
SCAN_LAZY_LIBRARY([LIBJSON], [json-c >= 0.14], [json-c], [json_tokener_new])])

# SCAN_LAZY_LIBRARY(VARIABLE, MODULE, NAME, FUNCTION)
# For a library that is loaded on first use: defines VARIABLE_SONAME as the name that a program
# linked with it would ask for.
AC_DEFUN([SCAN_LAZY_LIBRARY],
[PKG_CHECK_MODULES([$1], [$2])
SCAN_CFLAGS="$SCAN_CFLAGS $$1_CFLAGS"
AC_CACHE_CHECK([for the soname of lib$3], [sdtkit_cv_soname_$1],
  [sdtkit_saved_libs=$LIBS LIBS="$$1_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_CALL([], [$4])],
    [sdtkit_cv_soname_$1=`$READELF -d conftest$EXEEXT | sed -n 's/.*\(lib$3\.so[[.0-9]]*\).*/\1/p'`])
  LIBS=$sdtkit_saved_libs])
AS_IF([test -z "$sdtkit_cv_soname_$1"], [AC_MSG_ERROR([cannot link with a shared lib$3])])
AC_DEFINE_UNQUOTED([$1_SONAME], ["$sdtkit_cv_soname_$1"], [The soname of lib$3.])])
