#!/usr/bin/env bats
# Real projects, beyond the two in real.bats.
# shellcheck disable=SC2016,SC2034,SC2317

load real

@test "hello: non-recursive make, gnulib and gettext; on to an RPM from --spec" {
    fetch_project hello
    # Debian's source lacks the script that would tell the version.
    prepare_project() { sed -i '/git-version-gen/s/m4_esyscmd(.*)/2.10/' configure.ac; }
    adopt hello src/hello.c '^main' --spec
    check_adopted_project
    check_rpms hello.spec ../off/hello-2.10.tar.gz src/probes.d
}

@test "patchelf: C++, automake -Werror and no config header" {
    fetch_project patchelf
    # As shipped, its tests do not build out of tree.
    prepare_project() { sed -i 's|-T |&$(srcdir)/|; s|-Tphdr|-T$(srcdir)/phdr|' tests/Makefile.am; }
    adopt patchelf src/patchelf.cc '^int main[(]'
    check_adopted_project
}

@test "jq: macros in config/m4, and a library linked into the program" {
    fetch_project jq
    configure_flags=(--disable-docs --disable-valgrind)
    # As shipped, neither its tests nor `make dist` work out of tree.
    prepare_project() {
        sed -i 's|^docs/site.yml: .*|unused:|; s|docs/site.yml||' Makefile.am
        sed -i 's|^JQ=.*|JQ=$PWD/jq|' tests/setup
    }
    adopt jq src/execute.c '^jq_state .jq_init' --target libjq.la
    check_adopted_project
}

@test "libconfig: C and C++ libraries share sources; on to RPMs from its own spec" {
    fetch_project libconfig
    # As Debian ships it, neither its tests nor `make dist` work out of tree.
    prepare_project() {
        find . -name Makefile.am -exec sed -i -e 's|-I../lib|-I$(top_srcdir)/lib|' \
            -e 's|^\t\([^ ]*\*\.\)|\t$(srcdir)/\1|' -e 's|debian/[^ ]*||' {} +
        # rpm now removes these files, which the spec still lists.
        sed -i '/\.la$/d' libconfig.spec.in
    }
    adopt libconfig lib/libconfig.c '^void config_init' --target libconfig.la --target libconfig++.la
    check_adopted_project
    check_rpms ../off/libconfig.spec ../off/libconfig-1.5.tar.gz lib/probes.d
}

@test "expat: all the code is in a convenience library" {
    fetch_project expat expat
    configure_flags=(--with-docbook)
    adopt expat lib/xmlparse.c '^XML_ParserCreate_MM' --target libexpat.la
    check_adopted_project
}

@test "dash: a program with generated sources and a TRACE of its own" {
    fetch_project dash
    adopt dash src/main.c '^main'
    check_adopted_project
}

@test "libpipeline: gnulib, in a macro directory that git ignores" {
    fetch_project libpipeline
    adopt libpipeline lib/pipeline.c '^pipeline .pipeline_new '
    check_adopted_project
}

@test "jansson: a CMake build beside the autotools one, and strict warnings" {
    fetch_project jansson
    adopt jansson src/value.c '^json_t .json_object[(]'
    check_adopted_project
}

@test "xz: sources in many directories, for a library with a version script" {
    fetch_project xz-utils
    adopt xz src/liblzma/common/common.c '^lzma_code[(]' --target liblzma.la
    check_adopted_project
}

@test "tmux: sources in the top directory, and flags that configure.ac moves about" {
    fetch_project tmux
    adopt tmux tmux.c '^main[(]'
    check_adopted_project
}

@test "libpng: a library whose name comes from configure" {
    fetch_project libpng1.6
    # Its other tests take many minutes.
    prepare_project() {
        sed -i 's|^TESTS =|& tests/pngtest-all tests/pngunknown-IDAT\nslow_tests =|' Makefile.am
    }
    adopt libpng pngread.c '^png_read_info[(]' --target 'libpng@PNGLIB_MAJOR@@PNGLIB_MINOR@.la'
    check_adopted_project
}

@test "htop: conditional programs that share their sources" {
    fetch_project htop
    adopt htop CommandLine.c '^int CommandLine_run[(]' --target htop --target pcp-htop
    check_adopted_project
}
