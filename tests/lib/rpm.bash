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
