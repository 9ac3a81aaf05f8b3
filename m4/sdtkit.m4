# serial 5
# Static probes (USDT) for Automake. From sdtkit; copy without any condition.
AC_DEFUN([_SDTKIT_FIRST], [m4_divert_text([INIT_PREPARE], [$1])])
AC_DEFUN_ONCE([SDTKIT_INIT],
[AC_ARG_ENABLE([systemtap], [  --enable-systemtap      static probes: yes, no or auto])
AC_CONFIG_COMMANDS_PRE([m4_bmatch(m4_defn([_AC_USER_OPTS]), [^enable_dtrace$], [],
  [_SDTKIT_FIRST([AC_ARG_ENABLE([dtrace], [  --enable-dtrace         the same as --enable-systemtap],
    [: ${enable_systemtap=$enableval}])])])])
AC_ARG_WITH([tapset-install-dir], [  --with-tapset-install-dir=DIR  [[DATADIR/systemtap/tapset]]])
AS_CASE([${with_tapset_install_dir-yes}], [no], [],
  [yes], [AC_SUBST([ABS_TAPSET_DIR], ['${datadir}/systemtap/tapset'])],
  [/* | \$[]*], [ABS_TAPSET_DIR=$with_tapset_install_dir],
  [AC_MSG_ERROR([--with-tapset-install-dir needs an absolute path])])
AS_CASE([${enable_systemtap-no}], [no | 0], [enable_systemtap=no], [yes | 1 | auto], [_SDTKIT_TRY],
  [AC_MSG_ERROR([--enable-systemtap takes yes, no or auto, not '$enable_systemtap'])])
AM_CONDITIONAL([ENABLE_SYSTEMTAP], [test $enable_systemtap = yes])])

# Compiles a probe with the user's flags, since the package's may need make.
AC_DEFUN([_SDTKIT_TRY], [_SDTKIT_FIRST([sdt_flags="$CPPFLAGS $CFLAGS -w -fno-lto -DSDTKIT_TEST"])
echo "#include <${sdt_header-sys/sdt.h}>" >conftest.c
AS_IF([${CC:-$CXX} $sdt_flags -I$srcdir -DSDTKIT_PROBES -c conftest.c 2>&5 &&
    ${MAKE-make} --version 2>&5 | grep GNU >&5 && test "${sdt_tool-.}"],
  [enable_systemtap=yes; AC_DEFINE([HAVE_SYSTEMTAP], [1], [Probes are on.])],
  [test $enable_systemtap = auto], [enable_systemtap=no; AC_MSG_NOTICE([probes are off])],
  [AC_MSG_FAILURE([probes need ELF, GNU make and maybe systemtap-sdt-devel, -dev or -dtrace])])
# SystemTap fires no probe in the default layout of lld or mold.
AS_CASE([$enable_systemtap`${CC:-$CXX} $CFLAGS $LDFLAGS -Wl,--version 2>&5`],
  [yes*LLD* | yesmold*], [LDFLAGS="-Wl,-z,separate-code $LDFLAGS"])])

AC_DEFUN([SDTKIT_PROG_DTRACE],
[_SDTKIT_FIRST([AC_CHECK_PROGS([DTRACE], [sdtkit-dtrace dtrace]) sdt_tool=$DTRACE])])

# SDTKIT_PROVIDER(FILE.d, TARGETS, [HEADER], [TAPSETS], [GEN-FLAGS])
AC_DEFUN([SDTKIT_PROVIDER], [AC_REQUIRE([SDTKIT_INIT])AC_REQUIRE([_SDTKIT_RULES])
_SDTKIT_FIRST([[export SDTKIT="${SDTKIT:-sdtkit}" && : ${sdt_sh:=$(dirname $1)/sdtkit.sh}
grep -qs 'serial 5' $srcdir/$sdt_sh || $SDTKIT gen --script -o $srcdir/$sdt_sh || exit
sdt_source=$1 sdt_header=$3 && : ${sdt_header:=${sdt_source%.*}.h}
sdt_targets=$(cd $srcdir && sh $sdt_sh wire $1 '$2' $sdt_header $5) || exit
echo "#include \"$srcdir/$sdt_header\"" | sed 's|"\([^/]\)|"../\1|' >.sdtkit/${sdt_header##*/}
sdt_rules="$sdt_rules
sdt_files += $1 $sdt_header ${sdt_source%.*}.stp.in $4
sdt_refresh += sh $sdt_sh refresh $1 $sdt_header $5 &&
sdt_against += --against-with=$1 $5
sdt_tapsets += \$(call sdt_each,$1,$sdt_targets,$4)"]])])

# .sdtkit has a stand-in for each header, and a stamp that is named after the settings.
AC_DEFUN([_SDTKIT_RULES], [AC_SUBST([SDTKIT])AC_SUBST([SDTKIT_RULES])AM_SUBST_NOTMAKE([SDTKIT_RULES])
_SDTKIT_FIRST([mkdir -p .sdtkit && rm -f .sdtkit/*.h && echo '*' >.sdtkit/.gitignore])
AC_CONFIG_COMMANDS_PRE([DEFS="$DEFS -I\$(top_builddir)/.sdtkit" SDTKIT_RULES=$sdt_rules'
sdt_stamp = $(top_builddir)/.sdtkit/stamp-'$(echo $enable_systemtap $sdt_rules | cksum | tr -cd 0-9)'
sdt_files += '$sdt_sh' $(shell cat $(sdt_stamp) 2>/dev/null)
sdt_paths = $(sdt_files:%=$(top_srcdir)/%)
sdt_objects = $(foreach v,$(filter %_OBJECTS %_DEPENDENCIES,$(.VARIABLES)),$($v))
DISTFILES += $(sdt_paths)
$(sdt_paths):
$(filter-out ../%,$(filter %.o %.lo,$(sdt_objects))) all-am distdir: $(sdt_stamp)
$(sdt_stamp) sdtkit-update: $(sdt_paths)
	@export goal=$(@F) SDTKIT="$(SDTKIT)" && included=$$(cd $(top_srcdir) && $(sdt_refresh) :) && \
	  rm -f $(top_builddir)/.sdtkit/stamp-* && echo $$included >$(sdt_stamp)
sdtkit-cover: ; cd $(top_srcdir) && $(SDTKIT) cover $(sdt_against) $(SDTKIT_COVER_FLAGS) -- \
  $(MAKE) -C "$(abs_top_builddir)" check
distclean maintainer-clean: sdtkit-distclean
sdtkit-distclean: ; rm -rf $(top_builddir)/.sdtkit'
# With probes on, GNU make looks for the targets in lists such as bin_PROGRAMS.
test $enable_systemtap = no || DEFS="$DEFS -DSDTKIT_PROBES" SDTKIT_RULES=$SDTKIT_RULES'
unexport sdt_files sdt_tapsets
sdt_lists = $(filter %_PROGRAMS %_LIBRARIES %_LTLIBRARIES,$(.VARIABLES))
sdt_dir = $($(subst _$(lastword $(subst _, ,$(list))),dir,$(list:nobase_%=%)))$(if \
  $(filter nobase_%,$(list)),/$(shell dirname $(file)))
sdt_each = $(foreach list,$(filter-out EXTRA_% noinst_% check_%,$(sdt_lists)), \
  $(foreach file,$($(list)),$(if $(filter $(abspath /$(subdir)/$(file)),$(abspath $(2:%=/%))), \
  sh $(top_srcdir)/'$sdt_sh' tapsets $(top_srcdir)/$(1) $(subdir) $(file) "$(sdt_dir)" "$(2)" \
  $(3:%=$(top_srcdir)/%) &&)))
install-data-am: sdtkit-install
uninstall installcheck: %: sdtkit-%
sdtkit-install: $(sdt_stamp) $(LTLIBRARIES)
sdtkit-install sdtkit-uninstall sdtkit-installcheck:
	@export goal=$(@F) tapsetdir="$(ABS_TAPSET_DIR)" transform="$(transform)" all="$(sdt_paths)" \
	  cpu=$(host_cpu) abi=$(notdir $(lastword $(libdir))) SDTKIT="$(SDTKIT)" && $(sdt_tapsets) :'])])
