#!/usr/bin/env bats
# Libraries, several providers and several binaries.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/autotools

setup_file() {
    mkdir "$BATS_FILE_TMPDIR/package" && cd "$BATS_FILE_TMPDIR/package" || return
    make_libtool_package
    mkdir ../build && cd ../build || return
    export USR=$BATS_FILE_TMPDIR/usr
    ../package/configure -q --enable-systemtap --prefix="$USR"
    make -s -j4 install
}

configure() {
    "$BATS_FILE_TMPDIR/package/configure" -q --enable-systemtap "$@"
}

# binaries_of TAPSET: the paths in its probe points.
binaries_of() {
    grep -o 'process("[^"]*' "$1" | cut -d'"' -f2 | sort -u
}

@test "shared and static libraries have the probes of their convenience libraries" {
    for library in libcore-2.0.so.3 libcore-2.0.a; do
        assert_equal "$(probes_in "$USR/lib/$library")" $'core:call\ncore:left\ncore:right'
    done
    make -s -C "$BATS_FILE_TMPDIR/build" installcheck
    sdtkit verify --strict --against "$BATS_FILE_TMPDIR/package/lib/core.d" "$USR/lib"
}

@test "a second library of the provider has a semaphore of its own" {
    run -0 readelf -n "$USR/lib/suite/plugin.so"
    [[ $output =~ Semaphore:\ 0x0*[1-9a-f] ]]
}

@test "guarded probes in convenience libraries fire" {
    run -0 gdb -q -nx -batch -ex start -ex 'break -probe-stap core:left' \
        -ex 'break -probe-stap core:right' -ex continue -ex 'print $_probe_arg0' \
        -ex continue -ex 'print $_probe_arg0' "$USR/bin/one"
    assert_equal "$(sed -n 's/^[$]. = //p' <<<"$output")" $'2\n3'
}

@test "tapsets name sonames and the programs that were built" {
    cd "$USR/$TAPSETS"
    assert_equal "$(ls)" $'app-more.stp\napp.stp\ncore-64.stp'
    assert_equal "$(binaries_of core-64.stp)" "$USR/lib/libcore-2.0.so.3"$'\n'"$USR/lib/suite/plugin.so"
    assert_equal "$(binaries_of app.stp)" "$USR/bin/one"$'\n'"$USR/libexec/cxx/two"
}

@test "a hand-written tapset gets the same paths" {
    grep -F "modules = \"$USR/bin/one:$USR/libexec/cxx/two\"" "$USR/$TAPSETS/app-more.stp"
    run -0 stap_without_kernel -I "$USR/$TAPSETS" -p2 -e 'probe app_main { println(modules) }'
    assert_contains "$output" "process(\"$USR/bin/one\").function(\"main@"
    assert_contains "$output" "process(\"$USR/libexec/cxx/two\").function(\"main@"
}

@test "an alias works with any one of its binaries installed" {
    mkdir tapsets
    for absent in bin/one libexec/cxx/two; do
        sed "s|$USR/$absent|/not/installed|" "$USR/$TAPSETS/app.stp" >tapsets/app.stp
        run -0 stap_without_kernel -I tapsets -p2 -e 'probe app_start { println(probestr) }'
        assert_equal "$(grep -c "^process(\"$USR" <<<"$output")" 1
    done
}

@test "32-bit and 64-bit builds install side by side" {
    command -v i686-linux-gnu-gcc || skip_for_lack "a cross compiler"
    cp -a "$USR" usr
    configure --host=i686-linux-gnu --prefix="$PWD/usr" --libdir="$PWD/usr/lib32" \
        CPPFLAGS="$(with_sdt_header)"
    make -s install installcheck SUBDIRS='lib plugin'
    cmp "usr/$TAPSETS/core-64.stp" "$USR/$TAPSETS/core-64.stp"
    run -0 stap_without_kernel -I "usr/$TAPSETS" -p2 -e 'probe core_left { println(n) }'
    assert_contains "$output" "process(\"$USR/lib/libcore-2.0.so.3"
    assert_contains "$output" "process(\"$PWD/usr/lib32/libcore-2.0.so.3"
}

