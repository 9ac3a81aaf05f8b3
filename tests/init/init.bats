#!/usr/bin/env bats
# `sdtkit init` on small projects.
# shellcheck disable=SC2016,SC2154

load project

@test "one command and one call give a probe, a tapset and a tarball that needs no sdtkit" {
    make_project
    cp -r . ../before
    run -0 env -C .. sdtkit init demo
    assert_contains "$output" 'created  src/probes.d'
    assert_contains "$output" 'edited   src/Makefile.am'
    assert_contains "$output" 'DEMO_START();'
    assert_equal "$(diff -r ../before . | sed -n 's/^[<>] \(.\)/\1/p')" 'm4_include([m4/sdtkit.m4])
SDTKIT_INIT
SDTKIT_PROVIDER([src/probes.d], [src/demo])
@SDTKIT_RULES@'
    assert_equal "$(tail -n 2 configure.ac)" "$(tail -n 2 ../before/configure.ac)"
    assert_equal "$(find . -type f | sort | xargs)" "./Makefile.am ./configure.ac ./m4/sdtkit.m4 \
./src/Makefile.am ./src/demo.c ./src/probes.d ./src/probes.h ./src/probes.stp.in ./src/sdtkit.sh"
    sdtkit gen --header --travel src/probes.d | cmp - src/probes.h
    sdtkit gen --tapset --travel src/probes.d | cmp - src/probes.stp.in

    probed_main src/demo.c 'DEMO_START()'
    build_with_probes
    assert_equal "$(installed_probes bin/demo)" demo:start
    grep -F 'process("/usr/bin/demo")' "../root/usr/$TAPSETS/demo.stp"
    without_sdtkit quietly make -C ../build distcheck DISTCHECK_CONFIGURE_FLAGS=--enable-systemtap
}

@test "--dry-run changes nothing, and its diff does what init does, whatever the line ends" {
    make_project
    printf 'bin_PROGRAMS = demo\r\n# caf\351\r\ndemo_SOURCES = \\\r\n\tdemo.c' >src/Makefile.am
    sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' configure.ac
    echo '*.d' >.gitignore
    chmod 755 configure.ac
    cp -a . ../patched
    before=$(snapshot)
    sdtkit init --dry-run >../diff
    assert_equal "$(snapshot)" "$before"

    patch -d ../patched -p1 <../diff
    sdtkit init
    assert_equal "$(cd ../patched && snapshot)" "$(snapshot)"
    grep -Fx $'SDTKIT_PROVIDER([src/probes.d], [src/demo])\r' configure.ac
    run -1 grep -av $'\r$' configure.ac src/Makefile.am
    [ "$(head -c 3 configure.ac)" = $'\xef\xbb\xbf' ]
}

@test "a second run changes nothing, except to refresh older or edited macros" {
    make_project 'AC_CONFIG_MACRO_DIR([build/m4])'
    sdtkit init
    before=$(snapshot)
    run -0 sdtkit init --target demo --provider demo
    assert_contains "$output" 'Nothing to change'
    assert_equal "$(snapshot)" "$before"

    sed -i 's/^# serial .*/# serial 0/' build/m4/sdtkit.m4
    sdtkit init
    assert_equal "$(snapshot)" "$before"

    echo '# mine' >>build/m4/sdtkit.m4
    sdtkit init
    cmp build/m4/sdtkit.m4 "$SRCDIR/m4/sdtkit.m4"
    grep -x '# mine' build/m4/sdtkit.m4~

    sed -i 's/^# serial .*/# serial 9999/' build/m4/sdtkit.m4
    run -0 sdtkit init
    assert_contains "$output" 'from a later sdtkit'
    grep -x '# serial 9999' build/m4/sdtkit.m4
}

