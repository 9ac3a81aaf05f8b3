# sdtkit.m4 - static probes (SystemTap SDT, USDT) for an Automake package
# serial 4
#
# This file comes from sdtkit. Copy, change and distribute it without any condition.
#
# In configure.ac, after the checks for the compiler:
#
#     SDTKIT_INIT
#     SDTKIT_PROVIDER([src/probes.d], [src/hello lib/libhello.la])
#
# In each Makefile.am that compiles a source with probes, on a line of its own:
#
#     @SDTKIT_RULES@
#
# With that line in the top Makefile.am too, `make install` makes the tapsets once, and not in each
# directory that has a target.
#
# SDTKIT_INIT
#     Adds --enable-systemtap[=yes|no|auto] (default no; also spelt --enable-dtrace, unless the
#     package has that option) and --with-tapset-install-dir. Sets enable_systemtap to yes or no,
#     and gives HAVE_SYSTEMTAP, the conditional ENABLE_SYSTEMTAP and ABS_TAPSET_DIR.
#
# SDTKIT_PROVIDER(FILE.d, TARGETS, [HEADER = FILE.h], [TAPSETS], [GEN-FLAGS])
#     Wires FILE.d to the programs and libraries that carry its probes. All paths start at the top
#     directory. HEADER and FILE.stp.in are generated into the source tree: commit them, and only
#     people who change FILE.d need sdtkit. `make sdtkit-update` generates them on demand.
#     `make install` installs the tapset, and any hand-written TAPSETS, with the installed paths
#     in place of @SDTKIT_BINARY@. `make installcheck` fails if a probe is missing, and
#     `make sdtkit-cover` if one never fires during `make check`.
#     GEN-FLAGS, such as -C, go to `sdtkit gen`. Changing them, or a file that FILE.d includes,
#     counts as changing FILE.d.
#
# SDTKIT_PROG_DTRACE
#     Sets DTRACE to sdtkit-dtrace or dtrace, for a package with its own -h and -G rules.
#     With SDTKIT_INIT, probes can then be on only if one of them is found.

m4_pattern_forbid([^_SDTKIT_])

