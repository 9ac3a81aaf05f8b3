#!/usr/bin/env bats
# The installed RPM macros and the dependency generator.

load ../lib/common
load ../lib/heapsort
load ../lib/rpm

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    stage_rpm_macros
}

sdt_provides() {
    rpm -qp --provides heapsort.rpm | sed -n 's/^sdt(\(.*\))$/\1/p'
}

@test "with probes on, the package has them, their tapset and their Provides" {
    make_tarball .
    build_with_macros
    assert_probes_on heapsort.rpm
    assert_equal "$(sdt_provides)" "$(sed 's/(.*//; s/^/heapsort:/' <<<"$HEAPSORT_EVENTS" | sort)"
}

@test "with probes off, it has none of these" {
    make_tarball .
    build_with_macros --define 'sdt 0'
    assert_probes_off heapsort.rpm
    assert_equal "$(sdt_provides)" ""
}

@test "the generator runs only where a spec asks for it" {
    make_tarball .
    sed -i /sdt_provides/d heapsort.spec
    build_with_macros
    assert_probes_on heapsort.rpm
    assert_equal "$(sdt_provides)" ""
}

@test "%sdt_check fails on a missing probe, and on a stray one with probes off" {
    make_tarball . 's/^#include "probes.h"/&\n#include <sys\/sdt.h>/; s/HEAPSORT_OUTPUT_DONE()/DTRACE_PROBE(stray, one)/'
    run -1 build_with_macros
    assert_contains "$(grep error: <<<"$output")" heapsort:output_done
    run -1 build_with_macros --without sdt
    assert_contains "$output" stray:one
}

@test "without the switch, the macros stop rpmbuild and say so" {
    make_tarball .
    sed -i '/bcond\|global sdt/d; s/^%if %{sdt}/%if 1/' heapsort.spec
    run ! build_with_macros
    assert_contains "$output" "the sdt macros need the switch"
}

@test "a source RPM builds before the macros are installed" {
    make_tarball .
    rpmbuild -bs -D "_topdir $PWD/top" -D "_sourcedir $PWD" heapsort.spec
    assert_contains "$(rpm -qp --requires top/SRPMS/*.rpm)" sdtkit
}