@test "further runs add a target and a provider: fragments, conditionals, own flags and C++" {
    make_project $'AC_PROG_CXX\nAM_CONDITIONAL([EXTRA], [true])\nAC_CONFIG_HEADERS([inc/conf.h])'
    write Makefile.am <<'END'
AUTOMAKE_OPTIONS = nostdinc
ACLOCAL_AMFLAGS = -Iconfig
SUBDIRS = src
bin_PROGRAMS =
include $(top_srcdir)/tools/local.mk
END
    write tools/local.mk <<'END'
if EXTRA
bin_PROGRAMS += %D%/one %D%/two
endif
stems = %D%/first.x
%C%_one_SOURCES = $(stems:.x=.c)
%C%_one_CPPFLAGS = -DOWN
%C%_two_SOURCES = %D%/second.cc
check_PROGRAMS = tester
END
    mkdir config inc
    probed_main tools/first.c 'DEMO_START()'
    probed_main tools/second.cc 'OTHER_START()' other-probes.h
    probed_main src/demo.c 'DEMO_START()'

    refuses
    assert_contains "$stderr" 'several targets fit'
    assert_equal "$(grep -o -e '--target [^ ]*' <<<"$stderr" | xargs)" \
        '--target tools/one --target tools/two --target src/demo'
    sdtkit init --target tools/one
    sdtkit init --target demo
    sdtkit init --target two --provider other
    assert_equal "$(grep -i sdtkit configure.ac)" 'SDTKIT_INIT
SDTKIT_PROVIDER([tools/probes.d], [tools/one src/demo])
SDTKIT_PROVIDER([tools/other-probes.d], [tools/two])'
    [ -f config/sdtkit.m4 ]
    assert_equal "$(grep -c SDTKIT_RULES Makefile.am)" 1

    build_with_probes
    assert_equal "$(installed_probes bin/one) $(installed_probes bin/demo) $(installed_probes bin/two)" \
        'demo:start demo:start other:start'
}

@test "a hook that seems to rename the target gets a note" {
    make_project
    printf 'install-exec-hook:\n\tcd $(DESTDIR)$(bindir) && mv demo demo2\n' >>src/Makefile.am
    run -0 sdtkit init
    assert_contains "$output" 'note: src/Makefile.am:3 seems to rename demo'
}

@test "a convenience library brings in the library that ships its code" {
    make_project $'AM_PROG_AR\nLT_INIT([disable-static])\nAC_CONFIG_FILES([core/Makefile])'
    write Makefile.am <<<'SUBDIRS = core src'
    write core/Makefile.am <<<$'noinst_LTLIBRARIES = libcore.la\nlibcore_la_SOURCES = core.c'
    write core/core.c <<<$'#include "probes.h"\nvoid core(void) { DEMO_START(); }'
    write src/Makefile.am <<'END'
lib_LTLIBRARIES = libdemo.la
libdemo_la_SOURCES =
libdemo_la_LIBADD = $(top_builddir)/core/libcore.la
END
    run -0 sdtkit init --dry-run
    assert_contains "$output" '+SDTKIT_PROVIDER([core/probes.d], [src/libdemo.la])'
    sdtkit init --target libcore.la
    grep -Fx 'SDTKIT_PROVIDER([core/probes.d], [core/libcore.la src/libdemo.la])' configure.ac
    build_with_probes
    grep -F 'process("/usr/lib/libdemo.so.0")' "../root/usr/$TAPSETS"/demo*.stp
}

@test "a target may lie outside the directory that builds it, or have ./ in its name" {
    make_project $'AC_PROG_RANLIB\nAM_PROG_AR'
    printf '%s\n' 'bin_PROGRAMS = ../tool ./near' '___tool_SOURCES =' '___tool_LDADD = ../libpart.a' \
        'noinst_LIBRARIES = ../libpart.a' '___libpart_a_SOURCES = demo.c' '__near_SOURCES = demo.c' >src/Makefile.am
    printf '%s\n' 'bin_PROGRAMS = ./top' '__top_SOURCES = top.c' >>Makefile.am
    probed_main src/demo.c 'DEMO_START()'
    probed_main top.c 'DEMO_START()'
    sdtkit init --target libpart.a --target src/near --target top
    grep -F '[src/../libpart.a src/./near ././top src/../tool]' configure.ac
    assert_contains "$(sdtkit init --target tool --target src/../tool --target top)" 'Nothing to change'
    build_with_probes
    for name in tool near top; do
        assert_equal "$(installed_probes bin/$name)" demo:start
        grep -F "process(\"/usr/bin/$name\")" "../root/usr/$TAPSETS"/demo*.stp
    done
}