AC_DEFUN_ONCE([SDTKIT_INIT],
[AC_ARG_ENABLE([systemtap],
  [AS_HELP_STRING([--enable-systemtap@<:@=yes|no|auto@:>@],
    [build in static probes for SystemTap, bpftrace and gdb @<:@no@:>@])],
  [], [enable_systemtap=${sdtkit_enable_dtrace-no}])
AC_CONFIG_COMMANDS_PRE([_SDTKIT_DTRACE_OPTION])
AC_ARG_WITH([tapset-install-dir],
  [AS_HELP_STRING([--with-tapset-install-dir=DIR],
    [where to install SystemTap tapsets @<:@DATADIR/systemtap/tapset@:>@])])
AS_CASE([$with_tapset_install_dir],
  ['' | yes], [ABS_TAPSET_DIR='${datadir}/systemtap/tapset'],
  [no], [ABS_TAPSET_DIR=],
  [/* | \$[]*], [ABS_TAPSET_DIR=$with_tapset_install_dir],
  [AC_MSG_ERROR([--with-tapset-install-dir needs an absolute path, not '$with_tapset_install_dir'])])
AC_SUBST([ABS_TAPSET_DIR])

AS_CASE([$enable_systemtap],
  [yes | auto], [_SDTKIT_CHECK_TOOLS],
  [no], [],
  [AC_MSG_ERROR([--enable-systemtap takes yes, no or auto, not '$enable_systemtap'])])
AC_MSG_CHECKING([whether to build in static probes])
AC_MSG_RESULT([$enable_systemtap])
AS_IF([test "$enable_systemtap" = yes],
  [AC_DEFINE([HAVE_SYSTEMTAP], [1], [Define to 1 if static probes are built in.])])
AM_CONDITIONAL([ENABLE_SYSTEMTAP], [test "$enable_systemtap" = yes])
# SystemTap fires no probe in code that lld or mold have laid out in their own way.
AC_CONFIG_COMMANDS_PRE([test "$enable_systemtap" = no ||
  AS_CASE([`${CC:-$CXX} ${CFLAGS-$CXXFLAGS} $LDFLAGS -Wl,--version 2>/dev/null`],
    [*'LLD '* | 'mold '*], [LDFLAGS="-Wl,-z,separate-code $LDFLAGS"])])
])

AC_DEFUN([SDTKIT_PROVIDER],
[AC_REQUIRE([SDTKIT_INIT])AC_REQUIRE([_SDTKIT_WIRING])dnl
m4_ifblank([$2], [m4_fatal([$0 needs a provider file, and the targets that carry its probes])])dnl
m4_pushdef([_SDTKIT_STEM], [m4_bpatsubst(m4_normalize([$1]), [\.[^./]*$])])dnl
_SDTKIT_ADD(m4_normalize([$1]), m4_normalize(m4_bpatsubst([[ $2]], [\(\s\)\./], [\1])),
  m4_default_nblank(m4_normalize([$3]), _SDTKIT_STEM.h), _SDTKIT_STEM.stp.in,
  m4_normalize([$4]), m4_normalize([$5]))dnl
m4_popdef([_SDTKIT_STEM])])

AC_DEFUN([SDTKIT_PROG_DTRACE],
[m4_divert_once([DEFAULTS], [sdtkit_needs_dtrace=yes])dnl
AC_ARG_VAR([DTRACE], [the program that compiles provider files: sdtkit-dtrace or dtrace])dnl
AC_CHECK_PROGS([DTRACE], [sdtkit-dtrace dtrace])])

# Expanded last, when all the package's own options are known.
AC_DEFUN([_SDTKIT_DTRACE_OPTION],
[m4_bmatch(m4_defn([_AC_USER_OPTS]), [^enable_dtrace$], [],
  [m4_divert_text([INIT_PREPARE], [AC_ARG_ENABLE([dtrace],
    [AS_HELP_STRING([--enable-dtrace], [same as --enable-systemtap])],
    [sdtkit_enable_dtrace=$enableval])])])])

# Exchanges the compiler's flags for the saved ones.
m4_define([_SDTKIT_SWAP_FLAGS],
[for sdtkit_name in CPPFLAGS CFLAGS CXXFLAGS; do
  eval "sdtkit_held=\$$sdtkit_name $sdtkit_name=\$sdtkit_$sdtkit_name sdtkit_$sdtkit_name=\$sdtkit_held"
done])

# Turns enable_systemtap from yes or auto into yes or no, by compiling a real probe. It uses the flags
# that configure began with: those that a package adds may work only under make.
AC_DEFUN([_SDTKIT_CHECK_TOOLS],
[m4_divert_text([INIT_PREPARE], [sdtkit_CPPFLAGS=$CPPFLAGS sdtkit_CFLAGS=$CFLAGS sdtkit_CXXFLAGS=$CXXFLAGS])dnl
_SDTKIT_SWAP_FLAGS
AC_LANG_PUSH(AC_PROVIDE_IFELSE([AC_PROG_CC], [C], [AC_PROVIDE_IFELSE([AC_PROG_CXX], [C++], [C])]))
AC_CACHE_CHECK([whether a probe from sys/sdt.h compiles], [sdtkit_cv_probe],
  [AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <sys/sdt.h>
#ifndef STAP_PROBE1
#error this is not the sys/sdt.h of SystemTap
#endif]], [[STAP_PROBE1(conftest, probe, 1);]])], [sdtkit_cv_probe=yes], [sdtkit_cv_probe=no])])
AC_CACHE_CHECK([the bits in a pointer], [sdtkit_cv_bits],
  [AC_COMPILE_IFELSE([AC_LANG_SOURCE([[extern char wide[sizeof (void *) == 8 ? 1 : -1];]])],
    [sdtkit_cv_bits=64], [sdtkit_cv_bits=32])])
AC_LANG_POP
_SDTKIT_SWAP_FLAGS
AS_IF([test "$sdtkit_cv_probe" = no],
  [sdtkit_lack="a working sys/sdt.h: install systemtap-sdt-devel (Fedora, RHEL, SUSE) or systemtap-sdt-dev (Debian, Ubuntu)"],
  [test "$sdtkit_needs_dtrace,$DTRACE" = yes, &&
    test -z "`command -v sdtkit-dtrace || command -v dtrace`"],
  [sdtkit_lack="dtrace: install sdtkit, systemtap-sdt-dtrace (Fedora 41, RHEL 10 and later), systemtap-sdt-devel or systemtap-sdt-dev"],
  [sdtkit_lack=])
AS_IF([test -z "$sdtkit_lack"], [enable_systemtap=yes],
  [test "$enable_systemtap" = auto], [enable_systemtap=no],
  [AC_MSG_ERROR([static probes need $sdtkit_lack])])])

# _SDTKIT_ADD(FILE.d, TARGETS, HEADER, TEMPLATE, TAPSETS, GEN-FLAGS)
m4_define([_SDTKIT_ADD],
[m4_append([_SDTKIT_TABLE], [$1|$2|$3|$4|$5|$6], m4_newline)dnl
m4_append([_SDTKIT_TARGETS], m4_bpatsubst([[ $2]], [ ], [ $1:]))dnl
m4_ifval([$6], [m4_define([_SDTKIT_HAS_FLAGS])])dnl
m4_append([_SDTKIT_WRITTEN], m4_map_args_w([$1 $5], [_SDTKIT_IN_SRCDIR(], [)]))dnl
m4_append([_SDTKIT_GENERATED], m4_map_args_w([$3 $4], [_SDTKIT_IN_SRCDIR(], [)]))])
m4_define([_SDTKIT_IN_SRCDIR], [[ $(top_srcdir)/$1]])

# The switch is a header named through DEFS: `make CPPFLAGS=...` cannot drop it, it does not
# depend on config.h, and objects are rebuilt when it changes.
AC_DEFUN([_SDTKIT_WIRING],
[AC_REQUIRE([AC_PROG_AWK])dnl
AC_ARG_VAR([SDTKIT], [the sdtkit program, needed only after a provider file has changed])dnl
: "${SDTKIT:=sdtkit}"
AC_SUBST([SDTKIT_RULES])AM_SUBST_NOTMAKE([SDTKIT_RULES])dnl
AC_CONFIG_COMMANDS_PRE([DEFS="$DEFS -DHAVE_SDTKIT_CONFIG_H -I\${top_builddir}/.sdtkit"
SDTKIT_RULES='sdtkit_written =m4_defn([_SDTKIT_WRITTEN])
sdtkit_generated =m4_defn([_SDTKIT_GENERATED])
sdtkit_included =m4_ifdef([_SDTKIT_HAS_FLAGS],
  [[ $(addprefix $(top_srcdir)/,$(shell cat $(sdtkit_dir)/included 2>/dev/null))]])
m4_defn([_SDTKIT_BUILD_RULES])'
test "$enable_systemtap" = no || SDTKIT_RULES=$SDTKIT_RULES'dnl
sdtkit_targets =m4_bpatsubst(m4_dquote(m4_defn([_SDTKIT_TARGETS])), [@\([^@]*\)@], [${\1}])
m4_defn([_SDTKIT_INSTALL_RULES])'])
AC_CONFIG_COMMANDS([sdtkit],
[AS_MKDIR_P([.sdtkit])
{ echo "srcdir='$srcdir' $sdtkit_settings" && cat <<\_SDTEOF
providers=$(cat <<\_SDTEND
m4_defn([_SDTKIT_TABLE])
_SDTEND
)
m4_defn([_SDTKIT_HELPER])_SDTEOF
} >.sdtkit/helper && AWK=$AWK $SHELL .sdtkit/helper configure ||
  AC_MSG_ERROR([cannot wire in the static probes])],
[AWK='$AWK' sdtkit_settings='probes=$enable_systemtap bits=$sdtkit_cv_bits shared=$enable_shared'])])

# Any make reads these. Only GNU make finds the objects; others check the header beside them.
m4_define([_SDTKIT_BUILD_RULES],
[sdtkit_dir = $(top_builddir)/.sdtkit
sdtkit_helper = cd $(top_builddir) && export SDTKIT="$(SDTKIT)" && exec $(SHELL) .sdtkit/helper
sdtkit_object_lists = $(patsubst %_SOURCES,%_OBJECTS,$(filter %_SOURCES,$(.VARIABLES)))
sdtkit_objects = $(foreach list,$(sdtkit_object_lists),$($(list)))
DISTFILES += $(sdtkit_written) $(sdtkit_included) $(sdtkit_generated)
.PHONY: sdtkit-update sdtkit-cover sdtkit-distclean
$(sdtkit_objects) all-am all-recursive distdir: $(sdtkit_dir)/stamp
$(sdtkit_dir)/stamp: $(sdtkit_written) $(sdtkit_included) $(sdtkit_generated) $(sdtkit_dir)/sdtkit-config.h
	@$(sdtkit_helper) refresh
$(sdtkit_generated) $(sdtkit_included):
$(sdtkit_dir)/sdtkit-config.h:
	cd $(top_builddir) && $(SHELL) ./config.status sdtkit
sdtkit-update:
	@$(sdtkit_helper) update
sdtkit-cover: $(sdtkit_dir)/stamp
	@$(am__make_dryrun) && exit; export MAKE="$(MAKE) $(AM_MAKEFLAGS)"; \
	$(sdtkit_helper) cover $(SDTKIT_COVER_FLAGS)
distclean-generic: sdtkit-distclean
sdtkit-distclean:
	rm -rf $(sdtkit_dir)
])

# Added when probes are on, and for GNU make. Paths are asked of make at install time, so that they
# follow conditionals and `make install prefix=...`. A directory that has its turn after its
# SUBDIRS does their tapsets too, and tells them so through SDTKIT_OUTER. What a hook installs may
# come too late for that, and is not told. Where a hook may rename a target, sdtkit-installed joins
# the goals that install-am gives its own make, and so runs after the hook; it takes itself out again,
# in case the flags are exported. The strip keeps aclocal from taking the name for a macro.
m4_define([_SDTKIT_INSTALL_RULES],
[sdtkit_lists = $(sort $(filter-out EXTRA_%,$(filter %_PROGRAMS %_LIBRARIES %_LTLIBRARIES,$(.VARIABLES))))
sdtkit_place = $(patsubst nobase_%,%,$(subst _$(lastword $(subst _, ,$(list))),,$(list)))
sdtkit_places = $(foreach list,$(sdtkit_lists),$(foreach file,$($(list)),$(foreach target, \
  $(filter %:$(patsubst ./%,%,$(subdir)/$(file)),$(sdtkit_targets)), \
  "$(firstword $(subst :, ,$(target)))|$(subdir)|$(list)|$(file)|$($(sdtkit_place)dir)|$(transform)")))
sdtkit_job = |$(abspath $(DESTDIR)$(ABS_TAPSET_DIR))|$(abs_top_builddir)|$(abs_builddir)
sdtkit_inner = $(if $(findstring $(SDTKIT_OUTER),$(sdtkit_job)),inner-)
sdtkit_visited := $(if $(findstring $(sdtkit_job)/,$(SDTKIT_OUTER)),$(SUBDIRS))
ifeq ($(filter .,$(filter-out $(lastword $(SUBDIRS)),$(SUBDIRS))),)
install-recursive uninstall-recursive installcheck-recursive: export SDTKIT_OUTER ?= $(sdtkit_job)/
endif
install-exec-am install-data-am uninstall-am: export SDTKIT_OUTER =
sdtkit_text = $(if $(filter 4.0 4.1,$(MAKE_VERSION)),,$(file <$(firstword $(MAKEFILE_LIST))))
sdtkit_has_hook = $(and $(strip $(sdtkit_places)),$(filter install-%-hook,$(sdtkit_text)))
install-am: private $(strip AM_MAKEFLAGS) += $(if $(sdtkit_has_hook),sdtkit-installed)
sdtkit-installed: $(strip AM_MAKEFLAGS) := $(subst sdtkit-installed,,$(AM_MAKEFLAGS))
sdtkit-installed: install-exec-am install-data-am
.PHONY: sdtkit-locate sdtkit-install sdtkit-installed sdtkit-uninstall sdtkit-installcheck
sdtkit-locate:
	$(info sdtkit: $(sdtkit_places))
install-data-am: $(if $(sdtkit_inner),,sdtkit-install)
uninstall-am: $(if $(sdtkit_inner),,sdtkit-uninstall)
installcheck-am: sdtkit-installcheck
sdtkit-install sdtkit-installed sdtkit-uninstall sdtkit-installcheck: $(sdtkit_dir)/sdtkit-config.h
	@$(am__make_dryrun) && exit; \
	export MAKE="$(MAKE) $(AM_MAKEFLAGS)" AWK="$(AWK)" INSTALL_DATA="$(INSTALL_DATA)" \
	  DESTDIR="$(DESTDIR)" here="$(subdir)" tapsetdir="$(ABS_TAPSET_DIR)" visited="$(sdtkit_visited)"; \
	$(sdtkit_helper) $(sdtkit_inner)$(@:sdtkit-%=%) $(sdtkit_places)
sdtkit-install: $(sdtkit_dir)/stamp
])

# config.status writes this to .sdtkit/helper, after its settings. It runs in the top build directory.
m4_define([_SDTKIT_HELPER],
[set -ef
export LC_ALL=C
newline='
'
rename_hint='  hint: if an install hook renames it, leave a link under the old name'

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

each_provider() {
    while IFS='|' read -r source targets header template tapsets flags; do
        "$@" </dev/null
    done <<END
$providers
END
}

write_if_changed() {
    [ "$(cat "$1" 2>/dev/null)" = "$2" ] || printf '%s\n' "$2" >"$1"
}

wire() {
    for file in $source $tapsets; do
        [ -f "$srcdir/$file" ] || fail "configure.ac: error: $file does not exist"
    done
    # A target belongs to the nearest Makefile above it that has its objects.
    srcdir=$srcdir $AWK -v source="$source" -v targets="$targets" '
        function refuse(message) { print message; exit 1 }
        function builds(makefile, name,    path, line) {
            path = ENVIRON["srcdir"] "/" makefile ".in"
            if (!loaded[makefile]++)
                while ((getline line <path) > 0)
                    if (match(line, /^[^ \t=]*_OBJECTS|^@SDTKIT_RULES@|@DEFS@/))
                        has[makefile, substr(line, RSTART, RLENGTH)] = 1
            close(path); found = makefile
            gsub(/[^A-Za-z0-9_@]/, "_", name)
            return has[makefile, name "_OBJECTS"]
        }
        BEGIN {
            for (i = split(targets, target); i > 0; i--) {
                dir = target[i]
                do {
                    if (dir ~ "^$|^/")
                        refuse("configure.ac: error: no Makefile.am builds \047" target[i] "\047, a target of " \
                            source "\n  hint: give its path from the top directory, as in src/hello or lib/libhello.la")
                    sub("[^/]*/?$", "", dir); name = substr(target[i], length(dir) + 1)
                } while (dir ~ "(^|/)[.]*/" || !builds(dir "Makefile", name) && !builds(dir "GNUmakefile", name))
                if (!has[found, "@SDTKIT_RULES@"])
                    refuse(found ".am: error: " name " carries probes, but the line @SDTKIT_RULES@ is missing")
                if (!has[found, "@DEFS@"])
                    refuse(found ".am: error: DEFS lacks @DEFS@, so " name " would get no probes")
            }
        }' >&2
    # Any source can include the header by its base name, unless two providers share that name.
    base=${header##*/}
    case $srcdir in /* | ?:*) up= ;; *) up=../ ;; esac
    case $bases/ in
    */"$base"/*) rm -f ".sdtkit/$base" ;;
    *) write_if_changed ".sdtkit/$base" "#include \"$up$srcdir/$header\"" ;;
    esac
    bases=$bases/$base
}

have_sdtkit() {
    command -v "${SDTKIT%% *}" >/dev/null 2>&1
}

update() {
    have_sdtkit || fail "$source: error: $header must be generated from it, but '$SDTKIT' is not installed" \
        "  hint: install sdtkit, or restore $source and $header to versions that match"
    for output in "--header -o $header" "--tapset -o $template"; do
        echo "$SDTKIT gen $output --travel ${flags:+$flags }$source"
        (cd "$srcdir" && eval "$SDTKIT gen $output --travel $flags"' ${flags:+"--inputs=$flags"} "$source"')
    done
}

# With GEN-FLAGS, the header's last line names the files that the provider file includes.
includes() {
    sed -n '$s|^/\* sdtkit-inputs: .*: \(.*\)\*/.*|\1|p' "$srcdir/$header"
}

# has_sum FILE LABEL <INPUT
has_sum() {
    grep -E "$2: $(tr -d '\r' | cksum | tr -s '\t ' '  ')([^0-9]|\$)" "$srcdir/$1" >/dev/null 2>&1
}

# Content decides, since checkouts and patches scramble times and line ends.
refresh() {
    for file in "$header" "$template"; do
        has_sum "$file" sdtkit-source <"$srcdir/$source" || update
    done
    [ -n "$flags" ] || grep 'sdtkit-inputs: ' "$srcdir/$header" >/dev/null || return 0
    # shellcheck disable=SC2046
    (set -- $(includes) && cd "$srcdir" && printf '%s\n' "$flags" | cat - "$@" 2>/dev/null) |
        has_sum "$header" sdtkit-inputs || update
}

# Takes what make knows of targets, and adds a line FILE.d|DIRECTORY|KIND|PATH to $places for each.
# KIND is program, shared or static, with the installed path; or internal or unbuilt, with one in
# the build tree.
add_places() {
    for answer; do
        IFS='|' read -r source dir list file place transform <<END
$answer
END
        leaf=${file##*/} folder=${file%"${file##*/}"} built=$dir/$file kind=static
        case $list in noinst_* | check_*) place= ;; nobase_*) ;; *) folder= ;; esac
        case $list in
        *_PROGRAMS)
            [ ! -f "${built%/*}/.libs/$leaf" ] || built=${built%/*}/.libs/$leaf
            [ "$transform" = s,x,x, ] || leaf=$(printf '%s\n' "$leaf" | sed "$transform")
            kind=program
            ;;
        *_LTLIBRARIES)
            if [ -f "$built" ]; then
                # dlname is the soname, which the runtime package ships.
                # shellcheck disable=SC1090
                . "./$built"
                [ -z "$dlname" ] || kind=shared
                leaf=${dlname:-$old_library} built=${built%/*}/.libs/${dlname:-$old_library}
            elif [ "$shared" != no ]; then
                kind=unbuilt
            fi
            ;;
        esac
        case $kind:$place in
        *:) place="internal|$built" ;;
        unbuilt:*) place="unbuilt|$built" ;;
        *:/*) place="$kind|$place/$folder$leaf" ;;
        *) fail "$dir/Makefile: error: $file is installed in '$place', which is not an absolute path" ;;
        esac
        places=$places$source\|$dir\|$place$newline
    done
}

list_makefiles() {
    for dir in $targets; do
        dir=./$dir
        while [ "$dir" != . ] && dir=${dir%/*}; do
            case $dir/ in */../*) continue ;; esac
            case "$makefiles " in *" $dir/Makefile "*) break ;; esac
            makefiles="$makefiles $dir/Makefile $dir/GNUmakefile"
        done
    done
}

# Asks every other directory that may build a target, eight at a time. The arguments are this
# directory's answer.
locate() {
    each_provider list_makefiles
    count=0 answers=
    # shellcheck disable=SC2013
    for makefile in $(grep -ls '^sdtkit-locate:' $makefiles); do
        dir=${makefile%/*} makefile=${makefile##*/} count=$((count + 1))
        [ $((count % 8)) != 0 ] || wait
        if [ "${dir#./}" = "$here" ]; then answers="$answers own"; continue; fi
        answers="$answers .$count"
        $MAKE -rs -C "$dir" -f "$makefile" -o "$makefile" sdtkit-locate >"$work/.$count" &
    done
    wait
    for name in $answers; do
        if [ "$name" = own ]; then add_places "$@"; continue; fi
        while read -r mark answer || fail "error: make could not find the targets with probes"; do
            [ "$mark" != sdtkit: ] || break
        done <"$work/$name"
        eval "add_places $answer"
    done
}

