# shellcheck shell=sh
# usage: sh trace.sh CONFIGURE.AC [-I DIRECTORY]... <sdtkit.m4
# Prints a line MACRO FILE LINE ARGUMENT..., separated by \037, for each call that init cares about.
# It writes nothing in the project, whose own aclocal.m4 may be missing or old.
set -eu
configure=$1
shift

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM

# The project's warnings are not our business.
quietly() {
    "$@" 2>"$work/log" || { cat "$work/log" >&2 && exit 1; }
}

# A project that uses the installed macros can be read even if aclocal does not find those.
mkdir "$work/macros"
tee "$work/macros/sdtkit.m4" >"$work/before.m4"
export ACLOCAL_PATH="${ACLOCAL_PATH:+$ACLOCAL_PATH:}$work/macros"
echo 'm4_define([SDTKIT_PACKAGE])' >>"$work/before.m4"
echo 'm4_ifdef([AC_PACKAGE_TARNAME],
    [SDTKIT_PACKAGE(AC_PACKAGE_TARNAME, m4_expand([AC_PACKAGE_VERSION]))])' >"$work/after.m4"
: >"$work/aclocal.m4"

autom4te="${AUTOM4TE:-autom4te} --no-cache"
export AUTOM4TE="$autom4te" WARNINGS=none
# shellcheck disable=SC2086
quietly ${ACLOCAL:-aclocal} --force --output="$work/aclocal.m4" "$@"

separator=$(printf '\037')
set --
for macro in AC_ARG_ENABLE AC_ARG_WITH AC_CONFIG_FILES AC_CONFIG_HEADERS AC_CONFIG_MACRO_DIR_TRACE \
    AC_OUTPUT AC_PROG_CXX AM_CONDITIONAL AM_INIT_AUTOMAKE SDTKIT_INIT SDTKIT_PACKAGE \
    SDTKIT_PROVIDER _AM_SET_OPTION m4_include; do
    set -- "$@" "--trace=$macro:\$n$separator\$f$separator\$l$separator\${$separator}%"
done
# shellcheck disable=SC2086
quietly $autom4te --language=Autoconf-without-aclocal-m4 "$@" \
    "$work/aclocal.m4" "$work/before.m4" "$configure" "$work/after.m4"
