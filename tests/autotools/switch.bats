#!/usr/bin/env bats
# configure's options, and what make builds from them.

load ../lib/common
load ../lib/autotools
load ../lib/heapsort

setup() {
    copy_heapsort "$BATS_TEST_TMPDIR/package"
    cd "$BATS_TEST_TMPDIR/package" || return
}

@test "wiring takes three lines" {
    assert_equal "$(cat configure.ac Makefile.am | grep -ci 'sdt\|probe')" 3
}

@test "the default build, install and dist need no part of SystemTap or sdtkit" {
    hide_sdtkit_and_dtrace
    ./configure -q CPPFLAGS="$(without_sdt_header)" --prefix="$PWD/usr"
    make -s install installcheck dist
    assert_probe_count usr/bin/heapsort 0
    assert_equal "$(find usr -type f)" usr/bin/heapsort
    assert_equal "$(tar tf heapsort-1.0.tar.gz | grep -o 'probes.*' | sort)" \
        $'probes.d\nprobes.h\nprobes.stp.in'
}

@test "with probes on, a tarball needs no part of SystemTap or sdtkit, and installs its tapset" {
    hide_sdtkit_and_dtrace
    ./configure -q && make -s dist
    tar xf heapsort-1.0.tar.gz && cd heapsort-1.0
    touch probes.d
    ./configure -q CPPFLAGS="$(without_sdt_header)" --enable-systemtap --prefix="$PWD/usr"
    make -s install installcheck
    assert_probe_count usr/bin/heapsort 9
    assert_equal "$(grep -cF "process(\"$PWD/usr/bin/heapsort\")" "usr/$TAPSETS/heapsort.stp")" 9
}

@test "a checkout needs no sdtkit, whatever its times and line ends" {
    hide_sdtkit_and_dtrace
    rm -r configure Makefile.in aclocal.m4 build-aux
    sed -i 's/$/\r/' probes.h probes.stp.in probes.d
    autoreconf -i
    ./configure -q --enable-systemtap --prefix="$PWD/usr"
    make -s install installcheck
    assert_probe_count usr/bin/heapsort 9
    assert_lacks "$(cat "usr/$TAPSETS/heapsort.stp")" $'\r'
}

@test "where the header needs sys/sdt.h, --enable-systemtap stops without it, and names the package" {
    run -1 ./configure -q --enable-systemtap CPPFLAGS="-DSDTKIT_USE_SYS_SDT_H $(without_sdt_header)"
    assert_contains "$output" "systemtap-sdt-devel"
}

@test "auto means on only if the assembler takes the header's own site" {
    ./configure -q --enable-systemtap=auto && make -s
    assert_probe_count heapsort 9
    write old/as <<'END'
#!/bin/sh
for input; do :; done
! grep -q '[.]reloc' "$input" && exec /usr/bin/as "$@"
END
    chmod +x old/as
    ./configure -q --enable-systemtap=auto CFLAGS="-O2 -flto -B$PWD/old" && make -s
    assert_probe_count heapsort 0
    run -1 ./configure -q --enable-systemtap CFLAGS="-B$PWD/old"
    assert_contains "$output" "probes need"
}

@test "flags that work only under make do not turn probes off, and reach make unchanged" {
    # shellcheck disable=SC2016
    sed -i 's/^SDTKIT_INIT/CFLAGS="$CFLAGS \\$(WARNINGS)" CPPFLAGS="-include later.h"\n&/' configure.ac
    bootstrap
    ./configure -q --enable-systemtap=auto
    grep -Fx "CFLAGS = -g -O2 \$(WARNINGS)" Makefile
    touch later.h && make -s
    assert_probe_count heapsort 9
    git init -q
    assert_lacks "$(git status --short)" .sdtkit
}

@test "other values of the options are errors" {
    run -1 ./configure -q --enable-systemtap=on
    assert_contains "$output" "takes yes, no or auto, not 'on'"
    run -1 ./configure -q --with-tapset-install-dir=tapsets
    assert_contains "$output" "needs an absolute path"
}

