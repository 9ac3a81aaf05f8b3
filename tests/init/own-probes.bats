#!/usr/bin/env bats
# Projects that have probes already, and packagers who have only a spec: doc/own-probes.md.
# shellcheck disable=SC2016,SC2154

load spec

MACROS=(--load "$SRCDIR/spec/macros.sdtkit")

# Its option is --enable-dtrace, and its conditional has the name that SDTKIT_INIT would define.
make_project_with_probes() {
    make_project 'AC_ARG_ENABLE([dtrace])
AS_IF([test "$enable_dtrace" = yes], [AC_PATH_PROG([DTRACE], [dtrace]) AC_DEFINE([WITH_PROBES])])
AM_CONDITIONAL([ENABLE_SYSTEMTAP], [test "$enable_dtrace" = yes])'
    write src/Makefile.am <<'END'
sbin_PROGRAMS = demo
EXTRA_DIST = trace.d
if ENABLE_SYSTEMTAP
BUILT_SOURCES = trace.h
CLEANFILES = trace.h
demo_LDADD = trace.o
trace.h: trace.d
	$(DTRACE) -h -s $(srcdir)/trace.d -o $@
trace.o: trace.d
	$(DTRACE) -G -s $(srcdir)/trace.d -o $@
endif
END
    write src/trace.d <<<'provider kiln { probe fired(int heat); };'
    write src/demo.c <<'END'
#ifdef WITH_PROBES
#include "trace.h"
#else
#define KILN_FIRED(heat)
#endif
int main(void) { KILN_FIRED(1); return 0; }
END
}

make_spec() {
    printf '%s\n' %description %prep '%autosetup -p1' %build %configure %make_build %install \
        %make_install %files "$1" | write_spec demo.spec
}

# release: leaves only a tarball, in the new directory ../package, and enters that.
release() {
    quietly autoreconf -i
    quietly ./configure
    quietly make dist
    mkdir ../package
    mv demo-1.0.tar.gz ../package
    cd ../package || return
}

# check_both_rpms PROVIDER-FILE [RPMBUILD-OPTION]...
check_both_rpms() {
    build_rpms ../on demo.spec demo-1.0.tar.gz "${@:2}"
    assert_contains "$(sdtkit verify --against "$1" ../on/*.rpm)" '1 binary, 1 tapset'
    build_rpms ../off demo.spec demo-1.0.tar.gz --without sdt "${@:2}"
    sdtkit verify --none ../off/*.rpm
}

@test "a project keeps its option and rules, and gains the tapset, the check and the switch" {
    make_project_with_probes
    make_spec '%{_sbindir}/demo'
    git init -q && git add -A
    run -0 sdtkit init
    assert_equal "$(git add -N . && git diff --name-only | xargs)" \
        'configure.ac demo.spec src/Makefile.am src/sdtkit.sh src/trace.stp.in'
    assert_equal "$(git diff | grep '^-[^-]')" -%configure
    hint=$(grep -o 'configure --enable-dtrace DTRACE=.*' <<<"$output")
    assert_contains "$(sdtkit init)" 'Nothing to change'

    quietly autoreconf -i
    quietly sh -c "./$hint --prefix=/usr"
    grep -x "DTRACE = $BUILDDIR/sdtkit-dtrace" src/Makefile
    export DESTDIR=$BATS_TEST_TMPDIR/root
    quietly make install installcheck
    grep 'process("/usr/sbin/demo")' "$DESTDIR/usr/share/systemtap/tapset/kiln.stp"
    cp /bin/true "$DESTDIR/usr/sbin/demo"
    run ! make installcheck
    assert_contains "$output" '/usr/sbin/demo has none of its probes'
    quietly make uninstall
    assert_equal "$(find "$DESTDIR" -type f)" ''

    sed -i 's/heat/degrees/' src/trace.d
    run ! make install
    assert_contains "$output" "run 'sdtkit init' to update its tapset"
    sdtkit init
    quietly make install dist
    grep degrees "$DESTDIR/usr/share/systemtap/tapset/kiln.stp"
    unset DESTDIR
    check_both_rpms src/trace.d
}

@test "a library's tapset names the file that programs load" {
    make_project_with_probes
    sed -i 's/^AC_PROG_CC/&\nAM_PROG_AR\nLT_INIT([disable-static])/' configure.ac
    sed -i 's/^sbin_PROGRAMS.*/lib_LTLIBRARIES = libdemo.la\nlibdemo_la_SOURCES = demo.c/
        s/^demo_LDADD/libdemo_la_LIBADD/' src/Makefile.am
    sdtkit init
    build_with_probes --enable-dtrace
    grep 'process("/usr/lib/libdemo.so.0")' ../root/usr/share/systemtap/tapset/kiln-*.stp
}