@test "after init -C, the first make needs no sdtkit" {
    make_project
    write include/types.h <<<'typedef long count_t;'
    write src/probes.d <<<$'#include <types.h>\nprovider demo { probe start(count_t n); };'
    sdtkit init -C -I include
    probed_main src/demo.c 'DEMO_START(1)'
    build_with_probes SDTKIT=not-installed
    assert_equal "$(installed_probes bin/demo)" demo:start
}

@test "it reads GEN-FLAGS that have quotes" {
    make_project
    write src/probes.d <<<$'#if N == 3\nprovider demo { probe start(); };\n#endif'
    sdtkit init -C -DN=3
    sed -i "s/-DN=3/-D 'N=1 + 2'/" configure.ac
    assert_lacks "$(sdtkit init --provider demo)" configure.ac
    probed_main src/demo.c 'DEMO_START()'
    build_with_probes SDTKIT=not-installed
}

@test "it uses a probes.d that exists, and another header where probes.h is taken" {
    make_project
    write dtrace/probes.d <<<$'#define count_t int\n#if N > 1\nprovider old { probe query__done(count_t rows); };\n#endif'
    write include/probes.h <<<'#error this is another header'
    echo 'AM_CPPFLAGS = -I$(top_srcdir)/include' >>src/Makefile.am
    cp dtrace/probes.d ../probes.d
    run -0 sdtkit init -C -D N=2
    assert_contains "$output" '#include "demo-probes.h"'
    assert_contains "$output" 'OLD_QUERY_DONE(rows);'
    cmp dtrace/probes.d ../probes.d

    probed_main src/demo.c 'OLD_QUERY_DONE(1)' demo-probes.h
    build_with_probes
    assert_equal "$(installed_probes bin/demo)" old:query__done
    run -0 sdtkit init --provider old
    assert_contains "$output" 'Nothing to change'
}

@test "a header that make or configure would generate counts as taken" {
    make_project
    printf 'probes.h: probes.txt\n\tcp probes.txt $@\n' >>src/Makefile.am
    assert_contains "$(sdtkit init --dry-run)" '+++ b/src/demo-probes.h'
    write src/Makefile.am <<<'bin_PROGRAMS = demo'
    sed -i 's|^AC_OUTPUT|AC_CONFIG_HEADERS([probes.h:conf.in])\n&|' configure.ac
    assert_contains "$(sdtkit init --dry-run)" '+++ b/src/demo-probes.h'
}

@test "the provider is named after the package, in old spellings of configure.ac too" {
    make_project
    sed -i 's/\[demo\]/[GNU 7-Zip++]/' configure.ac
    assert_contains "$(sdtkit init --dry-run)" '+provider pkg_7_zip {'

    rm configure.ac
    write configure.in <<'END'
AC_INIT(src/demo.c)
AM_INIT_AUTOMAKE(my.tool, 1.0)
AC_PROG_CC
AC_OUTPUT(
  Makefile
  src/Makefile)
END
    sdtkit init
    grep -x 'provider my_tool {' src/probes.d
    grep -x SDTKIT_INIT configure.in
}