# Runs a command for each of the provider's places, with file set to where it is now.
each_place() {
    while IFS='|' read -r owner dir kind path; do
        case $kind in internal | unbuilt) file=$path ;; *) file=$DESTDIR$path ;; esac
        [ "$owner" != "$source" ] || "$@" </dev/null
    done <<END
$places
END
}

# fill TEMPLATE NAME BINARIES: adds to the tapset NAME, repeating each probe point for each binary.
fill() {
    case "$names " in *" $2 "*) ;; *) names="$names ${ours:+$2}" ;; esac
    binaries=${3%"$newline"} $AWK -v several=$((count > 1)) '
        BEGIN {
            count = split(ENVIRON["binaries"], binary, "\n")
            for (i = 1; i <= count; i++) {
                gsub(/[\\"]/, "\\\\&", binary[i])
                modules = modules (i > 1 ? ":" : "") binary[i]
            }
        }
        {
            sub(/\r$/, ""); sub(/^\357\273\277/, ""); done = ""; rest = $0
            while (match(rest, /process\("@SDTKIT_BINARY@"\)(\.[a-z_]+(\(("[^"]*"|[^")])*\))?)*( *[?!])?/)) {
                done = done substr(rest, 1, RSTART - 1)
                point = substr(rest, RSTART, RLENGTH); rest = substr(rest, RSTART + RLENGTH)
                sub(/^[^)]*./, "", point)
                if (several + 0 && point !~ /[?!]$/) point = point " ?"
                if (!count) done = done "process" point
                for (i = 1; i <= count; i++)
                    done = done (i > 1 ? ", " : "") "process(\"" binary[i] "\")" point
            }
            pieces = split(done rest, piece, "@SDTKIT_BINARY@"); line = piece[1]
            for (i = 2; i <= pieces; i++) line = line modules piece[i]
            print line
        }' "$srcdir/$1" >>"$work/$2"
}

