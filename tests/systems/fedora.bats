#!/usr/bin/env bats
# A stand-in for Fedora: rpm 4.20, the newest gcc, Fedora's flags and debuginfo packages.

load systems

use_fedora() {
    use_newest_gcc
    use_newest_clang
    conda_packages rpm-tools=4.20
    add_tool rpmbuild "$CONDA_DIR/bin/rpmbuild" --load "$SRCDIR/tests/systems/fedora.macros"
    assert_contains "$(rpmbuild --version)" 4.20
}

assert_built_as_in_fedora() {
    run -0 readelf -hdSW "$1"
    assert_contains "$output" "Position-Independent Executable"
    assert_contains "$output" BIND_NOW
    assert_contains "$output" .gnu_debuglink
    assert_lacks "$output" .debug_info
}

@test "sdtkit's RPMs build without a warning, and do the main job" {
    mkdir dist
    (cd dist && "$SRCDIR/configure" -q && make -s dist)
    use_fedora
    sh "$SRCDIR/build-aux/build-rpm" rpms "$SRCDIR/spec/sdtkit.spec" dist/sdtkit-*.tar.gz
    assert_contains "$(<rpms/rpmbuild.log)" -flto=auto
    assert_no_warnings rpms/rpmbuild.log
    ls rpms/{sdtkit,sdtkit-tracing,libsdtkit}-debuginfo-*.rpm
    for package in rpms/*.rpm; do
        rpm2cpio "$package" | cpio --quiet -id
    done
    assert_built_as_in_fedora usr/bin/sdtkit
    PATH=$PWD/usr/bin:$PATH

    assert_packaging_works
    assert_built_as_in_fedora package/usr/bin/heapsort
    sdtkit verify --strict --against "$SRCDIR/heapsort/probes.d" heapsort*.rpm
    assert_tracing_works package/usr/bin/heapsort
    assert_library_works usr/include "$PWD/usr/lib64"

    "$SRCDIR/tests/newcomer/main-job" adopter
    ls adopter/on/*/shop-debuginfo-*.rpm
    rpm2cpio adopter/on/*/shop-1.0-*.rpm | cpio --quiet -id
    sdtkit cover --against adopter/probes.d -- usr/bin/shop
}

@test "the template's own check works there, with probes on and off" {
    use_fedora
    make_tarball .
    build_rpm . "$HEAPSORT_SPEC"
    assert_probes_on heapsort.rpm
    build_rpm . "$HEAPSORT_SPEC" --define 'sdt 0'
    assert_probes_off heapsort.rpm
    make_tarball . /HEAPSORT_INPUT_DONE/d
    run -1 build_rpm . "$HEAPSORT_SPEC"
    assert_contains "$output" "missing probe heapsort:input_done"
}
