#!/usr/bin/env bats
# `sdtkit init` and spec files.
# shellcheck disable=SC2016,SC2154

load spec

make_tarball() {
    probed_main src/demo.c 'DEMO_START()'
    quietly autoreconf -i
    quietly ./configure
    quietly make dist
}

@test "--spec writes a spec that builds as it is, with probes on and off" {
    make_project
    sed -i 's/1\.0/1.0-rc1/; s/foreign/& no-dist-gzip dist-xz/' configure.ac
    printf '%s\n' 'dist_man_MANS = demo.1' 'install-data-local:' \
        '	$(MKDIR_P) $(DESTDIR)$(pkgdatadir) && touch "$(DESTDIR)$(pkgdatadir)/a b%c"' >>Makefile.am
    touch COPYING demo.1
    sdtkit init --spec
    assert_contains "$(sdtkit init --spec)" 'Nothing to change'
    make_tarball
    check_rpms demo.spec demo-1.0-rc1.tar.xz src/probes.d
    files=$(rpm -qlp ../rpm-on/*.rpm)
    assert_contains "$files" '/usr/share/demo/a b%c'
    assert_contains "$files" /usr/share/man/man1/demo.1
    assert_contains "$files" /COPYING
}

@test "a spec.in with a long %configure, subpackages and no %check builds, and guards the probes" {
    make_project 'AC_CONFIG_FILES([demo.spec])'
    write_spec demo.spec.in <<'END'
%description
Run ./configure to build it.

%package tools
Summary: The programs
%description tools
The programs.

%prep
%setup -q

%build
# %%configure is below.
chmod +x ./configure
CFLAGS="-O1 -g" %configure \
%if 0
    --unused \
%endif
    --disable-silent-rules
make

%install
%make_install

%if 0
%post
true
%endif

%files tools
%{_bindir}/%{name}

%files

%changelog
END
    write demo.spec <<<$'Name: generated\n%description'
    cp demo.spec.in ../before
    sdtkit init
    assert_equal "$(diff ../before demo.spec.in | grep '^<')" '< CFLAGS="-O1 -g" %configure '\\
    assert_equal "$(head -n 1 demo.spec.in) $(head -n 1 demo.spec)" '# The opening comment. Name: generated'
    make_tarball
    check_rpms demo.spec demo-1.0.tar.gz src/probes.d
    rpm -qlp ../rpm-on/demo-tools-*.rpm | grep 'demo\.stp$'

    probed_main src/demo.c ''
    quietly make dist
    run -1 build_rpms ../lost demo.spec demo-1.0.tar.gz
    assert_contains "$output" '/usr/bin/demo has none of its probes'
}

@test "the check runs first, and even where the package's own tests are switched off" {
    make_project
    write_spec rpm/demo.spec <<'END'
%description
%build
%if 0%{?debug}
../configure --enable-debug
%else
(cd . && %{configure})
%endif
%install
%if %{with tests}
%check
cd tests
%endif
%files
END
    sed 's/^%if %{with.*/%if 1\n%endif/; /^cd tests/{n;d}' rpm/demo.spec | sed 's/$/\r/' >windows.spec
    write_spec tests/sample.spec <<<'%description'
    write freeze.spec <<<'a = Analysis(["demo.py"])'
    run -0 sdtkit init
    assert_contains "$output" 'tests/sample.spec was left alone'
    assert_lacks "$output" freeze.spec

    assert_contains "$(section rpm/demo.spec %build)" --enable-systemtap
    assert_contains "$(section rpm/demo.spec %build -D 'debug 1' --without sdt)" --enable-systemtap=0
    assert_contains "$(section rpm/demo.spec %check)" 'sh src/sdtkit.sh check src/probes.d 1'
    assert_lacks "$(section rpm/demo.spec %check)" 'cd tests'
    assert_equal "$(section rpm/demo.spec %check -D 'with_tests 1' | tail -n 1)" 'cd tests'
    run -1 grep -v $'\r$' windows.spec
    assert_equal "$(grep -A1 ^%check windows.spec | cut -c1-16 | tail -n 1)" 'sh src/sdtkit.sh'

    sdtkit init --provider second
    assert_equal "$(grep -o 'sdtkit.sh check [^ ]*' rpm/demo.spec | xargs)" \
        'sdtkit.sh check src/probes.d sdtkit.sh check src/second-probes.d'
    assert_equal "$(grep -c '^%bcond' rpm/demo.spec)" 1
}

@test "a library's tapset goes into the package that has its versioned file" {
    make_project $'AM_PROG_AR\nLT_INIT'
    write src/Makefile.am <<<'lib_LTLIBRARIES = libdemo.la'
    write_spec demo.spec <<'END'
%description
%package devel
Summary: Headers
%description devel
%package -n libdemo1
Summary: The library
%description -n libdemo1
%build
%configure
%install
%files
%{_libdir}/demo/*
%files devel
%{_libdir}/*.so
%files -n libdemo1
%attr(755, root, root) %{_libdir}/lib%{name}.so.%{major}*
%ldconfig_scriptlets -n libdemo1
%changelog
END
    sdtkit init
    assert_contains "$(section demo.spec '%files -n libdemo1' -D 'ldconfig_scriptlets(n:) %post -n %{-n*}')" /usr/share/systemtap/
    assert_lacks "$(section demo.spec '%files -n libdemo1' -D 'sdt 0')" systemtap
}

@test "a spec that it does not understand stops it, unless --no-spec is given" {
    make_project
    write_spec demo.spec <<<$'%description\n%build\n./autogen.sh\n%install\n%files'
    refuses
    assert_contains "$stderr" $'add to the arguments of configure:\n\n    --enable-systemtap=%{sdt}'
    assert_lacks "$(sdtkit init --dry-run --no-spec)" demo.spec

    sed -i 's/autogen.sh/& --enable-systemtap=%{sdt}/; 1i %bcond_with sdt' demo.spec
    sdtkit init
    assert_equal "$(section demo.spec %build)" './autogen.sh --enable-systemtap=0'
}

@test "with --system, a spec gives sdtkit verify the flags that each provider file needs" {
    make_project
    write src/probes.d <<<$'#if N > 1\nprovider demo { probe start(); };\n#endif'
    sdtkit init --system --spec -C -DN=2
    assert_contains "$(sdtkit init)" 'Nothing to change'
    sdtkit init --provider more -DN=1
    grep -Fx '%sdt_check --against-with src/probes.d -C -DN=2 --against-with src/more-probes.d -DN=1' demo.spec
}

@test "a spec that chooses between two build systems gains the flags of each in turn" {
    make_project
    write meson.build <<<$'project(\'demo\', \'c\')\nexecutable(\'demo\', \'src/demo.c\', install: true)'
    write_spec demo.spec <<<$'%description\n%build\n%if 0\n%configure\n%else\n%meson\n%endif\n%install\n%files'
    run -0 sdtkit init
    assert_contains "$output" 'demo.spec also runs %meson'
    sdtkit init --build-system meson
    assert_equal "$(grep -cE '^%(configure|meson) .*systemtap=' demo.spec)" 2
    assert_equal "$(grep -c 'sdtkit.sh check' demo.spec)" 1
}
