#!/usr/bin/env bats

load ../lib/common

@test "two builds in different directories install identical files" {
    "$SRCDIR/configure" -q
    make -s distdir distdir=inside
    mkdir -p elsewhere/build
    cp -a inside elsewhere/source
    (cd inside && ./configure -q && make -s -j2 install DESTDIR="$BATS_TEST_TMPDIR/first") >/dev/null
    (cd elsewhere/build && ../source/configure -q && make -s -j2 install DESTDIR="$BATS_TEST_TMPDIR/second") >/dev/null
    assert_contains "$(readelf -S first/usr/local/bin/sdtkit)" .debug_info
    diff -r first second
}