@test "--enable-dtrace is another spelling, unless the package has that option" {
    ./configure -q --enable-option-checking=fatal --enable-dtrace && make -s
    assert_probe_count heapsort 9
    sed -i 's/^AC_OUTPUT/AC_ARG_ENABLE([dtrace], [its own])\n&/' configure.ac
    autoconf
    ./configure -q --enable-dtrace && make -s
    assert_probe_count heapsort 0
    assert_lacks "$(./configure --help)" "same as --enable-systemtap"
}

@test "make heapsort works in a fresh VPATH tree with no dependency tracking and no header" {
    rm probes.h probes.stp.in
    mkdir build && cd build
    ../configure -q --enable-systemtap --disable-dependency-tracking
    make -s -j4 heapsort
    assert_probe_count heapsort 9
}

@test "the switch rebuilds objects, and survives make CPPFLAGS=..." {
    for switch in enable:9 disable:0 enable:9; do
        ./configure -q --"${switch%:*}"-systemtap --disable-dependency-tracking
        make -s CPPFLAGS=-DOTHER
        assert_probe_count heapsort "${switch#*:}"
    done
    make -q heapsort
}

@test "an edited probes.d is regenerated from, and is a hard error without sdtkit" {
    ./configure -q --enable-systemtap && make -s
    sed -i 's/probe output_done();/& probe bye();/' probes.d
    sed -i 's/HEAPSORT_OUTPUT_DONE();/& HEAPSORT_BYE();/' heapsort.c
    for goal in all all dist install; do
        run -2 make -s SDTKIT=not-installed DESTDIR="$PWD/stage" $goal
        assert_contains "$output" "probes.d: error: probes.h must be generated from it"
    done
    make -s
    assert_probe_count heapsort 10
    grep -q '"bye"' probes.stp.in
}

@test "a bad probes.d fails every make, and leaves the header as it was" {
    ./configure -q
    echo 'provider broken { probe' >>probes.d
    for _ in 1 2; do
        run -2 make -s
        assert_contains "$output" "probes.d:"
    done
    cmp probes.h "$SRCDIR/heapsort/probes.h"
}

@test "make sdtkit-cover and heapsort's own test fail if a probe is there but never fires" {
    need_tracing
    mkdir build && cd build
    ../configure -q
    run -2 make -s sdtkit-cover TESTS=sorts.test
    assert_contains "$output" "is the program built with probes"
    ../configure -q --enable-systemtap
    make -s sdtkit-cover TESTS=sorts.test
    run -0 make -s check
    assert_contains "$output" "PASS: fires.test"
    sed -i 's/HEAPSORT_OUTPUT_DONE/if (heap->count > 99) &/' ../heapsort.c
    run -2 make -s sdtkit-cover TESTS=sorts.test
    assert_contains "$(grep error: <<<"$output")" heapsort:output_done
    make -s sdtkit-cover TESTS=sorts.test SDTKIT_COVER_FLAGS="--allow-missing '*:output_done'"
    run -2 make -s check
    assert_contains "$output" "FAIL: fires.test"
}

@test "make sdtkit-update regenerates on demand, and make alone does not" {
    ./configure -q
    echo '/* as another version wrote it */' >>probes.h
    make -s
    grep -q 'another version' probes.h
    make -s sdtkit-update
    cmp probes.h "$SRCDIR/heapsort/probes.h"
}

@test "no warning under -Wall -Wextra -Werror and automake -Wall -Werror, on and off" {
    bootstrap
    for switch in enable disable; do
        ./configure -q --$switch-systemtap
        make -s CFLAGS='-O2 -Wall -Wextra -pedantic -Werror'
    done
}

