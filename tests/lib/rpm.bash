# For tests that run rpmbuild. Needs heapsort.bash or autotools.bash.

# make_tarball DIRECTORY [SED-SCRIPT]: heapsort-1.0.tar.gz, with heapsort.c edited by the script.
make_tarball() {
    copy_heapsort "$1/heapsort-1.0"
    sed -i "${2-}" "$1/heapsort-1.0/heapsort.c"
    tar -C "$1" -czf "$1/heapsort-1.0.tar.gz" heapsort-1.0
    rm -r "${1:?}/heapsort-1.0"
}

# build_rpm DIRECTORY SPEC [OPTION]...: from the tarball in DIRECTORY, into DIRECTORY.
build_rpm() {
    local directory spec=$2
    directory=$(realpath "$1")
    shift 2
    rpmbuild -bb --nodeps -D "_topdir $directory/top" -D "_sourcedir $directory" \
        -D "_rpmdir $directory" -D "_srcrpmdir $directory" \
        -D '_build_name_fmt %%{NAME}.rpm' "$@" "$spec"
}

# Installs the macros in the current directory, beside the heapsort.spec that doc/rpm.md shows.
stage_rpm_macros() {
    make -s -C "$BUILDDIR" prefix="$PWD" \
        install-dist_rpmconfigSCRIPTS install-dist_rpmmacrosDATA install-dist_fileattrsDATA
    # rpm's own directory is not ours to write to, so this points it at the staged one.
    sed "s|%{_rpmconfigdir}|$PWD/lib/rpm|" lib/rpm/macros.d/macros.sdtkit >macros
    # shellcheck disable=SC2016
    sed -n '/^```spec$/,/^```$/ { /^```/d; p; }' "$SRCDIR/doc/rpm.md" >heapsort.spec
}

build_with_macros() {
    build_rpm . heapsort.spec --load macros -D "_fileattrsdir $PWD/lib/rpm/fileattrs" \
        --load "$PWD/lib/rpm/fileattrs/sdtkit.attr" "$@"
}

# Installs make_libtool_package into ./stage, and writes a spec that packages a copy of that.
stage_libtool_package() {
    export SUITE_DIR=$PWD
    make_libtool_package
    ./configure -q --enable-systemtap --enable-extra --prefix=/usr --libdir=/usr/lib
    make -s -j4 install DESTDIR="$PWD/stage"
    sed -e "s,@PROVIDER_FILES@,$PWD/lib/core.d $PWD/src/probes.d,; s/@VERSION@/1/" \
        -e 's,^%prep,%package libs\nSummary: libs\n%description libs\nlibs,' \
        -e 's,@FILES@,/usr/*bin\n/usr/libexec\n%files libs\n/usr/lib,; s/@[A-Z]*@/suite/' \
        -e '/^Source0/d; /^%autosetup/,/^%make_build/d' \
        -e "s,^%make_install,cp -a $PWD/stage/usr %{buildroot}; cd %{buildroot}; %{change}," \
        "$SRCDIR/spec/template.spec" >suite.spec
}

# assert_checks_pass COMMAND: with either check, once the command has changed that buildroot.
assert_checks_pass() {
    for check in without with; do
        run -0 build_rpm . "$SUITE_DIR/suite.spec" --$check sdtkit -D "change true; $1"
    done
}

# assert_checks_fail PATH COMMAND
# shellcheck disable=SC2154
assert_checks_fail() {
    for check in without with; do
        run -1 build_rpm . "$SUITE_DIR/suite.spec" --$check sdtkit -D "change $2"
        assert_contains "$(grep -v '^+' <<<"$output" | grep error:)" "$1"
        assert_contains "$output" "(%check)"
    done
}

# shellcheck disable=SC2034
HEAPSORT_SPEC=$SRCDIR/spec/heapsort.spec

assert_probes_on() {
    assert_equal "$(sdtkit list --format=names "$1" | grep -c ^heapsort:)" 9
    assert_equal "$(rpm -qlp "$1" | grep systemtap)" \
        "$(printf '/usr/share/systemtap%s\n' '' /tapset /tapset/heapsort.stp)"
    sdtkit verify --strict --against "$SRCDIR/heapsort/probes.d" "$1"
}

assert_probes_off() {
    assert_contains "$(rpm -qlp "$1")" /usr/bin/heapsort
    assert_lacks "$(rpm -qlp "$1")" systemtap
    sdtkit verify --none "$1"
}

assert_rpmlint_passes() {
    rpmlint --strict --ignore-unused-rpmlintrc --rpmlintrc "$SRCDIR/spec/rpmlintrc" "$@"
}
