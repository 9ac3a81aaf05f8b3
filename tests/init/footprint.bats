#!/usr/bin/env bats
# How much `sdtkit init` adds, with and without --system, and upgrading from release 0.1.0.
# shellcheck disable=SC2016,SC2154

load project

RELEASE=6f5761b

# A project under git with a spec file, and three probes that each have a string and an integer.
make_packaged_project() {
    make_project
    write demo.spec <<'END'
Name: demo
Version: 1.0
Release: 1
Summary: A demonstration
License: MIT
Source0: demo-1.0.tar.gz

%description
A demonstration.

%prep
%autosetup

%build
%configure
%make_build

%install
%make_install

%files
%{_bindir}/demo
END
    probed_main src/demo.c 'DEMO_OPEN("a", 1); DEMO_READ("b", 2); DEMO_CLOSE("c", 3)'
    git init -q && git add -A
    write src/probes.d <<'END'
provider demo {
    /* A file has been opened. */
    probe open(const char *path, int fd);
    /* It has been read. */
    probe read(const char *path, int status);
    /* It has been closed. */
    probe close(const char *path, int status);
};
END
}

# added [PATH]...: the lines that git would show as new.
added() {
    git add -N .
    git diff -U0 -- "$@" | sed -n '/^+++/d; s/^+//p'
}

make_tarball() {
    quietly autoreconf -fi
    quietly ./configure
    quietly make dist
}

@test "init adds at most 400 lines: 150 of m4 and shell, and 16 to a spec" {
    make_packaged_project
    sdtkit init
    added | wc >&3
    [ "$(added | wc -l)" -le 400 ]
    [ "$(added m4 src/sdtkit.sh | wc -l)" -le 150 ]
    [ "$(added demo.spec | wc -l)" -le 16 ]
    run -1 grep -w eval m4/sdtkit.m4 src/sdtkit.sh
}

@test "--system adds at most 60 lines, and its tarball builds with no sdtkit" {
    make_packaged_project
    sdtkit init --system
    [ "$(added | wc -l)" -le 60 ]
    assert_equal "$(git diff --name-only | xargs)" '.gitignore configure.ac demo.spec src/Makefile.am src/probes.d'
    assert_contains "$(sdtkit init)" 'Nothing to change'

    run ! autoreconf -fi
    assert_contains "$output" 'install sdtkit, or add its share/aclocal to ACLOCAL_PATH'
    ACLOCAL_PATH=$SRCDIR/m4 make_tarball
    assert_equal "$(git status --short | grep -E 'probes|sdtkit')" ' A src/probes.d'
    tar -xf demo-1.0.tar.gz -C ..
    without_sdtkit quietly env -C ../demo-1.0 sh -c './configure && make && ./configure --enable-systemtap && make'
    assert_probe_count ../demo-1.0/src/demo 3

    macros=(--load "$SRCDIR/spec/macros.sdtkit")
    build_rpms ../on demo.spec demo-1.0.tar.gz "${macros[@]}"
    assert_contains "$(sdtkit verify --against src/probes.d ../on/*.rpm)" '3 probes, 3 sites, 1 binary, 1 tapset'
    build_rpms ../off demo.spec demo-1.0.tar.gz "${macros[@]}" --without sdt
    sdtkit verify --none ../off/*.rpm
}

@test "--system refuses a project that has its own copy of the macros" {
    make_project
    sdtkit init
    refuses --system
    assert_contains "$stderr" 'm4/sdtkit.m4: error: with --system'
}

# Wires the project with the init of release 0.1.0, which is built once and kept.
init_with_release() {
    git -C "$SRCDIR" cat-file -e $RELEASE || skip_for_lack "sdtkit's git history"
    build_release() {
        git -C "$SRCDIR" archive $RELEASE | tar -x && autoreconf -i &&
            ./configure -q --disable-tracing --no-recursion CFLAGS=-O0 && make -s -j2 sdtkit
    }
    load ../lib/debian
    cached "$SDTKIT_CACHE/release-$RELEASE" build_release
    "$SDTKIT_CACHE/release-$RELEASE/sdtkit" init "$@"
}

@test "init moves a project that 0.1.0 wired to what it writes today" {
    make_packaged_project
    cp -a . ../fresh
    init_with_release -C
    sdtkit init
    assert_contains "$(sdtkit init)" 'Nothing to change'
    (cd ../fresh && sdtkit init -C)
    diff -rB -x .git . ../fresh
    make_tarball
    check_rpms demo.spec demo-1.0.tar.gz src/probes.d
}

@test "init upgrades a spec that 0.1.0 created, but not a block that has been edited since" {
    make_packaged_project
    rm demo.spec
    init_with_release --spec
    cp demo.spec ../old.spec
    sed -i 's,^%{tapsetdir}/.*,&\n/etc/mine,' demo.spec
    refuses
    assert_contains "$stderr" 'this block from sdtkit 0.1.0 has been edited'
    cp ../old.spec demo.spec
    sdtkit init
    make_tarball
    check_rpms demo.spec demo-1.0.tar.gz src/probes.d
}

@test "a project that keeps its 0.1.0 files builds, and regenerates with this sdtkit" {
    make_packaged_project
    init_with_release -C
    build_with_probes
    sed -i 's/^};/    probe more(double share);\n&/' src/probes.d
    sed -i 's/DEMO_OPEN/DEMO_MORE(0.5); &/' src/demo.c
    quietly make -C ../build install installcheck dist DESTDIR="$BATS_TEST_TMPDIR/root"
    assert_equal "$(installed_probes bin/demo)" 'demo:close demo:more demo:open demo:read'
    check_rpms demo.spec ../build/demo-1.0.tar.gz src/probes.d
}