@test "the classic trace.h works unchanged" {
    write trace.h <<'END'
#include "config.h"
#ifdef HAVE_SYSTEMTAP
#include "probes.h"
#define TRACE(probe) probe
#define TRACE_ENABLED(probe) probe ## _ENABLED()
#else
#define TRACE(probe)
#define TRACE_ENABLED(probe) (0)
#endif
END
    sed -i -E 's/"probes.h"/"trace.h"/; s/(HEAPSORT_\w+)_ENABLED\(\)/TRACE_ENABLED(\1)/
        s/^( *)(HEAPSORT_.*);/\1TRACE(\2);/' heapsort.c
    sed -i 's/^AC_OUTPUT/AC_CONFIG_HEADERS([config.h])\n&/' configure.ac
    bootstrap
    ./configure -q --enable-systemtap && make -s check
    assert_probe_count heapsort 9
    ./configure -q && make -s check
    assert_probe_count heapsort 0
}

@test "with probes off, BSD make builds, installs and notices a stale header" {
    mkdir build && cd build
    MAKE=bmake ../configure -q --prefix="$PWD/usr"
    bmake -s install
    assert_probe_count usr/bin/heapsort 0
    # This make reads times in whole seconds.
    sleep 1
    echo '/* edited */' >>../probes.d
    run ! bmake -s SDTKIT=not-installed
    assert_contains "$output" "must be generated"
}

@test "with BSD make, which would install no tapset, probes cannot be on" {
    MAKE=bmake run -1 ./configure -q --enable-systemtap
    assert_contains "$output" "GNU make"
    MAKE=bmake run -0 ./configure --enable-systemtap=auto
    assert_contains "$output" "probes are off"
    ./configure -q --enable-systemtap --prefix="$PWD/usr"
    run ! bmake -s install
}

@test "an object that only _DEPENDENCIES names finds the header, and follows the switch" {
    write extra/part.c <<<$'#include "probes.h"\nvoid part(void) { HEAPSORT_OUTPUT_DONE(); }'
    printf '%s\n' 'AUTOMAKE_OPTIONS = subdir-objects nostdinc' 'EXTRA_heapsort_SOURCES = extra/part.c' \
        'heapsort_DEPENDENCIES = extra/part.o' 'heapsort_LDADD = extra/part.o' >>Makefile.am
    bootstrap
    mkdir build && cd build
    for switch in disable:0 enable:1; do
        ../configure -q --"${switch%:*}"-systemtap --disable-dependency-tracking
        make -s -j4
        assert_probe_count extra/part.o "${switch#*:}"
    done
}

@test "configure refuses wiring that would lose probes" {
    refused() {
        bootstrap
        run -1 ./configure -q
        assert_contains "$output" "probes.d: error: no Makefile with @SDTKIT_RULES@ and @DEFS@ builds $1"
        cp "$SRCDIR"/heapsort/{Makefile.am,configure.ac} .
        rm -r autom4te.cache Makefile.in configure
    }
    sed -i /SDTKIT_RULES/d Makefile.am
    refused heapsort
    echo 'DEFS = -DMINE' >>Makefile.am
    refused heapsort
    sed -i 's/\[heapsort\])/[heapsrot])/' configure.ac
    refused heapsrot
    sed -i 's|\[heapsort\])|[m4/heapsort])|' configure.ac
    refused m4/heapsort
}

@test "SDTKIT_PROG_DTRACE prefers sdtkit-dtrace, and probes need one of the two" {
    sed -i 's/^SDTKIT_PROVIDER.*/SDTKIT_PROG_DTRACE/' configure.ac
    sed -i /SDTKIT_RULES/d Makefile.am
    bootstrap
    ./configure -q --enable-systemtap
    grep -x 'DTRACE = sdtkit-dtrace' Makefile
    hide_sdtkit_and_dtrace
    run -1 ./configure -q --enable-systemtap
    assert_contains "$output" "-dtrace"
    ./configure -q --enable-systemtap=auto
    run -1 grep HAVE_SYSTEMTAP Makefile
    ln -s /usr/bin/dtrace "$PATH"
    ./configure -q --enable-systemtap
    grep -x 'DTRACE = dtrace' Makefile
}