@test "a target's name may come from configure or make, and so may its being installed" {
    make_project $'AC_SUBST([API], [2])\nAC_SUBST([OPTIONAL], [third])'
    write src/Makefile.am <<'END'
suffix = -x
bin_PROGRAMS = first-@API@ second$(suffix)$(EXEEXT) @OPTIONAL@
EXTRA_PROGRAMS = third
first_@API@_SOURCES = demo.c
second__suffix__SOURCES = demo.c
third_SOURCES = demo.c
END
    refuses
    assert_contains "$stderr" '--target src/third'
    run -0 sdtkit init --target first-@API@ --target 'second$(suffix)'
    assert_contains "$output" 'note: code of src/first-@API@ is also in src/third'
    probed_main src/demo.c 'DEMO_START()'
    build_with_probes
    assert_contains "$(cat "../root/usr/$TAPSETS"/demo*.stp)" '"/usr/bin/first-2"'
    assert_contains "$(cat "../root/usr/$TAPSETS"/demo*.stp)" '"/usr/bin/second-x"'
}

@test "a project that was wired by hand gets its own copy of the macros, and further targets" {
    make_project $'SDTKIT_PROVIDER([src/probes.d],\n  [src/demo] , [src/mine.h])'
    echo 'sbin_PROGRAMS = other' >>src/Makefile.am
    sdtkit init --target other
    grep -Fx '  [src/demo src/other] , [src/mine.h])' configure.ac
    [ -f src/mine.h ]
    aclocal
    grep -Fx 'm4_include([m4/sdtkit.m4])' aclocal.m4

    rm src/probes.d
    refuses
    assert_contains "$stderr" 'src/probes.d: error: it is missing'
}

@test "the macros go outside a condition that surrounds AC_CONFIG_FILES" {
    make_project
    sed -i 's/^AC_OUTPUT/if false; then\nAC_CONFIG_FILES([extra])\nfi\n# The end.\n&/' configure.ac
    sdtkit init
    assert_equal "$(tail -n 8 configure.ac | cut -c1-9 | xargs)" \
        'fi m4_includ SDTKIT_IN SDTKIT_PR # The end AC_OUTPUT'
}

@test "git sees the new files, and ignores all that it ignored before" {
    make_project 'AC_CONFIG_MACRO_DIRS([gen/m4])'
    git init -q .
    printf '/gen/\n*.in' >.gitignore
    echo '*.d' >src/.gitignore
    echo '*.h' >.git/info/exclude
    mkdir gen
    touch gen/junk src/junk.d src/junk.h src/junk.in
    git add .
    sdtkit init
    touch gen/m4/libtool.m4
    assert_equal "$(git ls-files --others --exclude-standard | xargs)" \
        'gen/m4/sdtkit.m4 src/probes.d src/probes.h src/probes.stp.in src/sdtkit.sh'
    assert_contains "$(sdtkit init)" 'Nothing to change'
}

@test "of several macro directories, it takes one that is neither generated nor a submodule" {
    make_project 'AC_CONFIG_MACRO_DIRS([gl/m4 shared own])'
    mkdir -p gl/m4 shared/.git own
    echo /gl >.gitignore
    assert_contains "$(sdtkit init)" 'created  own/sdtkit.m4'
}

@test "a repository that ignores the whole project is not the project's" {
    git init -q .
    echo demo >.gitignore
    make_project
    assert_lacks "$(sdtkit init)" .gitignore
}

@test "where it cannot be sure it prints the lines to add, and does the rest once they are there" {
    make_project
    sed -i 's/^AC_OUTPUT/AS_IF([true], [AC_OUTPUT])/' configure.ac
    refuses
    assert_contains "$stderr" 'configure.ac: error: cannot be sure where the macros go'
    sed -n 's/^    //p' <<<"$stderr" >../lines
    sed -i '/^AC_PROG_CC/r ../lines' configure.ac

    echo 'DEFS = -DMINE' >>src/Makefile.am
    refuses
    assert_contains "$stderr" $'add to the value of DEFS:\n\n    @DEFS@'
    sed -i 's/-DMINE/& @DEFS@/; 1i ## DO NOT EDIT! GENERATED AUTOMATICALLY!' src/Makefile.am
    refuses
    assert_contains "$stderr" '    @SDTKIT_RULES@'
    echo '@SDTKIT_RULES@' >>src/Makefile.am

    sdtkit init
    probed_main src/demo.c 'DEMO_START()'
    build_with_probes
    assert_equal "$(installed_probes bin/demo)" demo:start
}

