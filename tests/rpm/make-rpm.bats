#!/usr/bin/env bats
# `make rpm` from a tarball as an ordinary user.

load ../lib/common
load ../lib/heapsort
load ../lib/rpm

teardown() {
    rm -rf "${home-}"
}

@test "make rpm builds and verifies all three packages, as an ordinary user" {
    # bats's own directories are private to the user who runs it.
    home=$(mktemp -d)
    "$SRCDIR/configure" -q
    make -s distdir distdir=sdtkit
    mv sdtkit "$home"
    local as_user=(env HOME="$home")
    if [ "$(id -u)" = 0 ]; then
        chown -R nobody "$home"
        as_user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "${as_user[@]}")
    fi
    cd "$home/sdtkit"
    "${as_user[@]}" PATH=/usr/bin:/bin sh -c './configure -q CFLAGS=-O0 && make -s -j2 rpm'
    assert_probes_on rpms/sdt-on/heapsort-1.0-*.rpm
    assert_probes_off rpms/sdt-off/heapsort-1.0-*.rpm
    assert_rpmlint_passes rpms/sdtkit/*.rpm rpms/sdtkit/source/*.rpm
    assert_rpmlint_passes rpms/sdt-on/source/*.rpm

    # Libraries are required by soname, since each distribution has its own names for their packages.
    run -0 rpm -qp --requires rpms/sdtkit/sdtkit-{,tracing-}[0-9]*.rpm
    sed -n 's/^#define .*_SONAME "\(.*\)"$/\1/p' config.h | while read -r soname; do
        assert_contains "$output" "$soname"
    done
    assert_equal "$(grep -Ev '\.so|^(sdtkit|rpmlib|rtld)\(|^/' <<<"$output")" ""
    # These belong to the filesystem package.
    run -1 grep -Ex '/usr/share/(aclocal|bash-completion(/completions)?|man(/man.)?)|.*/pkgconfig' \
        <(rpm -qlp rpms/sdtkit/*.rpm)

    cd "$BATS_TEST_TMPDIR"
    unpack() {
        rpm2cpio "$home/sdtkit/rpms/sdtkit/$1"-[0-9]*.rpm | cpio --quiet -id
    }
    unpack sdtkit
    usr/bin/sdtkit verify --strict "$home"/sdtkit/rpms/sdt-on/*.rpm
    cmp usr/share/aclocal/sdtkit.m4 "$SRCDIR/m4/sdtkit.m4"
    [ ! -e usr/bin/heapsort ]
    run -2 usr/bin/sdtkit cover --help
    unpack sdtkit-tracing
    unpack libsdtkit
    unpack libsdtkit-devel
    cc -Iusr/include "$SRCDIR"/examples/libsdtkit/*.c "$PWD"/usr/lib*/libsdtkit.so -o example
    LD_LIBRARY_PATH=usr/lib64:usr/lib usr/bin/sdtkit cover -- ./example
}
