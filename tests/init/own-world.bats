#!/usr/bin/env bats
# Real projects that have their own dtrace rules.
# shellcheck disable=SC2016,SC2154

load real

@test "memcached: Automake, and a spec with its own bcond; RPMs with probes on and off" {
    fetch_project memcached
    enter_copy memcached-1
    sdtkit init
    [ ! -e probes.d ]
    quietly autoreconf -fi
    # Its own tests take many minutes, and need the network.
    sed -i '/^make test$/d; s/^Version:.*/Version: 1/; /^Source[1-9]/d' memcached.spec
    tar -C .. -czf ../memcached-1.tar.gz memcached-1
    flags=(-D 'optflags -O0 -w')

    without_sdtkit build_rpms ../off memcached.spec ../memcached-1.tar.gz "${flags[@]}"
    sdtkit verify --none ../off/*.rpm
    DTRACE=$(command -v sdtkit-dtrace) without_sdtkit \
        build_rpms ../on memcached.spec ../memcached-1.tar.gz "${flags[@]}" --with dtrace
    assert_contains "$(sdtkit verify --against memcached_dtrace.d ../on/*.rpm)" '1 binary, 1 tapset'
}

@test "tcl: no Automake, and a spec with its own %{sdt}; RPMs with probes on and off" {
    fetch_project tcl8.6
    cp -a "$pristine" tcl8.6
    tar -czf tcl8.6.tar.gz tcl8.6
    write tcl.spec <<'END'
%{!?sdt:%global sdt 1}
Name: tcl
Version: 8.6
Release: 1
Summary: Tcl's library
License: TCL
Source0: tcl8.6.tar.gz

%description
Tcl's library.

%prep
%setup -q -n tcl8.6

%build
cd unix
%configure \
%if %sdt
    --enable-dtrace \
%endif
    --enable-shared
%make_build binaries

%install
install -D -t %{buildroot}%{_libdir} unix/libtcl8.6.so

%files
%{_libdir}/libtcl8.6.so
END
    cp tcl.spec before
    sdtkit init --target '%{_libdir}/libtcl8.6.so'
    assert_equal "$(diff before tcl.spec | grep '^<')" ''
    flags=(--load "$SRCDIR/spec/macros.sdtkit" -D 'optflags -O0 -w')

    build_rpms on tcl.spec tcl8.6.tar.gz "${flags[@]}"
    assert_contains "$(sdtkit verify --against tcl8.6/generic/tclDTrace.d on/*.rpm)" '1 binary, 1 tapset'
    build_rpms off tcl.spec tcl8.6.tar.gz "${flags[@]}" -D 'sdt 0'
    sdtkit verify --none off/*.rpm
}
