#!/usr/bin/env bats

load ../lib/common
load ../lib/autotools
load ../lib/heapsort

distcheck_on_and_off() {
    ./configure -q
    for switch in enable disable; do
        make -s -j2 distcheck DISTCHECK_CONFIGURE_FLAGS="-q --$switch-systemtap SDTKIT=not-installed"
    done
}

@test "heapsort passes distcheck, with probes on and off" {
    copy_heapsort .
    distcheck_on_and_off
}

@test "a recursive libtool package passes distcheck, with probes on and off" {
    make_libtool_package
    distcheck_on_and_off
}

@test "sdtkit passes distcheck" {
    "$SRCDIR/configure" -q
    # The tests themselves run elsewhere. One proves that the tarball has their harness.
    make -s -j2 distcheck DISTCHECK_CONFIGURE_FLAGS='-q --enable-systemtap CFLAGS=-O0' \
        TESTS=tests/example/heapsort.bats
}

@test "sdtkit's tarball has every committed file" {
    git -C "$SRCDIR" ls-files --error-unmatch configure.ac || skip_for_lack "a git checkout of sdtkit"
    "$SRCDIR/configure" -q
    make -s distdir distdir=tarball
    assert_equal "$(comm -23 <(git -C "$SRCDIR" ls-files | grep -v '^\.' | sort) \
        <(find tarball -type f -printf '%P\n' | sort))" ""
}
