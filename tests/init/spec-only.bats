#!/usr/bin/env bats
# `sdtkit init` in a directory that has only a spec file.
# shellcheck disable=SC2016,SC2154

load spec

setup() {
    mkdir "$BATS_TEST_TMPDIR/package"
    cd "$BATS_TEST_TMPDIR/package" || return
}

# make_spec BUILD-LINES [PREAMBLE-LINES]
make_spec() {
    printf '%s\n' "${2-}" %description %build "$1" %install %files /usr/bin/demo | write_spec demo.spec
}

# built [RPMSPEC-OPTION]...: the build's commands on one line, where each macro only says its name.
built() {
    section demo.spec %build -D 'configure configure' -D 'meson meson' -D 'cmake cmake' \
        -D 'cmake3 cmake' "$@" | xargs
}

checked() {
    section demo.spec %check --load "$SRCDIR/spec/macros.sdtkit" "$@"
}

@test "it asks for upstream's option, and ties that to a new switch" {
    make_spec '%configure --quiet'
    refuses
    assert_contains "$stderr" "cannot tell which option turns upstream's probes on"
    sdtkit init --option dtrace
    assert_equal "$(built)" 'configure --enable-dtrace --quiet'
    assert_equal "$(built --without sdt)" 'configure --disable-dtrace --quiet'
    assert_lacks "$(checked)" --none
    assert_contains "$(checked -D 'sdt 0')" --none
    assert_equal "$(rpmspec -q --buildrequires demo.spec | xargs)" '/usr/bin/dtrace sdtkit systemtap-sdt-devel'
    assert_equal "$(rpmspec -q --buildrequires --without sdt demo.spec)" sdtkit
    assert_contains "$(sdtkit init)" 'Nothing to change'
    assert_contains "$(sdtkit init --option dtrace)" 'Nothing to change'
}

@test "an option takes the form of its build system, whether it is named or found" {
    while IFS='|' read -r command option on off; do
        make_spec "$command"
        sdtkit init ${option:+--option "$option"}
        assert_equal "$(built)|$(built --without sdt)" "$on|$off"
    done <<'END'
%configure|with-dtrace|configure --with-dtrace|configure --without-dtrace
%configure --enable-usdt-probes -q||configure --enable-usdt-probes -q|configure --disable-usdt-probes -q
%configure --without-dtrace||configure --with-dtrace|configure --without-dtrace
%configure --enable-tracing|tracing|configure --enable-tracing|configure --disable-tracing
%cmake3|WITH_USDT|cmake -DWITH_USDT=ON|cmake -DWITH_USDT=OFF
%cmake -DENABLE_DTRACE:BOOL=ON -DTRACE=1||cmake -DENABLE_DTRACE=ON -DTRACE=1|cmake -DENABLE_DTRACE=OFF -DTRACE=1
%meson|dtrace|meson -Ddtrace=enabled|meson -Ddtrace=disabled
%meson -D dtrace=false||meson -Ddtrace=true|meson -Ddtrace=false
END
}

@test "a spec keeps its own switch, and gains the check" {
    while IFS='|' read -r switch condition off; do
        make_spec "$(printf '%s\n' "%if $condition" '%configure --enable-dtrace' %endif)" "$switch"
        cp demo.spec before
        sdtkit init
        assert_equal "$(diff before demo.spec | grep -E '^<|bcond')" ''
        assert_lacks "$(checked)" --none
        sed -i "$off" demo.spec
        assert_contains "$(checked)" --none
    done <<'END'
%{!?sdt:%global sdt 1}|%sdt|s/sdt 1/sdt 0/
%bcond dtrace 1|%{with dtrace}|s/dtrace 1/dtrace 0/
%bcond_without DTRACE|%{with DTRACE}|s/_without/_with/
%global with_systemtap 1|%{with_systemtap}|s/systemtap 1/systemtap 0/
END
}

@test "a spec whose probes one switch could not turn off is refused, with the line" {
    make_spec $'%configure \\\n%ifarch x86_64\n--enable-dtrace\n%endif'
    refuses
    assert_contains "$stderr" 'demo.spec:15:1: error: its own conditions decide'
    make_spec '%meson -Ddtrace=true -Dsystemtap=true'
    refuses
    assert_contains "$stderr" 'several options'
    make_spec '%configure --enable-dtrace'
    echo '%{_datadir}/systemtap/tapset/demo.stp' >>demo.spec
    refuses
    assert_contains "$stderr" 'it ships a tapset'
}

@test "every command that runs configure gets the flags, and no argument does" {
    make_spec "$(
        cat <<'END'
%{?profileuse} %configure a
%{!?gui:%configure}
%{!?gui:%configure b}
%configure c && %configure d
CC="gcc -m32" \
  ../configure e
if ! sh ./configure f; then exit; fi
%{__rm} old/configure
sed -i s/x/y/ \
  lib/configure
END
    )"
    sdtkit init --option x
    assert_equal "$(built -D '__rm rm' | grep -o 'configure --enable-x\( [a-f]\b\)\?' | cut -c21- | xargs)" 'a b c d e f'
    assert_equal "$(grep -o '%{sdt_option}' demo.spec | wc -l)" 7
}

@test "a spec with a BuildSystem gets a BuildOption, and keeps that system's own check" {
    write_spec demo.spec <<<$'BuildSystem: cmake\n%description\n%files'
    sdtkit init --option ENABLE_SYSTEMTAP
    grep -A1 -x 'BuildSystem: cmake' demo.spec | grep -Fx 'BuildOption(conf): -DENABLE_SYSTEMTAP=%{sdt}'
    assert_equal "$(grep -A1 ^%check demo.spec | xargs)" '%check -p %sdt_check'

    write_spec demo.spec <<<$'BuildSystem: pyproject\n%description\n%files'
    refuses --option dtrace
    assert_contains "$stderr" 'its BuildSystem is pyproject'
}

@test "a provider file is found by its content, also in sources that are unpacked beside the spec" {
    make_spec '%configure --enable-dtrace'
    refuses --target '%{_bindir}/demo'
    assert_contains "$stderr" "needs upstream's provider file"
    write demo-1.0/src/main.d <<<'main.o: main.c'
    write demo-1.0/tests/sample.d <<<'provider sample { probe one(); };'
    write demo-1.0/src/trace.d <<<$'provider demo\n{ probe one(); };'
    refuses --target demo
    assert_contains "$stderr" 'needs an installed path'
    sdtkit init
    grep -x '%sdt_check --against src/trace.d' demo.spec
}

@test "nothing is added inside a macro, a condition in braces, or a package that a macro starts" {
    write_spec demo.spec <<'END'
%define language() \
%package %1\
Summary: Words\
%description %1\
%files %1\
%{nil}
%description
%build
%configure
%install
%{?with_tests:
%check
make check
}
%files
/usr/bin/demo
%language sv
END
    sdtkit init --option systemtap
    assert_contains "$(checked)" 'sdtkit verify'
    assert_lacks "$(checked)" 'make check'
    assert_contains "$(section demo.spec %files -D 'sdt_files /tapset')" /tapset
    rpmspec -q --qf '%{NAME}:[ %{PROVIDES}]\n' demo.spec | grep '^demo:.*sdt-tapset'
}

@test "a spec that runs two build systems must be told which one takes the option" {
    make_spec $'%if 0\n%configure\n%else\n%meson\n%endif'
    refuses --option dtrace
    assert_contains "$stderr" 'several build systems'
    sdtkit init --option dtrace --build-system meson
    assert_equal "$(built)" 'meson -Ddtrace=enabled'
}
