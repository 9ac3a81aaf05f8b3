# Packages the directory %%{staged} as it is.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none

Name:           staged
Version:        1
Release:        1
Summary:        A test subject
License:        MIT
AutoReqProv:    no

%description
A test subject.

%install
mkdir -p "%{buildroot}"
cp -a "%{staged}/." "%{buildroot}"

%files
/usr/*