@test "a conditional program joins the tapset; static libraries get aliases for any process" {
    configure --enable-extra --disable-shared --prefix=/usr
    make -s -j4 install DESTDIR="$PWD/stage"
    make -s installcheck DESTDIR="$PWD/stage"
    assert_contains "$(binaries_of "stage/usr/$TAPSETS/app.stp")" /usr/sbin/extra
    run -0 stap_without_kernel -I "stage/usr/$TAPSETS" -p2 -c stage/usr/bin/one \
        -e 'probe core_right { println(n) }'
    assert_contains "$output" "stage/usr/bin/one"
    make -s clean uninstall DESTDIR="$PWD/stage"
    assert_equal "$(find stage -name '*.stp')" ""
}

@test "installcheck fails if one target has no site, though others have all the probes" {
    cd "$BATS_FILE_TMPDIR/build"
    make -s install DESTDIR="$BATS_TEST_TMPDIR"
    objcopy -R .note.stapsdt "$BATS_TEST_TMPDIR$USR/libexec/cxx/two"
    run -2 make -s installcheck DESTDIR="$BATS_TEST_TMPDIR" SDTKIT=not-installed
    assert_contains "$output" "cxx/two: error: it is a target of src/probes.d, but has none"
    cp /bin/true "$BATS_TEST_TMPDIR$USR/libexec/cxx/two"
    run -1 sdtkit verify --strict --root "$BATS_TEST_TMPDIR"
    assert_contains "$output" "cxx/two should carry probes of app, but has none [bare-target]"
    assert_contains "$output" "1 error"
}

@test "non-recursive C++ only: two files of one provider, a plain archive, flags for gen" {
    write configure.ac <<'END'
AC_INIT([flat], [1])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects nostdinc -Wall -Werror])
AC_PROG_CXX
AC_PROG_RANLIB
AM_PROG_AR
SDTKIT_PROVIDER([a/probes.d], [a/tool], [], [], [-C -DCOUNT=int])
SDTKIT_PROVIDER([b/probes.d], [b/libb.a a/tool])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
END
    write Makefile.am <<'END'
bin_PROGRAMS = a/tool
a_tool_SOURCES = a/main.cc
a_tool_LDADD = b/libb.a
noinst_LIBRARIES = b/libb.a
b_libb_a_SOURCES = b/b.cc
@SDTKIT_RULES@
END
    write a/probes.d <<<'provider flat { probe a(COUNT n); };'
    write b/probes.d <<<'provider flat { probe b(); };'
    write a/main.cc <<<$'#include "probes.h"\nvoid b();\nint main() { FLAT_A(1); b(); }'
    write b/b.cc <<<$'#include "probes.h"\nvoid b() { FLAT_B(); }'
    bootstrap
    ./configure -q --enable-systemtap --prefix="$PWD/usr"
    make -s -j4 install
    make -s installcheck
    run -0 stap_without_kernel -I "usr/$TAPSETS" -p2 -e 'probe flat_a, flat_b { println(probestr) }'
    assert_equal "$(grep -c '^process(".*/usr/bin/tool")' <<<"$output")" 2
}

# make_wide_package TOP-LINE...: five directories with a program each, and a make that logs what it is asked.
make_wide_package() {
    write configure.ac <<END
AC_INIT([wide], [1])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
SDTKIT_INIT
SDTKIT_PROVIDER([probes.d], [./$(echo d{1..5}/main)])
AC_CONFIG_FILES([Makefile $(echo d{1..5}/Makefile)])
AC_OUTPUT
END
    echo 'provider wide { probe run(); };' >probes.d
    printf '%s\n' "$@" >Makefile.am
    for dir in d{1..5}; do
        printf '%s\n' "${dir}dir = \$(prefix)/$dir" "${dir}_PROGRAMS = main" @SDTKIT_RULES@ | write "$dir/Makefile.am"
        printf '#include "probes.h"\nint main(void) { WIDE_RUN(); return 0; }\n' >"$dir/main.c"
    done
    write logged-make <<END
#!/bin/sh
echo "\$*" >>"$PWD/asked"
exec make "\$@"
END
    chmod +x logged-make
    bootstrap
    ./configure -q --enable-systemtap --prefix="$PWD/usr"
    make -s
}

