# Adds --disable-tracing. Sets the Automake conditionals TRACING, FAST_PATH, X86_64 and AARCH64,
# and TRACING_LIBS.
AC_DEFUN([TRACING_SWITCH],
[AC_ARG_ENABLE([tracing],
  [AS_HELP_STRING([--disable-tracing], [leave out cover, record, the commands that read traces, and libsdtkit])],
  [], [enable_tracing=yes])
AS_CASE([$enable_tracing], [yes], [_TRACING_SYSTEM
  _TRACING_FAST_PATH
  _TRACING_KERNEL], [no], [],
  [AC_MSG_ERROR([--enable-tracing takes yes or no, not '$enable_tracing'])])
AM_CONDITIONAL([TRACING], [test "$enable_tracing" = yes])
AM_CONDITIONAL([FAST_PATH], [test "${sdtkit_cv_agent-none}" != none])
AM_CONDITIONAL([X86_64], [test "${sdtkit_cv_agent-}" = x86-64])
AM_CONDITIONAL([AARCH64], [test "${sdtkit_cv_agent-}" = aarch64])])

m4_define([_TRACING_ADVICE], [[ (for tracing: --disable-tracing builds the rest)]])

AC_DEFUN([_TRACING_SYSTEM],
[NEED_GLIBC([tracing_glibc], _TRACING_ADVICE)
NEED_VERSION([the headers of Linux], [linux_headers], [linux/version.h],
  [LINUX_VERSION_CODE < KERNEL_VERSION(]OLDEST_PART([linux_headers], 1)[, ]OLDEST_PART([linux_headers], 2)[, 0)],
  _TRACING_ADVICE)])

AC_DEFUN([_TRACING_FAST_PATH],
[AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])
AC_CHECK_DECL([__clang__], [LTO_TO_CODE=-flto], [LTO_TO_CODE=-flinker-output=nolto-rel])
AC_SUBST([LTO_TO_CODE])
AC_CACHE_CHECK([which agent records in process], [sdtkit_cv_agent],
  [sdtkit_cv_agent=none
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int lp64[__x86_64__ && __LP64__];]])], [sdtkit_cv_agent=x86-64])
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int lp64[__AARCH64EL__ && __LP64__];]])], [sdtkit_cv_agent=aarch64])])
dnl Compilers that have this option call libgcc for atomics without it, and the agent has no libgcc.
AS_IF([test "$sdtkit_cv_agent" = aarch64 &&
    $CC -mno-outline-atomics -E -xc /dev/null >&AS_MESSAGE_LOG_FD 2>&1],
  [AC_SUBST([NO_OUTLINE_ATOMICS], [-mno-outline-atomics])])
AS_IF([test "$sdtkit_cv_agent" = x86-64],
  [# This function first came in that version.
  AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeFull], [AC_SUBST([TRACING_LIBS], [-lZydis])],
    [AC_MSG_ERROR([sdtkit needs Zydis OLDEST([zydis]) or later, with its headers]_TRACING_ADVICE)])])])

# Sets CLANG and BPF_CFLAGS, which compile the programs that run in the kernel.
AC_DEFUN([_TRACING_KERNEL],
[AC_ARG_VAR([CLANG], [clang, which compiles the BPF programs])
AC_CHECK_PROGS([CLANG], [clang], [false])
sdtkit_clang=`echo __clang_major__ | $CLANG -E -P - 2>&AS_MESSAGE_LOG_FD`
AS_IF([test "$sdtkit_clang" -ge OLDEST([clang]) 2>/dev/null], [],
  [AC_MSG_ERROR([sdtkit needs clang OLDEST([clang]) or later]_TRACING_ADVICE)])
SCAN_LAZY_LIBRARY([LIBBPF], [libbpf], [bpf], [bpf_object__load], _TRACING_ADVICE)
AC_C_BIGENDIAN([sdtkit_bpf=bpfeb], [sdtkit_bpf=bpfel])
BPF_CFLAGS="-target $sdtkit_bpf -mcpu=v3 -O2 -g -ffreestanding"
BPF_CFLAGS="$BPF_CFLAGS -idirafter `$PKG_CONFIG --variable=includedir libbpf`"
# libbpf's BPF_CORE_READ() declares a variable of the member's type and has the kernel fill it.
# Where that type is const, newer versions of clang take the variable for one that is never set.
BPF_CFLAGS="$BPF_CFLAGS -Wno-unknown-warning-option -Wno-default-const-init-var-unsafe"
AC_SUBST([BPF_CFLAGS])])
