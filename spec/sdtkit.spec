# Tracing needs a newer glibc than RHEL 8 has.
%if 0%{?rhel} == 8
%bcond_with tracing
%else
%bcond_without tracing
%endif

# Libraries that are loaded on first use, which rpm cannot find by itself. The packages require the
# sonames that the compiler finds. Where only the source RPM is made, it may find none.
%global late_libraries archive dw json-c lzma rpm zstd
%global late_tracing_libraries bpf
%define soname_requires() %(for name in %*; do realpath -e "$(gcc -print-file-name=lib$name.so)"; done 2>/dev/null | \
    %{_rpmconfigdir}/elfdeps --provides --soname-only | sed 's/^/Requires: /')

Name:           sdtkit
Version:        0.2.0
Release:        1%{?dist}
Summary:        Static probes for any package
License:        MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(json-c)
BuildRequires:  pkgconfig(libarchive)
BuildRequires:  pkgconfig(libdw)
BuildRequires:  pkgconfig(libelf)
BuildRequires:  pkgconfig(liblzma)
BuildRequires:  pkgconfig(libzstd)
BuildRequires:  pkgconfig(rpm)
BuildRequires:  pkgconfig(zlib)
BuildRequires:  systemtap-sdt-devel
%if %{with tracing}
BuildRequires:  clang
BuildRequires:  pkgconfig(libbpf)
%ifarch x86_64
BuildRequires:  zydis-devel
%endif
%endif

%{soname_requires %{late_libraries}}
# `sdtkit init` asks Autoconf about the project.
Recommends:     autoconf
Recommends:     automake

%description
sdtkit gives a package static probes (SystemTap SDT, also called USDT). It
generates the header and the tapset from one provider file, wires them into
Autoconf, Automake and the spec, and fails the build when a shipped probe is
missing or broken.

%if %{with tracing}
%package tracing
Summary:        Prove that static probes fire, and record them, without root
Requires:       %{name}%{?_isa} = %{version}-%{release}
%{soname_requires %{late_tracing_libraries}}

%description tracing
The commands cover, record, dump, report, view and export of sdtkit. They work
on any program that has static probes, with no daemon and no kernel module.

%package -n libsdtkit
Summary:        Tracepoints and markers for user space
# A program that starts its own trace runs sdtkit to write it.
Recommends:     %{name}-tracing

%description -n libsdtkit
Tracepoints, to which a program connects its own functions, and printf-style
markers. Each is also a static probe.

%package -n libsdtkit-devel
Summary:        Headers and manual pages for libsdtkit
Requires:       libsdtkit%{?_isa} = %{version}-%{release}
Requires:       systemtap-sdt-devel

%description -n libsdtkit-devel
What a C or C++ program needs to be built with libsdtkit, shared or static.
%endif

%prep
%autosetup

%build
%configure --enable-systemtap %{!?with_tracing:--disable-tracing}
%make_build

%install
%make_install

%check
%{buildroot}%{_bindir}/sdtkit verify --strict --against heapsort/probes.d heapsort/heapsort
# Each library that the programs load by name must be among the requirements.
cat >required.txt <<'END'
%{soname_requires %{late_libraries} %{?with_tracing:%{late_tracing_libraries}}}
END
for soname in $(sed -n 's/^#define .*_SONAME "\(.*\)"$/\1/p' config.h); do
    grep -Fw "$soname" required.txt
done

%files
%license LICENSE
%doc NEWS README.md doc/*.md doc/viewer.png
%{_bindir}/sdtkit
%{_bindir}/sdtkit-dtrace
%{_datadir}/aclocal/sdtkit*.m4
%{_datadir}/bash-completion/completions/sdtkit*
%{_datadir}/sdtkit/
%{_mandir}/man1/sdtkit.1*
%{_mandir}/man1/sdtkit-diff.1*
%{_mandir}/man1/sdtkit-dtrace.1*
%{_mandir}/man1/sdtkit-gen.1*
%{_mandir}/man1/sdtkit-init.1*
%{_mandir}/man1/sdtkit-list.1*
%{_mandir}/man1/sdtkit-verify.1*
%{_prefix}/lib/rpm/fileattrs/sdtkit.attr
%{_prefix}/lib/rpm/macros.d/macros.sdtkit
%{_prefix}/lib/rpm/sdtkit.prov

%if %{with tracing}
%files tracing
%{_libexecdir}/sdtkit/
%{_mandir}/man1/sdtkit-cover.1*
%{_mandir}/man1/sdtkit-dump.1*
%{_mandir}/man1/sdtkit-record.1*
%{_mandir}/man1/sdtkit-export.1*
%{_mandir}/man1/sdtkit-report.1*
%{_mandir}/man1/sdtkit-top.1*
%{_mandir}/man1/sdtkit-view.1*

%files -n libsdtkit
%license LICENSE
%{_libdir}/libsdtkit.so.0*

%files -n libsdtkit-devel
%doc examples/libsdtkit
%{_includedir}/sdtkit/
%{_libdir}/libsdtkit.a
%{_libdir}/libsdtkit.so
%{_libdir}/pkgconfig/libsdtkit.pc
%{_mandir}/man3/*sdtkit*.3*
%endif

%changelog
* Sat Jan 02 2027 The sdtkit authors - 0.2.0-1
- See NEWS

* Sat Jan 02 2027 The sdtkit authors - 0.1.0-1
- First package
