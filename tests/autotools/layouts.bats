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

# binaries_of TAPSET...: the paths in their probe points.
binaries_of() {
    grep -ho 'process("[^"]*' "$@" | cut -d'"' -f2 | sort -u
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

@test "each target has a tapset, which names a soname or a program that was built" {
    cd "$USR/$TAPSETS"
    abi=$(uname -m)-lib
    assert_equal "$(echo *)" "app-more-src-cxx-two.stp app-more-src-one.stp app-src-cxx-two.stp \
app-src-one.stp core-lib-libcore-2-0-$abi.stp core-plugin-plugin-$abi.stp"
    assert_equal "$(binaries_of core-*)" "$USR/lib/libcore-2.0.so.3"$'\n'"$USR/lib/suite/plugin.so"
    assert_equal "$(binaries_of app-src-*)" "$USR/bin/one"$'\n'"$USR/libexec/cxx/two"
}

@test "a hand-written tapset gets the same paths" {
    grep -F "modules = \"$USR/bin/one\"" "$USR/$TAPSETS/app-more-src-one.stp"
    run -0 stap_without_kernel -I "$USR/$TAPSETS" -p2 -e 'probe app_main { println(modules) }'
    assert_contains "$output" "process(\"$USR/bin/one\").function(\"main@"
    assert_contains "$output" "process(\"$USR/libexec/cxx/two\").function(\"main@"
}

@test "an alias works with any one of its binaries installed" {
    mkdir tapsets
    for absent in bin/one libexec/cxx/two; do
        cp "$USR/$TAPSETS"/app-src-* tapsets
        sed -i "s|$USR/$absent|/not/installed|" tapsets/*
        run -0 stap_without_kernel -I tapsets -p2 -e 'probe app_start { println(probestr) }'
        assert_equal "$(grep -c "^process(\"$USR" <<<"$output")" 1
    done
}

@test "32-bit and 64-bit builds install side by side" {
    command -v i686-linux-gnu-gcc || skip_for_lack "a cross compiler"
    cp -a "$USR" usr
    configure --host=i686-linux-gnu --prefix="$PWD/usr" --libdir="$PWD/usr/lib32"
    make -s install installcheck SUBDIRS='lib plugin'
    assert_lacks "$(diff -r "usr/$TAPSETS" "$USR/$TAPSETS")" diff
    run -0 stap_without_kernel -I "usr/$TAPSETS" -p2 -e 'probe core_left { println(n) }'
    assert_contains "$output" "process(\"$USR/lib/libcore-2.0.so.3"
    assert_contains "$output" "process(\"$PWD/usr/lib32/libcore-2.0.so.3"
}

@test "builds for different library directories have tapsets of different names" {
    for libdir in /usr/lib/{x86_64-linux-gnu,x86_64-linux-gnux32} /usr/lib64; do
        [ -f Makefile ] || configure --prefix=/usr
        make -s -C lib clean
        make -s -C lib install DESTDIR="$PWD/stage" libdir="$libdir" host_cpu=x86_64
    done
    assert_equal "$(cd "stage/usr/$TAPSETS" && echo *)" \
        "$(echo core-lib-libcore-2-0-x86_64-{lib64,linux-gnu,linux-gnux32}.stp)"
}

@test "a conditional program joins the tapset; static libraries get aliases for any process" {
    configure --enable-extra --disable-shared --prefix=/usr
    make -s -j4 install DESTDIR="$PWD/stage"
    make -s installcheck DESTDIR="$PWD/stage"
    assert_contains "$(binaries_of "stage/usr/$TAPSETS"/app-src-*)" /usr/sbin/extra
    run -0 stap_without_kernel -I "stage/usr/$TAPSETS" -p2 -c stage/usr/bin/one \
        -e 'probe core_right { println(n) }'
    assert_equal "$(grep -c '^process(".*stage/usr/bin/one' <<<"$output")" 1
    make -s clean uninstall DESTDIR="$PWD/stage"
    assert_equal "$(find stage -name '*.stp')" ""
}

@test "installcheck fails if one target has no site, though others have all the probes" {
    cd "$BATS_FILE_TMPDIR/build"
    make -s install DESTDIR="$BATS_TEST_TMPDIR"
    objcopy -R .note.stapsdt "$BATS_TEST_TMPDIR$USR/libexec/cxx/two"
    run -2 make -s installcheck DESTDIR="$BATS_TEST_TMPDIR" SDTKIT=not-installed
    assert_contains "$output" "cxx/two has none of its probes"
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

# make_wide_package TOP-LINE...: five directories with a program each.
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
    bootstrap
    ./configure -q --enable-systemtap --prefix="$PWD/usr"
    make -s
}

assert_wide_tapsets() {
    assert_equal "$(binaries_of "usr/$TAPSETS"/*)" "$(printf '%s\n' "$@" | sort)"
}

@test "each directory installs and removes only its own tapset, with the paths that make is given now" {
    make_wide_package 'SUBDIRS = d1 d2 d3 d4 d5'
    before=$(find . -print)
    make -s -j3 install
    make -s installcheck
    assert_wide_tapsets "$PWD"/usr/d{1..5}/main
    make -s -C d3 install d3dir="$PWD/usr/elsewhere"
    make -s -C d1 uninstall
    assert_wide_tapsets "$PWD"/usr/{d2,elsewhere,d4,d5}/main
    rm usr/elsewhere/main
    make -s uninstall
    assert_equal "$(find usr -type f)" ""
    assert_equal "$(find . -path ./usr -prune -o -print)" "$before"
}

@test "a tapset is installed by each kind of install that visits its directory" {
    make_wide_package 'SUBDIRS = d1 d2 d3 d4 d5' @SDTKIT_RULES@
    # Automake's test harness exports it, and make -e would take it.
    unset srcdir
    for goal in install-data install-strip '-e install'; do
        # shellcheck disable=SC2086
        make -s $goal
        assert_wide_tapsets "$PWD"/usr/d{1..5}/main
        rm -r usr
    done
    make -s install SUBDIRS=
    [ ! -e usr ]
    make -s install installcheck SUBDIRS=d3
    assert_wide_tapsets "$PWD"/usr/d3/main
}

# add_hook DIRECTORY RULE COMMAND: the command runs in the prefix.
add_hook() {
    printf '%s\n\tcd "$(DESTDIR)$(prefix)" && %s\n' "$2" "$3" >>"$1/Makefile.am"
}

@test "installcheck fails if a hook renames a target, unless the hook leaves a link" {
    make_wide_package 'SUBDIRS = d1 d2'
    add_hook d1 install-data-hook: 'mv d1/main d1/renamed $(LINK_IT)'
    make -s install
    run -2 make -s installcheck SDTKIT=not-installed
    assert_contains "$output" "usr/d1/main has none of its probes: leave a link if it was renamed"
    make -s install LINK_IT='&& ln -s renamed d1/main'
    make -s installcheck
    run -0 stap_without_kernel -I "usr/$TAPSETS" -p2 -e 'probe wide_run { println(1) }'
    assert_contains "$output" "usr/d1/renamed"
}

@test "a relative DESTDIR, exported variables and a directory's own transform all install" {
    make_wide_package 'SUBDIRS = d1'
    printf '%s\n' 'transform = s|^|my-|' .EXPORT_ALL_VARIABLES: >>d1/Makefile.am
    make -s install installcheck
    assert_wide_tapsets "$PWD"/usr/d1/my-main
    make -s install DESTDIR=stage
    [ -f "d1/stage$PWD/usr/$TAPSETS/wide-d1-main.stp" ]
}

@test "a target may lie outside the directory that builds it" {
    make_wide_package 'SUBDIRS = d1 d2'
    sed -i 's|d2/main|d2/../tool|' configure.ac
    sed -i 's|= main$|= ../tool\n___tool_SOURCES = main.c|' d2/Makefile.am
    make -s install installcheck
    assert_wide_tapsets "$PWD"/usr/d1/main "$PWD/usr/d2/tool"
}
