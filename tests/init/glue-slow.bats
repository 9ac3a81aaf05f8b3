#!/usr/bin/env bats
# `sdtkit init` for Meson and CMake: packages, later runs and refusals.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154

load glue

check_spec() {
    sdtkit init --target shop --spec
    probed_main src/shop.c 'SHOP_START()'
    tar -caf "../shop-1.0.tar.$1" --transform 's,^\.,shop-1.0,' .
    check_rpms shop.spec "../shop-1.0.tar.$1" src/probes.d --load "$SRCDIR/tests/init/stand-in.macros"
    rpm -qRp ../rpm-on/source/*.rpm | grep -qx "$system"
}

@test "Meson: from init to RPMs with probes on and off" {
    make_shop meson
    check_spec xz
}

@test "CMake: from init to RPMs with probes on and off" {
    make_shop cmake
    check_spec gz
}

# check_later_runs LIBRARY TAPSET-OPTION
check_later_runs() {
    local before
    sdtkit init --target shop
    before=$(snapshot)
    sdtkit init --target "$1" --dry-run >../patch
    assert_equal "$(snapshot)" "$before"
    patch -p1 <../patch

    write lib/count.h <<<'typedef int count;'
    write lib/probes.d <<<$'#include "count.h"\nprovider till { probe ring(count n); };'
    sdtkit init --provider till --target "$1" -C
    run -0 sdtkit init --target shop
    assert_contains "$output" 'Nothing to change'

    # The probe of "shop" is only in the target that the second run added.
    write lib/till.c <<<$'#include "probes.h"\n#include "till-probes.h"\nvoid till(void) { SHOP_START(); TILL_RING(1); }'
    set_up on "$2=/usr/taps"
    run_probe_test
    write lib/count.h <<<'typedef long count;'
    build_and_install
    assert_equal "$(cd ../root/usr/taps && echo *)" 'shop-usr-lib-libtill-so-1.stp till-usr-lib-libtill-so-1.stp'
    assert_contains "$(readelf -n ../root/usr/lib/libtill.so.1)" 'Arguments: -8@'
}

@test "Meson: further targets and providers, included files and the tapsets' directory" {
    make_shop meson
    check_later_runs till_lib -Dtapset_install_dir
}

@test "CMake: further targets and providers, included files and the tapsets' directory" {
    make_shop cmake
    check_later_runs till -DTAPSET_INSTALL_DIR
    grep -qx /usr/taps/till-usr-lib-libtill-so-1.stp ../build/install_manifest.txt

    cmake -B ../build -DTAPSET_INSTALL_DIR=taps
    cmake --install ../build --component library --prefix "$BATS_TEST_TMPDIR/other"
    assert_contains "$(cat ../other/taps/till-*.stp)" "process(\"$BATS_TEST_TMPDIR/other/lib/libtill.so.1\")"
}

@test "two build systems are wired in turn, share the probes, and have none by default" {
    make_shop cmake
    make_shop meson
    run -0 sdtkit init --target shop
    assert_contains "$output" --build-system=cmake
    sdtkit init --build-system=cmake --target shop
    assert_equal "$(find . -name '*.d')" ./src/probes.d
    probed_main lib/till.c 'SHOP_START()'
    for system in meson cmake; do
        rm -rf ../build
        set_up off
        build_and_install
        sdtkit verify --root ../root --none
    done
}

@test "CMake needs no shell on a host that is not Unix" {
    make_shop cmake
    sdtkit init --target shop
    probed_main lib/till.c 'SHOP_START()'
    echo 'exit 1' >sdtkit/sdtkit-build.sh
    sed -i 's/^include(sdtkit.*/unset(CMAKE_HOST_UNIX)\n&/' CMakeLists.txt
    set_up off
    build_and_install
}

@test "what it cannot do gets an error that names the cause" {
    make_shop meson
    refuses --target shop --system
    assert_contains "$stderr" '--system is only for autotools'
    echo "foreach name : ['a', 'b']"$'\n'"executable(name, 'src/shop.c')"$'\nendforeach' >>meson.build
    refuses --target a
    assert_contains "$stderr" 'sdtkit_a_target = ...'
    echo 'oops(' >>meson.build
    refuses
    assert_contains "$stderr" 'meson cannot configure the project'

    make_shop cmake
    refuses --build-system=cmake
    assert_contains "$stderr" '--target lib/libtill.so  shared library'
    sed -i '1a option(ENABLE_DTRACE "" OFF)' CMakeLists.txt
    refuses --build-system=cmake --target shop
}

@test "Meson: auto falls back to no probes, and a static library gets a tapset with no path" {
    make_shop meson
    sdtkit init --target till
    probed_main lib/till.c 'SHOP_START()'
    set_up off -Dsystemtap=auto -Ddefault_library=static
    build_and_install
    assert_contains "$(cat "$TAPSETS"/*.stp)" 'process.provider("shop")'

    rm -r ../build
    set_up off -Dsystemtap=auto -Dc_args=-U__ELF__
    build_and_install
    sdtkit verify --root ../root --none
}

@test "a tarball from Automake that has the other build system's files has ours too" {
    make_project
    echo 'EXTRA_DIST = CMakeLists.txt' >>Makefile.am
    write CMakeLists.txt <<<$'project(demo C)\nadd_executable(demo src/demo.c)'
    sdtkit init --build-system=cmake
    probed_main src/demo.c 'DEMO_START()'
    quietly sh -c 'autoreconf -i && ./configure && make distdir'
    cd demo-1.0
    system=cmake
    set_up on
    run_probe_test
}
