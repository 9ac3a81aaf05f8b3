# Static probes are on, unless rpmbuild gets --without sdt or --define "sdt 0".
%bcond_without sdt
%{!?sdt:%global sdt %{with sdt}}

Name:           heapsort
Version:        1.0
Release:        1%{?dist}
Summary:        Sort integers, with static probes
License:        MIT
Source0:        %{name}-%{version}.tar.gz
BuildRequires:  gcc
BuildRequires:  make
%{?_with_sdtkit:BuildRequires: sdtkit}
%if %{sdt}
BuildRequires:  systemtap-sdt-devel
Provides:       sdt-tapset(%{name}) = %{version}
%endif

%description
heapsort reads integers and prints them in ascending order. It is the worked
example of sdtkit: its static probes show each phase to SystemTap, bpftrace
and gdb.

%prep
%autosetup

%build
%configure --enable-systemtap=%{sdt}
%make_build

%install
%make_install

%check
sh sdtkit.sh check probes.d %{sdt} %{buildroot} %{_datadir}/systemtap/tapset %{?_with_sdtkit:sdtkit}

%files
%license LICENSE
%{_bindir}/heapsort
%if %{sdt}
%{_datadir}/systemtap/
%endif

%changelog
* Sat Jan 02 2027 The sdtkit authors - 1.0-1
- First package
