#!/usr/bin/env bats
# A provider file that is read with GEN-FLAGS, and includes other files.

load ../lib/common
load ../lib/autotools

setup() {
    mkdir "$BATS_TEST_TMPDIR/package"
    cd "$BATS_TEST_TMPDIR/package" || return
    write configure.ac <<'END'
AC_INIT([app], [1])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Werror])
AC_PROG_CC
SDTKIT_PROVIDER([src/probes.d], [app], [], [], [-C -Iinclude -DCOUNT='unsigned short'])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
END
    write Makefile.am <<<$'bin_PROGRAMS = app\napp_SOURCES = src/app.c\n@SDTKIT_RULES@'
    write include/types.h <<<'typedef int id;'
    write src/probes.d <<<$'#include "types.h"\nprovider app { probe start(id who, COUNT n); };'
    write src/app.c <<<$'#include "probes.h"\nint main(void) { APP_START(1, 2); }'
    bootstrap
    mkdir build
    cd build || return
    ../configure -q --enable-systemtap
    make -s
}

widths() {
    readelf -n app | sed -n 's/@[^ ]*//g; s/.*Arguments: //p'
}

@test "a change to an included file or to the flags makes the header stale" {
    assert_equal "$(widths)" "-4 2"
    touch ../include/types.h
    make -s SDTKIT=not-installed
    write ../include/types.h <<<'typedef long long id;'
    run -2 make -s SDTKIT=not-installed
    assert_contains "$output" "src/probes.h must be generated"
    make -s
    assert_equal "$(widths)" "-8 2"
    sleep 1 # Autoconf's cache counts whole seconds.
    sed -i 's/unsigned short/unsigned char/' ../configure.ac
    make -s
    assert_equal "$(widths)" "-8 1"
    rm ../include/types.h
    run -2 make -s
    assert_contains "$output" types.h
}

@test "the tarball has the included files, and builds without sdtkit whatever its line ends" {
    make -s distdir
    cd app-1
    sed -i 's/$/\r/' include/types.h src/probes.{d,h}
    ./configure -q --enable-systemtap
    make -s SDTKIT=not-installed
    assert_equal "$(widths)" "-4 2"
}

@test "installcheck runs sdtkit verify on a staged install" {
    make -s install DESTDIR="$PWD/stage"
    run -0 make -s installcheck DESTDIR="$PWD/stage"
    assert_contains "$output" "sdtkit verify: passed"
}

@test "a header that was renamed no longer hides another of its old name" {
    rm ../src/probes.h
    write ../probes.h <<<'#include "app-probes.h"'
    sleep 1 # Autoconf's cache counts whole seconds.
    sed -i 's|\[app\], \[\]|[app], [src/app-probes.h]|' ../configure.ac
    make -s
    assert_probe_count app 1
}

@test "make sdtkit-cover reads each provider file with its own flags" {
    need_tracing
    cd ..
    write src/more.d <<<$'# Only cpp would take this for a directive.\nprovider more { probe stop(COUNT n); };'
    write src/app.c <<<$'#include "probes.h"\n#include "more.h"\nint main(void) { APP_START(1, 2); MORE_STOP(3); }'
    echo 'TESTS = app' >>Makefile.am
    sed -i 's|^AC_CONFIG_FILES|SDTKIT_PROVIDER([src/more.d], [app], [], [], [-DCOUNT=long])\n&|' configure.ac
    autoreconf -fi
    make -s -C build
    run -0 make -s -C build sdtkit-cover
    assert_contains "$output" more:stop
    sdtkit verify --strict build/app --against-with src/more.d -DCOUNT=long \
        --against-with src/probes.d -C -Iinclude -DCOUNT='unsigned short'
    run -1 sdtkit verify --strict build/app -DCOUNT=long --against-with src/more.d -DCOUNT=int
}

@test "with lld or mold, the program is laid out as SystemTap needs" {
    for linker in bfd gold lld mold; do
        make -s clean
        ../configure -q --enable-systemtap LDFLAGS="-fuse-ld=$linker -Wl,--build-id"
        make -s
        assert_lacks "$(sdtkit verify app)" shifted-code
    done
    ../configure -q LDFLAGS=-fuse-ld=lld
    run -1 grep separate-code Makefile
}
