#!/usr/bin/env bats
# The oldest and the newest rpm that we support, from other releases of Debian.

load ../lib/common
load ../lib/autotools
load ../lib/debian
load ../lib/heapsort
load ../lib/rpm

# unpack_rpm DIRECTORY: makes rpm's programs run from there, with their own C library.
unpack_rpm() {
    local arch libraries file
    arch=$(dpkg --print-architecture)
    mkdir -p debs/partial
    private_apt "$arch" apt-get -qq -y -d -o "Dir::Cache::Archives=$PWD/debs" --no-install-recommends \
        install rpm || return
    for file in debs/*.deb; do dpkg-deb -x "$file" . || return; done
    libraries=$(dirname "$(find . -name libc.so.6 -printf %P)")
    for file in usr/bin/rpm* usr/lib/rpm/{elfdeps,rpmdeps}; do
        [ -L "$file" ] || [ "$(head -c4 "$file")" != $'\x7fELF' ] ||
            patchelf --set-interpreter "$1/$(echo "$libraries"/ld-linux*)" --force-rpath \
                --set-rpath "$1/$libraries:$1/usr/${libraries#usr/}" "$file" || return
    done
}

# use_rpm SUITE VERSION
use_rpm() {
    tools=$SDTKIT_CACHE/rpm/$1
    SUITE=$1 cached "$tools" unpack_rpm "$tools" || skip_for_download "the rpm of Debian $1"
    rpmbuild() {
        RPM_CONFIGDIR=$tools/usr/lib/rpm MAGIC=$tools/usr/lib/file/magic.mgc "$tools/usr/bin/rpmbuild" \
            -D '_buildshell /usr/bin/env -u MAGIC /bin/sh' \
            -D "_dbpath $BATS_TEST_TMPDIR/db" -D "__rpmuncompress $tools/usr/bin/rpmuncompress" "$@"
    }
    assert_contains "$(rpmbuild --version)" "version $2"
}

# These take rpmbuild's options.
assert_template_works() {
    make_tarball .
    for check in without with; do
        build_rpm . "$HEAPSORT_SPEC" --$check sdtkit "$@" --define 'sdt 0'
        assert_probes_off heapsort.rpm
        build_rpm . "$HEAPSORT_SPEC" --$check sdtkit "$@"
        assert_probes_on heapsort.rpm
    done
    make_tarball . /HEAPSORT_INPUT_DONE/d
    run -1 build_rpm . "$HEAPSORT_SPEC" "$@"
    assert_contains "$output" "error: missing probe heapsort:input_done"
    mkdir suite && cd suite && stage_libtool_package
    assert_checks_pass 'cp /bin/true usr/sbin/extra'
    assert_checks_fail /usr/bin/one 'cp /bin/true usr/bin/one'
    cd ..
}

assert_macros_work() {
    stage_rpm_macros
    make_tarball .
    build_with_macros "$@" --without sdt
    assert_probes_off heapsort.rpm
    build_with_macros "$@"
    assert_probes_on heapsort.rpm
    assert_contains "$(rpm -qp --provides heapsort.rpm)" "sdt(heapsort:heap_place)"
    make_tarball . /HEAPSORT_INPUT_DONE/d
    run -1 build_with_macros "$@"
    assert_contains "$(grep error: <<<"$output")" heapsort:input_done
}

@test "rpm 4.16 builds from the template and with the macros" {
    use_rpm bullseye 4.16
    assert_template_works
    assert_macros_work
}

@test "rpm 6 builds v6 packages from the template and with the macros" {
    use_rpm sid 6.
    assert_template_works -D '_rpmformat 6'
    assert_macros_work -D '_rpmformat 6'
}

@test "v6 packages are read with each compressor, and refused when damaged" {
    use_rpm sid 6.
    make_tarball .
    for payload in w6.gzdio w2.xzdio w3.zstdio w.ufdio; do
        build_rpm . "$HEAPSORT_SPEC" -D '_rpmformat 6' -D "_binary_payload $payload"
        sdtkit verify --strict --against "$SRCDIR/heapsort/probes.d" heapsort.rpm
    done
    grep -q 07070X heapsort.rpm
    sed -i 's/heap_place/heap_plaCe/' heapsort.rpm
    run -2 sdtkit verify heapsort.rpm
    assert_contains "$output" "does not match its digest"
}
