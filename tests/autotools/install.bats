#!/usr/bin/env bats
# Installing and checking a program and its tapset.

load ../lib/common
load ../lib/autotools
load ../lib/heapsort

setup_file() {
    copy_heapsort "$BATS_FILE_TMPDIR/package"
}

configure() {
    "$BATS_FILE_TMPDIR/package/configure" -q --enable-systemtap "$@"
}

@test "under /usr, the installed tapset is tapset/heapsort.stp" {
    configure --prefix=/usr --with-tapset-install-dir
    (umask 077 && make -s install installcheck DESTDIR="$PWD/a stage")
    diff <(grep -v '^ *\(//\|/\?\*\)' "a stage/usr/$TAPSETS/heapsort.stp") \
        <(grep -v '^ *\(//\|/\?\*\)' "$SRCDIR/tapset/heapsort.stp")
    assert_equal "$(stat -c %a "a stage/usr/$TAPSETS/heapsort.stp")" 644
}

@test "the tapset follows make install prefix=... and --program-prefix" {
    configure --program-prefix=my-
    prefix="$PWD/this & that"
    make -s install installcheck prefix="$prefix"
    run -0 stap_without_kernel -I "$prefix/$TAPSETS" -p2 -e 'probe heapsort* { println(probestr) }'
    assert_equal "$(grep -cF "process(\"$prefix/bin/my-heapsort\")" <<<"$output")" \
        "$(readelf -n heapsort | grep -c Provider:)"
}

@test "--with-tapset-install-dir moves the tapset, and --without leaves it out" {
    configure --prefix=/usr --with-tapset-install-dir=/opt/tapsets
    make -s install installcheck DESTDIR="$PWD/moved"
    assert_equal "$(find moved -name '*.stp')" moved/opt/tapsets/heapsort.stp
    configure --prefix=/usr --without-tapset-install-dir
    make -s install installcheck DESTDIR="$PWD/none"
    assert_equal "$(find none -type f)" none/usr/bin/heapsort
}

@test "make -n installs nothing; uninstall and distclean leave nothing" {
    mkdir build && cd build
    configure --prefix="$BATS_TEST_TMPDIR/usr"
    make -s
    make -s -n install
    [ ! -e ../usr ]
    make -s -j4 install-strip
    make -s installcheck clean uninstall distclean
    assert_equal "$(find .. -type f)" ""
}

@test "installcheck fails on a lost probe or tapset, with sdtkit and without" {
    copy_heapsort .
    ./configure -q --enable-systemtap --prefix="$PWD/usr"
    for sdtkit in sdtkit not-installed; do
        cp "$SRCDIR/heapsort/heapsort.c" .
        make -s install installcheck SDTKIT=$sdtkit
        objcopy -R .note.stapsdt usr/bin/heapsort
        run -2 make -s installcheck SDTKIT=$sdtkit
        assert_contains "$output" "usr/bin/heapsort has none of its probes"
        make -s install && rm "usr/$TAPSETS/heapsort.stp"
        run -2 make -s installcheck SDTKIT=$sdtkit
        assert_contains "$output" "its tapset is not in $PWD/usr/$TAPSETS"
        sed -i /HEAPSORT_OUTPUT_DONE/d heapsort.c
        make -s install
        run -2 make -s installcheck SDTKIT=$sdtkit
        assert_contains "$output" "heapsort:output_done"
    done
}

@test "with sdtkit, installcheck finds what names alone do not" {
    configure --prefix="$PWD/usr"
    make -s install
    objcopy --rename-section .stapsdt.base=.lost usr/bin/heapsort
    make -s installcheck SDTKIT=not-installed
    run -2 make -s installcheck
    assert_contains "$output" "base"
}

@test "cross-compiles, installs and checks for aarch64" {
    command -v aarch64-linux-gnu-gcc || skip_for_lack "a cross compiler"
    configure --host=aarch64-linux-gnu --prefix=/usr
    make -s install installcheck DESTDIR="$PWD/stage"
    assert_contains "$(readelf -h stage/usr/bin/heapsort)" AArch64
    assert_probe_count stage/usr/bin/heapsort 9
}