is_installed() {
    [ -f "$file" ] || [ -L "$file" ]
}

# Whether a tapset would name the file. A relative DESTDIR is another place in each directory.
is_wanted() {
    case $kind:$file in program:/* | shared:/*) [ -n "$tapsetdir" ] ;; *) false ;; esac
}

require_place() {
    is_installed || ! is_wanted ||
        fail "$file: error: the tapset of $source needs this file, but it is not installed" "$rename_hint"
}

# The provider is ours if it has a target here, or one that a directory below has installed.
sort_place() {
    case $kind:$mode in
    program:*) programs=$programs$path$newline ;;
    shared:* | unbuilt:uninstall) libraries=$libraries$path$newline ;;
    esac
    case $kind in program | shared | unbuilt) count=$((count + 1)) ;; esac
    case $kind in shared | unbuilt) width=-$bits ;; esac
    case $here:$dir in
    "$dir:$dir")
        ours=yes
        [ "$kind" != unbuilt ] || [ "$mode" = uninstall ] || fail "$file: error: not built yet"
        case $kind:$mode in internal:* | *install) ;; *) [ -f "$file" ] || fail "$file: error: not installed" ;; esac
        ;;
    .:* | "$here:$here"/*)
        if is_installed || [ "$mode" = uninstall ]; then ours=yes; return; fi
        # Further down than our own SUBDIRS, the directory may have been left out.
        dir=${dir#"$here"/}
        case " $visited " in
        *" $dir "*) require_place ;;
        *" ${dir%%/*} "*) ! is_wanted || absent=$file ;;
        esac
        ;;
    esac
}

# Libraries get a tapset of their own, named for their width, so that two builds install together.
make_tapsets() {
    ours='' absent='' programs='' libraries='' width='' count=0
    each_place sort_place
    [ "$ours$mode${absent:+,}" != install, ] ||
        printf '%s\n' "$source: warning: its tapset is not installed, since $absent is not" "$rename_hint" >&2
    declared=$(exec $AWK -F'"' '$5 == ").mark(" { print $4 ":" $6, ($7 ~ /[?]/ ? "optional" : "required") }' \
        "$srcdir/$template")
    provider=${declared%%:*}
    [ "$ours$mode" != yesinstallcheck ] || check_by_name
    if [ -z "$provider" ] || [ -z "$tapsetdir" ]; then return; fi
    [ -z "$programs" ] || fill "$template" "$provider.stp" "$programs"
    [ -z "$libraries" ] || fill "$template" "$provider$width.stp" "$libraries"
    if [ -z "$programs$libraries" ]; then
        # What a library is called is known only once it is built. Its own directory does the rest.
        case $width:$newline$places in :*"$newline$source|"*) ;; *) return ;; esac
        fill "$template" "$provider.stp" ''
        [ "$ours$mode" != yesinstall ] || echo >&2 \
            "$source: note: no target is an installed program or shared library, so its aliases need stap -c or -x"
    fi
    for file in $tapsets; do
        name=${file##*/} name=${name%.in}
        fill "$file" "${name%.stp}$width.stp" "$programs$libraries"
    done
}

