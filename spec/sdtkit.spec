Name:           sdtkit
Version:        0.1.0
Release:        1%{?dist}
Summary:        Static probes for autotools and RPM packages
License:        MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(json-c)
BuildRequires:  pkgconfig(libarchive)
BuildRequires:  pkgconfig(libelf)
BuildRequires:  pkgconfig(liblzma)
BuildRequires:  pkgconfig(libzstd)
BuildRequires:  pkgconfig(rpm)
BuildRequires:  pkgconfig(zlib)
BuildRequires:  systemtap-sdt-devel

# These are loaded on first use, so rpm cannot find them by itself.
Requires:       json-c%{?_isa}
Requires:       libarchive%{?_isa}
Requires:       libzstd%{?_isa}
Requires:       rpm-libs%{?_isa}
Requires:       xz-libs%{?_isa}
# `sdtkit init` asks Autoconf about the project.
Recommends:     autoconf
Recommends:     automake

%description
sdtkit gives a package static probes (SystemTap SDT, also called USDT). It
generates the header and the tapset from one provider file, wires them into
Autoconf, Automake and the spec, and fails the build when a shipped probe is
missing or broken.

%prep
%autosetup

%build
%configure --enable-systemtap
%make_build

%install
%make_install

%check
%{buildroot}%{_bindir}/sdtkit verify --strict --against heapsort/probes.d heapsort/heapsort

%files
%license LICENSE
%doc NEWS README.md doc/*.md
%{_bindir}/sdtkit
%{_bindir}/sdtkit-dtrace
%dir %{_datadir}/aclocal
%{_datadir}/aclocal/sdtkit.m4
%{_datadir}/sdtkit/
%{_mandir}/man1/sdtkit*.1*
%{_prefix}/lib/rpm/fileattrs/sdtkit.attr
%{_prefix}/lib/rpm/macros.d/macros.sdtkit
%{_prefix}/lib/rpm/sdtkit.prov

%changelog
* Sat Jan 02 2027 The sdtkit authors - 0.1.0-1
- First package
