#!/usr/bin/env bats
# `sdtkit init` for Meson and CMake. glue-slow.bats has the rest.

load glue

check_first_probe() {
    sdtkit init --target shop
    probed_main src/shop.c 'SHOP_START()'
    probed_main lib/till.c 'SHOP_START()'
    without_sdtkit set_up on
    without_sdtkit build_and_install
    without_sdtkit run_probe_test
    sdtkit verify --root ../root --against src/probes.d
    assert_contains "$(cat "$TAPSETS"/*.stp)" 'process("/usr/sbin/shop")'
    assert_contains "$(cat "$TAPSETS"/shop-usr-lib-libtill-so-1.stp)" 'process("/usr/lib/libtill.so.1")'

    echo 'provider shop { probe forgotten(); };' >>src/probes.d
    run ! without_sdtkit ninja -C ../build
    assert_contains "$output" 'src/probes.h must be generated'
    run ! run_probe_test
    assert_contains "$output" 'missing probe shop:forgotten'
}

@test "Meson: probes and tapsets without sdtkit; a stale header and a missing probe are noticed" {
    make_shop meson
    check_first_probe
}

@test "CMake: probes and tapsets without sdtkit; a stale header and a missing probe are noticed" {
    make_shop cmake
    check_first_probe
}

@test "a spec gets the flags of the build system that it runs, and no other's" {
    make_shop cmake
    printf '%s\n' 'Name: shop' '%description' '%build' '%meson' '%install' '%files' >shop.spec
    refuses --target shop
    sed -i 's/^%meson/%cmake -DOTHER=1\n%cmake_build/' shop.spec
    sdtkit init --target shop
    assert_contains "$(cat shop.spec)" $'%cmake -DENABLE_SYSTEMTAP=%{sdt} -DOTHER=1\n%cmake_build\n'
}

@test "the glue of each build system has at most 60 lines" {
    cd "$SRCDIR/src/adopt/templates"
    [ "$(cat sdtkit.meson sdtkit-build.sh | wc -l)" -le 60 ]
    [ "$(cat sdtkit.cmake sdtkit-build.sh | wc -l)" -le 60 ]
}
