# What the tests of `sdtkit init` share.

load ../lib/common
load ../lib/autotools

# The user's own git settings, such as a global ignore list, must not change a result.
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 XDG_CONFIG_HOME=/nonexistent

# Shows the command's output only if it fails.
quietly() {
    local log=$BATS_TEST_TMPDIR/quiet.log
    "$@" >"$log" 2>&1 </dev/null || fail "failed: $*" "$(tail -n 40 "$log")"
}

# Runs a command or function on a PATH that has neither sdtkit nor dtrace.
without_sdtkit() (
    rm -rf "${BATS_TEST_TMPDIR:?}/bin"
    hide_sdtkit_and_dtrace
    "$@"
)

# build_rpms FOLDER SPEC TARBALL [RPMBUILD-OPTION]...
build_rpms() {
    "$SRCDIR/build-aux/build-rpm" "$@"
}

# check_rpms SPEC TARBALL PROVIDER-FILE [RPMBUILD-OPTION]...: leaves the folders rpm-on and rpm-off.
check_rpms() {
    local spec=$1 tarball=$2 provider_file=$3 folder=$BATS_TEST_TMPDIR/rpm
    shift 3
    without_sdtkit build_rpms "$folder-on" "$spec" "$tarball" "$@"
    sdtkit verify --against "$provider_file" "$folder-on"/*.rpm
    rpm -qlp "$folder-on"/*.rpm | grep -q '^/usr/share/systemtap/tapset/.*\.stp$'
    rpm -qRp "$folder-on"/source/*.rpm | grep -qx systemtap-sdt-devel

    without_sdtkit build_rpms "$folder-off" "$spec" "$tarball" --define 'sdt 0' "$@"
    sdtkit verify --none "$folder-off"/*.rpm
    assert_lacks "$(rpm -qRp "$folder-off"/source/*.rpm)" systemtap
}

# make_project [CONFIGURE-LINES]: enters a package "demo" with the program src/demo.
make_project() {
    mkdir "$BATS_TEST_TMPDIR/demo"
    cd "$BATS_TEST_TMPDIR/demo" || return
    write configure.ac <<END
AC_INIT([demo], [1.0])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Werror])
AC_PROG_CC
${1-}
AC_CONFIG_FILES([Makefile src/Makefile])
AC_OUTPUT
END
    write Makefile.am <<<'SUBDIRS = src'
    write src/Makefile.am <<<'bin_PROGRAMS = demo'
    write src/demo.c <<<'int main(void) { return 0; }'
}

# probed_main FILE CALL [HEADER]
probed_main() {
    printf '#include "%s"\nint main(void) { %s; return 0; }\n' "${3:-probes.h}" "$2" | write "$1"
}

# Builds out of tree with probes on, and installs into ../root.
build_with_probes() {
    local source=$PWD
    quietly autoreconf -i
    mkdir ../build
    quietly env -C ../build "$source/configure" --prefix=/usr --enable-systemtap "$@"
    quietly make -C ../build -j2
    quietly make -C ../build install DESTDIR="$BATS_TEST_TMPDIR/root"
    sdtkit verify --root ../root
}

installed_probes() {
    sdtkit list --format=names "../root/usr/$1" | xargs
}

# Prints the name, mode and checksum of everything here.
snapshot() {
    find . -name .git -prune -o -printf '%p %m %l\n' -type f -exec cksum {} + | sort
}

# refuses OPTION...: init fails, changes nothing, and leaves its message in $stderr.
# shellcheck disable=SC2154
refuses() {
    local before
    before=$(snapshot)
    run -2 --separate-stderr sdtkit init "$@"
    assert_equal "$output" ''
    assert_equal "$(snapshot)" "$before"
}
