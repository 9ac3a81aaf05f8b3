# sdt switch: static probes are on, unless rpmbuild gets --without sdt or --define "sdt 0".
# Where sdtkit is packaged, --with sdtkit checks them fully and not only by name.
%bcond_without sdt
%bcond_with sdtkit
%{!?sdt:%global sdt %{with sdt}}
%global sdt_providers probes.d
%global tapsetdir %{_datadir}/systemtap/tapset
%if %{sdt}
%global sdt_flags --enable-systemtap --with-tapset-install-dir=%{tapsetdir}
%else
%global sdt_flags --disable-systemtap
%endif

Name:           heapsort
Version:        1.0
Release:        1%{?dist}
Summary:        Sort integers, with static probes
License:        MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make

# sdt build requirements
%if %{sdt}
BuildRequires:  systemtap-sdt-devel
%endif
%if %{with sdtkit}
BuildRequires:  sdtkit
%else
BuildRequires:  elfutils
%endif

%description
heapsort reads integers and prints them in ascending order. It is the worked
example of sdtkit: its static probes show each phase to SystemTap, bpftrace
and gdb.

%prep
%autosetup

%build
%configure %{sdt_flags}
%make_build

%install
%make_install

%check
# sdt check: the stripped files have every declared probe or, with probes off, none and no tapset.
%if %{with sdtkit}
%if %{sdt}
sdtkit verify --root "%{buildroot}" %{?sdt_gen_flags} $(printf ' --against %%s' %{sdt_providers})
%else
sdtkit verify --root "%{buildroot}" --none
%endif
%else
eu-readelf --version >/dev/null
sdt_names() { sed -n 's/^ *Provider: \([^,]*\), Name: \([^,]*\),.*/\1:\2/p'; }
# A static library cannot make up for what the shared one has lost.
find "%{buildroot}" -path '*/lib/debug' -prune -o -name '*.a' -exec sh -c 'ls "${0%%.a}".so* >&2' {} ';' \
    -o -type f -exec eu-readelf -n {} + 2>/dev/null | sdt_names >sdt-shipped.txt
%if %{sdt}
awk -F'"' '$5 != ").mark(" { shipped[$0]; next }
    $7 !~ /[?]/ && !($4 ":" $6 in shipped) { print "error: missing probe " $4 ":" $6; failed = 1 }
    ($4 ":" $6) in shipped { found = 1 }
    END { if (!found) print "error: no file has any of the probes"; exit failed || !found }' \
    sdt-shipped.txt $(printf '%%s\n' %{sdt_providers} | sed 's,\.[^./]*$,,; s,$,.stp.in,')
# One binary cannot make up for another: each that a tapset names needs a probe of its own.
grep -ls sdtkit-source: "%{buildroot}%{tapsetdir}"/*.stp | while read -r tapset; do
    awk -F'"' '$5 == ").mark(" { print $4 ":" $6 }' "$tapset" >sdt-wanted.txt
    grep -o 'process("[^"]*' "$tapset" | cut -d'"' -f2 | sort -u | while read -r file; do
        file=$(readlink "%{buildroot}$file" | grep ^/ || echo "$file")
        eu-readelf -S -n "%{buildroot}$file" >sdt-notes.txt 2>/dev/null || continue
        sdt_names <sdt-notes.txt | grep -qFxf sdt-wanted.txt && continue
        # Unless it was stripped, it may call only an optional probe that this build leaves out.
        { grep -q note.stapsdt sdt-notes.txt || ! grep -q stapsdt.base sdt-notes.txt; } &&
            grep -qFxvf sdt-shipped.txt sdt-wanted.txt && continue
        echo "error: $file has none of the probes in ${tapset##*/}"; exit 1
    done
done
%else
awk '!/^(libstdcxx|libgcc|libc|rtld):/ { print "error: probes are off, but found " $0; failed = 1 }
    END { exit failed }' sdt-shipped.txt
test ! -e "%{buildroot}%{tapsetdir}"
%endif
%endif

%files
%license LICENSE
%{_bindir}/heapsort

# sdt files
%if %{sdt}
%dir %{_datadir}/systemtap
%dir %{tapsetdir}
%{tapsetdir}/*.stp
%endif

%changelog
* Sat Jan 02 2027 The sdtkit authors - 1.0-1
- First package
