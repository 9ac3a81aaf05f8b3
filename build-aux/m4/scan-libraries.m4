# Finds the libraries that read binaries and packages; sets SCAN_CFLAGS and SCAN_LIBS.
AC_DEFUN([SCAN_LIBRARIES],
[NEED_MODULE([LIBELF], [libelf])
NEED_MODULE([ZLIB], [zlib])
AC_SUBST([SCAN_CFLAGS], ["$LIBELF_CFLAGS $ZLIB_CFLAGS -pthread"])
AC_SUBST([SCAN_LIBS], ["$LIBELF_LIBS $ZLIB_LIBS -pthread"])
AC_SEARCH_LIBS([dlopen], [dl])
AC_CHECK_TOOL([READELF], [readelf], [readelf])
SCAN_LAZY_LIBRARY([LIBRPM], [rpm], [rpm], [rpmtsCreate])
SCAN_LAZY_LIBRARY([LIBARCHIVE], [libarchive], [archive], [archive_read_new])
SCAN_LAZY_LIBRARY([LIBLZMA], [liblzma], [lzma], [lzma_code])
SCAN_LAZY_LIBRARY([LIBZSTD], [libzstd], [zstd], [ZSTD_createDCtx])
SCAN_LAZY_LIBRARY([LIBJSON], [json-c], [json-c], [json_tokener_new])
SCAN_LAZY_LIBRARY([LIBDW], [libdw], [dw], [dwarf_getcfi_elf])])

# SCAN_LAZY_LIBRARY(VARIABLE, MODULE, NAME, FUNCTION, [ADVICE])
# For a library that is loaded on first use: defines VARIABLE_SONAME as the name that a program
# linked with it would ask for.
AC_DEFUN([SCAN_LAZY_LIBRARY],
[NEED_MODULE([$1], [$2], [$5])
SCAN_CFLAGS="$SCAN_CFLAGS $$1_CFLAGS"
AC_CACHE_CHECK([for the soname of lib$3], [sdtkit_cv_soname_$1],
  [sdtkit_saved_libs=$LIBS LIBS="$$1_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_CALL([], [$4])],
    [sdtkit_cv_soname_$1=`$READELF -d conftest$EXEEXT | sed -n 's/.*\(lib$3\.so[[.0-9]]*\).*/\1/p'`])
  LIBS=$sdtkit_saved_libs])
AS_IF([test -z "$sdtkit_cv_soname_$1"], [AC_MSG_ERROR([cannot link with a shared lib$3])])
AC_DEFINE_UNQUOTED([$1_SONAME], ["$sdtkit_cv_soname_$1"], [The soname of lib$3.])])
