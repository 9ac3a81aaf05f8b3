#!/usr/bin/env bats
# The newest clang, and the oldest and newest autotools.

load systems

@test "the newest clang builds everything without a warning" {
    use_newest_clang
    add_compiler "$TOOLS/clang" -Qunused-arguments
    build_here CFLAGS=-O0
    assert_no_warnings make.log
    assert_packaging_works
    assert_tracing_works package/usr/bin/heapsort
    assert_library_works usr/include "$PWD/usr/lib"
}

# assert_autotools_work PACKAGE=VERSION...: on sdtkit's own build files, and on an adopter's.
assert_autotools_work() {
    conda_packages "$@"
    PATH=$CONDA_DIR/bin:$PATH
    assert_contains "$(autoconf --version)" "${1#*=}"

    copy_source source
    (cd source && ACLOCAL_PATH=/usr/share/aclocal autoreconf -fi -Wall,error && ./configure -q)

    cd source/heapsort || return
    ./configure -q --enable-systemtap
    make -s distcheck DISTCHECK_CONFIGURE_FLAGS=--enable-systemtap
    cd ../..
    "$SRCDIR/tests/newcomer/main-job" adopter
}

@test "autoconf 2.69, automake 1.16.1 and make 4.2.1, as in RHEL 8" {
    assert_autotools_work autoconf=2.69 automake=1.16.1 make=4.2.1
}

@test "autoconf 2.72, automake 1.19 and make 4.4.1" {
    assert_autotools_work autoconf=2.72 automake=1.19 make=4.4.1
}