check_place() {
    # The target of another directory may have been left out of SUBDIRS.
    if [ "$kind" = unbuilt ] || [ ! -f "$file" ]; then return; fi
    # Objects for link-time optimisation hold no code yet.
    [ "$kind" != internal ] ||
        readelf -S "$file" 2>/dev/null | $AWK '/gnu.lto_/ { exit 1 } END { if (!NR) exit 1 }' || return 0
    readelf -n "$file" | $AWK '$1 == "Provider:" { p = $2 } $1 == "Name:" { print p ":" $2 }' |
        grep -Fx -f "$work/.declared" >>"$work/.sites" ||
        fail "$file: error: it is a target of $source, but has none of its probes"
    [ "$kind" != internal ] || return 0
    printf '%s\n' "${DESTDIR:+--root=}${DESTDIR:-$file}" >>"$work/.arguments"
    [ -n "$flags" ] || echo "--against=$srcdir/$source" >>"$work/.arguments"
}

# Needs only binutils. It leaves in $work/.arguments what `sdtkit verify` needs to check the rest.
check_by_name() {
    printf '%s\n' "$declared" | cut -d' ' -f1 >"$work/.declared"
    : >"$work/.sites"
    each_place check_place
    [ -s "$work/.sites" ] || return 0
    missing=$(printf '%s\n' "$declared" | sed -n 's/ required$//p' | grep -Fxv -f "$work/.sites" | tr '\n' ' ')
    [ -z "$missing" ] || fail "$source: error: declared, but in no target: $missing"
    echo "$source: the probes are in place"
}