assert_wide_tapset() {
    assert_equal "$(binaries_of "usr/$TAPSETS/wide.stp")" "$(printf '%s\n' "$@" | sort)"
}

@test "with the rules in the top directory, each job asks each directory once" {
    make_wide_package 'SUBDIRS = d1 d2 d3 d4 d5' @SDTKIT_RULES@
    before=$(find . -path ./usr -prune -o ! -name asked -print)
    for job in install installcheck uninstall; do
        : >asked
        make -s -j3 $job MAKE="$PWD/logged-make"
        assert_equal "$(grep -c sdtkit-locate asked)" 5
        [ $job = uninstall ] || assert_wide_tapset "$PWD"/usr/d{1..5}/main
    done
    assert_equal "$(find usr -type f)" ""
    assert_equal "$(find . -path ./usr -prune -o ! -name asked -print)" "$before"
}

@test "one directory installs the whole tapset, with the paths that make is given now" {
    make_wide_package 'SUBDIRS = d1 d2 d3 d4 d5' @SDTKIT_RULES@
    make -s install
    make -s -C d1 install d3dir=/elsewhere
    assert_wide_tapset /elsewhere/main "$PWD"/usr/d{1,2,4,5}/main
    run -2 make -s installcheck
    make -s -C d2 install
    make -s installcheck
    rm usr/d4/main
    run -2 make -s installcheck
    assert_contains "$output" "usr/d4/main: error: not installed"
    make -s -C d1 uninstall
    [ ! -e "usr/$TAPSETS/wide.stp" ]
}

@test "the tapset is installed whichever directories make visits, and only if it visits a target" {
    make_wide_package 'SUBDIRS = d1 d2 d3 d4 d5' @SDTKIT_RULES@
    # Automake's test harness exports it, and make -e would take it.
    unset srcdir
    for goal in 'install SUBDIRS=d3' install-data install-strip '-e install'; do
        # shellcheck disable=SC2086
        make -s $goal
        assert_wide_tapset "$PWD"/usr/d{1..5}/main
        rm -r usr
    done
    make -s install SUBDIRS=
    [ ! -e usr ]
    for order in 'd5 .' '. d5'; do
        sed -i "s/^SUBDIRS = .*/SUBDIRS = $order/" Makefile
        make -s install installcheck
        assert_wide_tapset "$PWD"/usr/d{1..5}/main
        rm -r usr
    done
}

@test "a directory that a hook installs gets its tapset" {
    make_wide_package 'SUBDIRS =' 'all-local:' $'\t$(MAKE) -C d1' 'install-data-hook:' $'\t$(MAKE) -C d1 install' @SDTKIT_RULES@
    make -s install
    assert_wide_tapset "$PWD"/usr/d{1..5}/main
}

# add_hook DIRECTORY RULE COMMAND: the command runs in the prefix.
add_hook() {
    printf '%s\n\tcd "$(DESTDIR)$(prefix)" && %s\n' "$2" "$3" >>"$1/Makefile.am"
}

