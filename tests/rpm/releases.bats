#!/usr/bin/env bats
# The oldest and the newest rpm that we support, from its source and from other releases of Debian.

load ../lib/common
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

# build_rpm_4_14 SOURCE PREFIX. OpenSSL 3 has no MD2, which no package uses.
build_rpm_4_14() {
    cp -r "$1" source && cd source && autoreconf -i &&
        ./configure -q --prefix="$2" --with-crypto=openssl --with-external-db --enable-zstd \
            --disable-plugins --disable-nls --disable-dependency-tracking \
            CFLAGS='-O0 -w -DEVP_md2=EVP_md_null' LUA_CFLAGS="$(pkg-config --cflags lua5.1)" LUA_LIBS=-llua5.1 &&
        make -s -j"$(nproc)" && make -s install DESTDIR="$PWD/../stage" &&
        cd .. && mv "stage$2"/* . && rm -rf source stage
}

# No release of Debian that mirrors still carry has RHEL 8's rpm.
use_rpm_4_14() {
    local source=$SDTKIT_CACHE/sources/rpm-4.14
    tools=$SDTKIT_CACHE/rpm/4.14
    cached "$source" git clone -q --depth 1 --branch rpm-4.14.3-release \
        https://github.com/rpm-software-management/rpm . || skip_for_download "the source of rpm 4.14"
    cached "$tools" build_rpm_4_14 "$source" "$tools"
    # It has no --load, so those files become the user's own macros.
    rpmbuild() {
        local home=$BATS_TEST_TMPDIR arguments=()
        : >"$home/.rpmmacros"
        # RHEL's macros empty the buildroot that a failed build has left, and upstream's do not.
        rm -rf top/BUILDROOT
        while [ $# -gt 0 ]; do
            case $1 in
            --load) cat "$2" >>"$home/.rpmmacros" && shift ;;
            *) arguments+=("$1") ;;
            esac
            shift
        done
        HOME=$home "$tools/bin/rpmbuild" -D '_prefix /usr' -D "_dbpath $home/db" -D '_tmppath /tmp' \
            "${arguments[@]}"
    }
    assert_contains "$(rpmbuild --version)" "version 4.14"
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

@test "rpm 4.14 builds from the template and with the macros" {
    use_rpm_4_14
    assert_template_works
    assert_macros_work
    sed -i '/bcond\|global sdt/d; s/^%if %{sdt}/%if 1/' heapsort.spec
    run ! build_with_macros
    assert_contains "$output" "the sdt macros need the switch"
}

@test "rpm 4.14 builds sdtkit.spec as for RHEL 8, and that sdtkit reads packages with its librpm" {
    use_rpm_4_14
    "$SRCDIR/configure" -q
    make -s dist
    PKG_CONFIG_PATH=$tools/lib/pkgconfig LIBRARY_PATH=$tools/lib \
        build_rpm . "$SRCDIR/spec/sdtkit.spec" -D 'rhel 8' -D 'optflags -O0'
    [ ! -e sdtkit-tracing.rpm ]
    assert_contains "$(rpm -qp --requires sdtkit.rpm)" librpm.so.8
    rpm2cpio sdtkit.rpm | cpio --quiet -id
    make_tarball .
    for payload in w6.gzdio w2.xzdio w3.zstdio; do
        build_rpm . "$HEAPSORT_SPEC" -D "_binary_payload $payload"
        LD_LIBRARY_PATH=$tools/lib usr/bin/sdtkit verify --strict --against "$SRCDIR/heapsort/probes.d" heapsort.rpm
    done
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
