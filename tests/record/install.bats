# Tracing is a part that can be left out, or installed anywhere.

load ../lib/common

@test "an installed tree finds its tracing program after it is moved" {
    make -s -C "$BUILDDIR" install DESTDIR="$PWD/staged" >/dev/null
    mv staged moved
    run -1 "$(find moved -path '*/bin/sdtkit')" cover true
    assert_contains "$output" "nothing that ran has probes"
    assert_lacks "$(readelf -d "$(find moved -path '*/bin/sdtkit')")" Zydis
}

@test "--disable-tracing builds and installs the rest without Zydis" {
    "$SRCDIR/configure" -q --disable-tracing --prefix="$PWD/prefix" CFLAGS=-O0 ac_cv_lib_Zydis_ZydisDecoderDecodeFull=no
    make -s -j2 install >/dev/null
    assert_equal "$(find prefix -name '*tracing*' -o -name '*record*')" ""
    run -2 prefix/bin/sdtkit record -o trace true
    assert_contains "$output" "the tracing commands are not installed"
    run -0 prefix/bin/sdtkit gen --header "$SRCDIR/heapsort/probes.d"
}