@test "make install fails if a hook renames a target, unless it leaves a link or no tapset is wanted" {
    make_wide_package 'SUBDIRS = d1' @SDTKIT_RULES@
    add_hook d1 install-data-hook: 'mv d1/main d1/renamed $(LINK_IT)'
    for top in @SDTKIT_RULES@ ''; do
        printf '%s\n' 'SUBDIRS = d1' "$top" >Makefile.am
        run -2 make -s -j3 install DESTDIR="$PWD/a stage"
        assert_contains "$output" "a stage$PWD/usr/d1/main: error: the tapset of probes.d needs this file"
        assert_contains "$output" "hint: if an install hook renames it, leave a link"
        make -s -j3 install LINK_IT='&& ln -s renamed d1/main'
        make -s installcheck
        run -0 stap_without_kernel -I "usr/$TAPSETS" -p2 -e 'probe wide_run { println(1) }'
        assert_contains "$output" "usr/d1/renamed"
        rm -r usr
        make -s -n install
        make -s install ABS_TAPSET_DIR=
        rm -r usr
    done
}

@test "make install does not pass in silence over a target that a directory above renames" {
    make_wide_package 'SUBDIRS = d1' @SDTKIT_RULES@
    add_hook . install-exec-hook: 'mv d1/main d1/renamed'
    run -2 make -s install
    assert_contains "$output" "usr/d1/main: error: the tapset of probes.d needs this file"

    # Further down, the directory may as well have been left out.
    mkdir outer && mv d1 outer
    echo 'SUBDIRS = d1' >outer/Makefile.am
    sed -i 's|d1/|outer/&|g; s|\[Makefile|& outer/Makefile|' configure.ac
    sed -i 's/= d1/= outer/' Makefile.am
    autoreconf && ./configure -q --enable-systemtap --prefix="$PWD/usr"
    run -0 make -s install
    assert_contains "$output" "probes.d: warning: its tapset is not installed, since $PWD/usr/d1/main is not"
}

@test "make installcheck fails on a target that was renamed after its tapset was written" {
    make_wide_package 'SUBDIRS = d1' @SDTKIT_RULES@
    add_hook . install-data-hook: 'mv d1/main d1/renamed'
    make -s install
    run -2 make -s installcheck
    assert_contains "$output" "usr/d1/main: error: not installed"
}

@test "hooks that leave the targets alone, a relative DESTDIR and a directory's own transform all install" {
    make_wide_package 'SUBDIRS = d1' @SDTKIT_RULES@
    add_hook d1 install-data-hook: true
    printf '%s\n' 'transform = s|^|my-|' .EXPORT_ALL_VARIABLES: >>d1/Makefile.am
    make -s install installcheck
    assert_wide_tapset "$PWD"/usr/d1/my-main "$PWD"/usr/d{2..5}/main
    make -s install DESTDIR=stage
    [ -f "d1/stage$PWD/usr/$TAPSETS/wide.stp" ]
}

@test "a target may lie outside the directory that builds it" {
    make_wide_package 'SUBDIRS = d1 d2 d3 d4 d5' @SDTKIT_RULES@
    sed -i 's|d2/main|d2/../tool|' configure.ac
    sed -i 's|= main$|= ../tool\n___tool_SOURCES = main.c|' d2/Makefile.am
    make -s install installcheck
    assert_wide_tapset "$PWD"/usr/d{1,3,4,5}/main "$PWD/usr/d2/tool"
}

@test "without the rules in the top directory, each directory installs the tapset" {
    make_wide_package 'SUBDIRS = d1 d2 d3 d4 d5'
    make -s install installcheck
    assert_wide_tapset "$PWD"/usr/d{1..5}/main
}

@test "the top directory installs the tapsets of libraries that make install has yet to build" {
    cp -a "$BATS_FILE_TMPDIR/package" . && cd package
    echo @SDTKIT_RULES@ >>Makefile.am
    automake
    ./configure -q --enable-systemtap --prefix="$USR"
    make -s -j4 install DESTDIR="$PWD/stage"
    diff -r "stage$USR/$TAPSETS" "$USR/$TAPSETS"
    make -s installcheck DESTDIR="$PWD/stage"
    make -s clean uninstall DESTDIR="$PWD/stage"
    assert_equal "$(find stage -name '*.stp')" ""
}