@test "it asks what it cannot tell, and leaves a project that has a tapset to its spec" {
    make_project_with_probes
    sed -i 's/ENABLE(\[dtrace/ENABLE([tracing/' configure.ac
    refuses
    assert_contains "$stderr" 'not clear which option'
    refuses --option absent
    assert_contains "$stderr" "it has no option 'absent'"
    write lib/more.d <<<'provider more { probe one(); };'
    refuses --option tracing
    assert_contains "$stderr" '--provider kiln  (src/trace.d)'
    assert_contains "$(sdtkit init --option tracing --provider kiln --dry-run)" '"x$enable_tracing" = xyes'
    rm -r lib

    echo 'tapsetdir = $(datadir)/systemtap/tapset' >>src/Makefile.am
    refuses --option tracing
    assert_contains "$stderr" 'sdtkit verify --root DESTDIR --against src/trace.d'
    make_spec '%{_sbindir}/demo'
    assert_equal "$(sdtkit init --option tracing --dry-run | grep ^+++)" '+++ b/demo.spec'

    rm src/trace.d
    refuses
    assert_contains "$stderr" 'its own ENABLE_SYSTEMTAP, but no provider file'
}

@test "a provider file of any name that nothing builds yet is taken over" {
    make_project
    write dtrace/kiln.d <<<'provider kiln { probe fired(); };'
    sdtkit init
    grep -F 'SDTKIT_PROVIDER([dtrace/kiln.d], [src/demo])' configure.ac
}

@test "a spec alone gains upstream's probes, and a tapset that upstream lacks" {
    make_project_with_probes
    release
    make_spec '%{_sbindir}/demo'
    tar -xf demo-1.0.tar.gz
    sdtkit init --option dtrace --target '%{_sbindir}/demo'
    assert_contains "$(sdtkit init --option dtrace --target '%{_sbindir}/demo')" 'Nothing to change'
    check_both_rpms demo-1.0/src/trace.d "${MACROS[@]}"
}

@test "a spec carries probes as a patch, and fails if that does not take effect" {
    make_project
    cp -a . ../upstream
    git init -q && git add -A
    sdtkit init --no-spec
    probed_main src/demo.c 'DEMO_START()'
    git add -N . && git diff >../probes.patch
    cd ../upstream
    release
    make_spec '%{_bindir}/demo'
    sdtkit init --option systemtap

    # The lines that the page tells the packager to add.
    sed -n '/^```spec$/,/^```$/p' "$SRCDIR/doc/own-probes.md" >lines
    sed -i -e '/^Source0/r /dev/stdin' demo.spec < <(grep -E '^(Patch|BuildRequires)' lines)
    sed -i "/^%build/a $(grep ^autoreconf lines)" demo.spec
    mv ../probes.patch .
    check_both_rpms ../demo/src/probes.d "${MACROS[@]}" -D "_sourcedir $PWD"

    sed -i 's/^%autosetup -p1/%setup -q/' demo.spec
    run -1 build_rpms ../lost demo.spec demo-1.0.tar.gz "${MACROS[@]}" -D "_sourcedir $PWD"
    assert_contains "$output" '[no-probes]'
}