@test "it never overwrites a file of the project, or writes outside it" {
    make_project
    write src/probes.d <<<'provider demo { probe start(); };'
    write src/probes.stp.in <<<'// written by hand'
    refuses
    assert_contains "$stderr" 'src/probes.stp.in: error: this file would be generated'

    rm src/probes.stp.in
    echo 'CLEANFILES = *.d' >>src/Makefile.am
    refuses
    assert_contains "$stderr" 'make could remove or include the provider file'

    sed -i '$d' src/Makefile.am
    mkdir ../elsewhere
    ln -s ../elsewhere m4
    refuses
    assert_contains "$stderr" 'm4/sdtkit.m4: error: it needs a change, but a link puts it outside'
    assert_equal "$(ls ../elsewhere)" ''
}

@test "if one file cannot be written, none is" {
    make_project
    # The limit lets through every file but this one, which is written after others.
    yes '# padding' | head -n 300000 >src/.gitignore
    echo '*.d' >>src/.gitignore
    before=$(snapshot)
    run -2 bash -c 'ulimit -f 2000 && trap "" XFSZ && sdtkit init'
    assert_contains "$output" '.gitignore: error: cannot write'
    assert_equal "$(snapshot)" "$before"
}

@test "what it cannot adopt gets an error that names the cause" {
    mkdir empty && cd empty
    refuses
    assert_contains "$stderr" 'there is no configure.ac'
    refuses absent
    assert_contains "$stderr" 'absent: error: cannot enter'
    refuses --provider 'a-b'
    assert_contains "$stderr" "'a-b' is not a C identifier"
    refuses -D 'A=$(date)'
    assert_contains "$stderr" '-D takes only'

    make_project 'AC_ARG_ENABLE([systemtap])'
    refuses
    assert_contains "$stderr" 'configure.ac:4:1: error: the project has its own --enable-systemtap'
    sed -i '4s/.*/AC_MSG_NOTICE([open/' configure.ac
    refuses
    assert_contains "$stderr" 'end of file in string'
    sed -i 4d configure.ac
    refuses --target nothing
    assert_contains "$stderr" $'no Makefile.am builds \'nothing\'; the project has these:\n    --target src/demo'
    write src/probes.d <<<'provider demo { probe start(; };'
    refuses
    assert_contains "$stderr" 'src/probes.d:1:'
    echo 'demo_SOURCES = demo.f90' >>src/Makefile.am
    refuses
    assert_contains "$stderr" 'builds a program or library from C or C++'
    echo 'include Makefile.am' >>src/Makefile.am
    refuses
    assert_contains "$stderr" 'src/Makefile.am: error: includes or variables nest more than'
    printf 'bin_PROGRAMS = demo\r' >src/Makefile.am
    refuses
    assert_contains "$stderr" 'src/Makefile.am: error: its lines end in CR alone'
    sed -i /AM_INIT/d configure.ac
    refuses
    assert_contains "$stderr" 'does not use Automake'
}

@test "the pairs of probes in the starter's comment and in choosing-probes.md can be declared" {
    make_project
    sdtkit init
    { echo 'provider demo {' && sed -n 's/^ [*] *probe /probe /p' src/probes.d && echo '};'; } >pair.d
    assert_equal "$(sdtkit gen --tapset pair.d | grep -o '^probe \w*' | xargs)" \
        'probe demo_request_start probe demo_request_done'
    sed -n '/^```d$/,/^```$/ { /^```/d; p; }' "$SRCDIR/doc/choosing-probes.md" >shop.d
    assert_contains "$(sdtkit gen --header shop.d)" SHOP_QUERY_DONE
}
