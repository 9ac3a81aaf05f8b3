#!/usr/bin/env bats
# Real projects that have their own dtrace rules.
# shellcheck disable=SC2016,SC2034,SC2317

load real

@test "memcached: Automake, and dtrace rules of its own; on to RPMs from its own spec" {
    fetch_project memcached
    enter_copy memcached
    sdtkit init
    [ ! -e probes.d ]
    quietly autoreconf -fi
    quietly ./configure --prefix=/usr --enable-dtrace --disable-docs CFLAGS='-O1 -w' \
        DTRACE="$(command -v sdtkit-dtrace)"
    quietly make -j2 install installcheck DESTDIR="$BATS_TEST_TMPDIR/root"
    assert_contains "$(sdtkit verify --root ../root --against memcached_dtrace.d)" '1 tapset'
}