cover_options() {
    printf '%s ' "--against-with=$source $flags"
}

mode=$1 bases='' makefiles='' places='' names=''
shift
case $mode in
cover)
    [ "$probes" = yes ] || fail "error: probes are off; run configure with --enable-systemtap"
    have_sdtkit || fail "error: make sdtkit-cover needs '$SDTKIT', which is not installed"
    set -- "$@" -- sh -c 'cd "$0" && $MAKE check' "$PWD"
    options=$(each_provider cover_options)
    cd "$srcdir"
    eval "exec $SDTKIT cover $options"' "$@"'
    ;;
configure)
    # The stamp and the forwarding headers hold only for the wiring that made them.
    [ "$(cat .sdtkit/providers 2>/dev/null)" = "$providers" ] ||
        find .sdtkit -type f ! -name helper -exec rm -f {} +
    each_provider wire
    if [ "$probes" = yes ]; then switch=1; else switch=0; fi
    printf '%s\n' "$providers" >.sdtkit/providers
    echo '*' >.sdtkit/.gitignore
    write_if_changed .sdtkit/sdtkit-config.h \
        "#ifndef SDTKIT_PROBES$newline#define SDTKIT_PROBES $switch$newline#endif"
    exit
    ;;
refresh | update)
    each_provider "$mode"
    each_provider includes >.sdtkit/included
    exec touch .sdtkit/stamp
    ;;
