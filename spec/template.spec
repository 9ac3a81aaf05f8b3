# Static probes are on, unless rpmbuild gets --without sdt or --define "sdt 0".
%bcond_without sdt
%{!?sdt:%global sdt %{with sdt}}

Name:           @NAME@
Version:        @VERSION@
Release:        1%{?dist}
Summary:        @SUMMARY@
License:        @LICENSE@
Source0:        %{name}-%{version}.tar.gz
BuildRequires:  gcc
BuildRequires:  make
%{?_with_sdtkit:BuildRequires: sdtkit}
%if %{sdt}
BuildRequires:  systemtap-sdt-devel
Provides:       sdt-tapset(%{name}) = %{version}
%endif

%description
@DESCRIPTION@

%prep
%autosetup

%build
%configure --enable-systemtap=%{sdt}
%make_build

%install
%make_install

%check
sh @SCRIPT@ check @PROVIDER_FILE@ %{sdt} %{buildroot} %{_datadir}/systemtap/tapset %{?_with_sdtkit:sdtkit}

%files
@FILES@
%if %{sdt}
%{_datadir}/systemtap/
%endif

%changelog
