#!/usr/bin/env bats
# The spec template, as heapsort.spec, under rpmbuild.

load ../lib/common
load ../lib/autotools
load ../lib/heapsort
load ../lib/rpm

@test "heapsort.spec is the template, filled in" {
    run -1 diff "$SRCDIR/spec/template.spec" "$HEAPSORT_SPEC"
    assert_equal "$(grep '^<' <<<"$output" | grep -v '@[A-Z_]*@')" ""
    run -1 grep '@[A-Z_]*@' "$HEAPSORT_SPEC"
}

@test "probes are on by default, with nothing of ours installed, and rpmlint finds no fault" {
    make_tarball .
    (hide_sdtkit_and_dtrace && build_rpm . "$HEAPSORT_SPEC")
    assert_probes_on heapsort.rpm
    rpm2cpio heapsort.rpm | cpio --quiet -id
    assert_equal "$(usr/bin/heapsort <<<'2 1')" $'1\n2'
    mv heapsort.rpm "$(rpm -qp heapsort.rpm).rpm"
    assert_rpmlint_passes heapsort-*.rpm "$HEAPSORT_SPEC"
}

@test "both spellings turn probes off" {
    make_tarball .
    build_rpm . "$HEAPSORT_SPEC" --define 'sdt 0'
    assert_probes_off heapsort.rpm
    rm heapsort.rpm
    build_rpm . "$HEAPSORT_SPEC" --without sdt --with sdtkit
    assert_probes_off heapsort.rpm
}

@test "a source RPM builds with nothing of ours installed, and its BuildRequires follow the switches" {
    make_tarball .
    hide_sdtkit_and_dtrace
    requirements() {
        rpmbuild -bs -D "_topdir $PWD/top" -D "_sourcedir $PWD" "$@" "$HEAPSORT_SPEC" >&2
        rpm -qp --requires top/SRPMS/*.rpm | grep -v '^rpmlib\|^gcc\|^make' | xargs
    }
    assert_equal "$(requirements)" systemtap-sdt-devel
    assert_equal "$(requirements --define 'sdt 1')" systemtap-sdt-devel
    assert_equal "$(requirements --define 'sdt 0')" ""
    assert_equal "$(requirements --without sdt)" ""
    assert_equal "$(requirements --with sdtkit)" "sdtkit systemtap-sdt-devel"
}

@test "a deleted probe call fails rpmbuild, which names the probe, with either check" {
    make_tarball . /HEAPSORT_HEAP_BUILD_DONE/d
    for check in without with; do
        run -1 build_rpm . "$HEAPSORT_SPEC" --$check sdtkit
        assert_contains "$(grep error: <<<"$output")" heapsort:heap_build_done
        assert_contains "$output" "(%check)"
        [ ! -e heapsort.rpm ]
    done
}

@test "a strip that drops the probes fails rpmbuild, with either check" {
    make_tarball .
    for check in without with; do
        run -1 build_rpm . "$HEAPSORT_SPEC" --$check sdtkit \
            -D '__os_install_post strip -R .note.stapsdt %{buildroot}/usr/bin/heapsort'
        assert_contains "$(grep error: <<<"$output")" "/usr/bin/heapsort has none of its probes"
    done
}

@test "a probe that the switch missed fails an sdt 0 build, with either check" {
    make_tarball . 's/^#include "probes.h"/&\n#include <sys\/sdt.h>/; s/HEAPSORT_OUTPUT_DONE()/DTRACE_PROBE(stray, one)/'
    for check in without with; do
        run -1 build_rpm . "$HEAPSORT_SPEC" --$check sdtkit --define 'sdt 0'
        assert_contains "$output" stray:one
    done
}

@test "verify fails the finished package if %exclude has lost its tapset" {
    make_tarball .
    sed 's,^%{_datadir}/systemtap/,%exclude &,' "$HEAPSORT_SPEC" >heapsort.spec
    build_rpm . heapsort.spec
    run -1 sdtkit verify heapsort.rpm
    assert_contains "$output" '[lost-tapset]'
}

@test "a debuginfo package and a zstd payload change nothing, with either check" {
    make_tarball .
    sed 's/^%prep/%debug_package\n&/' "$HEAPSORT_SPEC" >heapsort.spec
    for check in without with; do
        build_rpm . heapsort.spec --$check sdtkit -D '_binary_payload w3.zstdio'
        assert_probes_on heapsort.rpm
        sdtkit verify --strict heapsort.rpm heapsort-debuginfo.rpm
    done
}

@test "both checks read a provider file of any name that needs -C, and want one optional probe" {
    mkdir -p app-1/trace.d
    write app-1/trace.d/app.dtrace <<'END'
#define DECLARE(name) probe name()
provider app {
    DECLARE(start); /* @optional */
};
END
    sdtkit gen -C --header -o app-1/app.h app-1/trace.d/app.dtrace
    sdtkit gen -C --tapset --travel -o app-1/trace.d/app.stp.in app-1/trace.d/app.dtrace
    sdtkit gen -C --tapset --binary /app -o app-1/app.stp app-1/trace.d/app.dtrace
    sdtkit gen --script -o app-1/sdtkit.sh
    write app-1/app.c <<<$'#include "app.h"\nint main(void) { APP_START(); }'
    tar czf app-1.tar.gz app-1
    sed -e 's,@SCRIPT@,sdtkit.sh,; s,@PROVIDER_FILE@,trace.d/app.dtrace,' \
        -e 's/@VERSION@/1/; s,@FILES@,/app,; s/@[A-Z]*@/app/; /^%configure/d' \
        -e 's/^%make_build/cc -DSDTKIT_PROBES=%{on} -o app app.c/' \
        -e 's,^%make_install,install -D app %{buildroot}/app; install -D app.stp %{buildroot}/usr/share/systemtap/tapset/app.stp,' \
        "$SRCDIR/spec/template.spec" >app.spec
    for check in without with; do
        build_rpm . app.spec --$check sdtkit -D 'on 1'
        run -1 build_rpm . app.spec --$check sdtkit -D 'on 0'
        assert_contains "$output" "(%check)"
    done
}