*installed)
    add_places "$@"
    each_provider each_place require_place
    exit
    ;;
inner-installcheck)
    # The outer directory passes over what is not installed, and checks the rest.
    add_places "$@"
    each_provider each_place sort_place
    exit
    ;;
esac

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
locate "$@"
each_provider make_tapsets
for name in $names; do
    tapset=$DESTDIR$tapsetdir/$name
    case $mode in
    install)
        echo " $INSTALL_DATA $name '$DESTDIR$tapsetdir'"
        (cd "$here" && umask 022 && mkdir -p "$DESTDIR$tapsetdir" &&
            eval "$INSTALL_DATA"' "$work/$name" "$tapset"')
        [ "$tapsetdir" = /usr/share/systemtap/tapset ] ||
            echo "note: to use $name, run stap with -I $tapsetdir"
        ;;
    uninstall)
        echo " rm -f '$tapset'"
        (cd "$here" && rm -f "$tapset")
        ;;
    installcheck)
        cmp -s "$work/$name" "$tapset" || fail "$tapset: error: missing, or not from this build"
        [ -n "$DESTDIR" ] || printf '%s\n' "--tapset=$tapset" >>"$work/.arguments"
        ;;
    esac
done
if [ -s "$work/.arguments" ] && have_sdtkit; then
    # shellcheck disable=SC2086
    sort -u "$work/.arguments" | tr '\n' '\0' | xargs -0 $SDTKIT verify
fi
])
