#!/usr/bin/env bats
# A file that has lost its probes must not hide behind another build of its code.
load subjects

# library OUTPUT [FLAG]...: needs no C library, so that -m32 works anywhere on x86-64.
library() {
    mkdir -p "$(dirname "$1")"
    "${BUILD:-app}" "$@" -shared -fPIC -nostdlib
}

@test "a program does not hide behind its copy among the tests" {
    mkdir -p old/usr/{bin,libexec/installed-tests}
    app old/usr/bin/app && cp old/usr/bin/app old/usr/libexec/installed-tests
    assert_passes --root old
    cp -a old bare && app bare/usr/bin/app -DSDTKIT_PROBES=0
    assert_finds 1 "missing-probe no-probes" --root bare
    assert_contains "$output" "bare/usr/bin/app: error: no probes, although"
    cp -a old part && app part/usr/bin/app -DWITHOUT_DONE
    assert_finds 1 missing-probe --root part
    assert_contains "$output" "only the test copy part/usr/libexec/installed-tests/app has it"
    sdtkit list --format=json old >old.json
    for old in old old.json; do
        for new in bare part; do
            run -1 sdtkit diff $old $new
            assert_contains "$output" "app:done was removed"
        done
    done
    cp -a old trimmed && rm -r trimmed/usr/libexec
    run -0 sdtkit diff old trimmed
}

@test "a program does not hide behind a test program of another name" {
    mkdir -p build/{src,tests}
    app build/src/app -DSDTKIT_PROBES=0 && app build/tests/check-app
    assert_finds 1 no-probes --against "$SUBJECTS/app.d" build
    assert_warns bare-copy build
    assert_passes --against "$SUBJECTS/app.d" build/tests
    app build/src/app
    assert_passes --against "$SUBJECTS/app.d" build
}

@test "a library does not hide behind its build for another processor" {
    need_x86_64
    library old/usr/lib64/libapp.so.1.0 && library old/usr/lib/libapp.so.1.0 -m32
    assert_passes --root old
    library new/usr/lib64/libapp.so.1.1 && library new/usr/lib/libapp.so.1.1 -m32 -DSDTKIT_PROBES=0
    assert_finds 1 no-probes --root new
    assert_contains "$output" "new/usr/lib/libapp.so.1.1: error: no probes"
    assert_passes --exclude '*/lib/*' --root new
    assert_passes --allow-missing 'app:*' --root new
    sdtkit list --format=json old >old.json
    for old in old old.json; do
        run -1 sdtkit diff $old new
        assert_contains "$output" "new/usr/lib/libapp.so.1.1: error: app:done was removed from this file"
    done
    run -0 sdtkit diff new new
    rm -r new/usr/lib
    run -0 sdtkit diff old new
}

@test "bare-copy: without declarations, a library's other build is only a warning" {
    BUILD=classic_app library root/usr/lib/libapp.so.1
    library root/usr/lib/glibc-hwcaps/x86-64-v3/libapp.so.1 -DSDTKIT_PROBES=0
    assert_warns bare-copy --root root
    assert_finds 1 no-probes --against "$SUBJECTS/app.d" --root root
}

@test "the toolchain's probes do not make up for a file's own" {
    echo 'void f(void) { DTRACE_PROBE(libstdcxx, throw); }' | with_sdt toolchain.o -c
    mkdir -p {on,off}/usr/bin
    app on/usr/bin/app toolchain.o && app off/usr/bin/app toolchain.o -DSDTKIT_PROBES=0
    assert_finds 1 no-probes --root on --root off
}

@test "a launcher, an older major version and a stub for tests need no probes" {
    mkdir -p old/usr/bin new/usr/{bin,libexec}
    app old/usr/bin/app && app new/usr/libexec/app && app new/usr/bin/app -DSDTKIT_PROBES=0
    assert_passes --root new
    run -0 sdtkit diff old new
    library new/usr/lib/libapp.so.2
    library new/usr/lib/libapp.so.1 -DSDTKIT_PROBES=0
    library new/usr/lib/tests/libapp.so.2 -DSDTKIT_PROBES=0
    assert_passes --root new
}
