#!/usr/bin/env bats
# `make rpm` from a tarball as an ordinary user, and a later rpm.

load ../lib/common
load ../lib/debian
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

@test "rpm 4.20 builds heapsort with probes on and off, and fails on a missing one" {
    command -v micromamba || skip_for_lack "micromamba, which installs rpm 4.20"
    local tools=$SDTKIT_CACHE/conda/rpm-tools
    [ -x "$tools/bin/rpmbuild" ] || micromamba create -q -y -p "$tools" -c conda-forge 'rpm-tools=4.20' ||
        skip_for_download "rpm 4.20"
    rpmbuild() {
        "$tools/bin/rpmbuild" -D '_prefix /usr' "$@"
    }
    assert_contains "$(rpmbuild --version)" 4.20
    make_tarball .
    build_rpm . "$HEAPSORT_SPEC" --with sdtkit
    assert_probes_on heapsort.rpm
    build_rpm . "$HEAPSORT_SPEC" --define 'sdt 0'
    assert_probes_off heapsort.rpm
    make_tarball . /HEAPSORT_INPUT_DONE/d
    run -1 build_rpm . "$HEAPSORT_SPEC"
    assert_contains "$output" "error: missing probe heapsort:input_done"
}
