#!/usr/bin/env bats
# The examples in doc/, as they are printed.

load provider

# example PAGE LANGUAGE
example() {
    sed -n "/^\`\`\`$2\$/,/^\`\`\`\$/ { /^\`\`\`/d; p; }" "$SRCDIR/doc/$1"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    example providers.md d >probes.d
    printf '#include "probes.h"\nint main(void) { SHOP_SALE_DONE(1, "Ada"); }\n' >shop.c
}

# check_build PROGRAM COMMAND...: COMMAND builds and tests. It must notice a new, unused probe.
check_build() {
    "${@:2}"
    assert_equal "$(sites "$1")" shop:sale__done/2
    echo 'provider shop { probe forgotten(); };' >>probes.d
    run ! "${@:2}"
    assert_contains "$output" shop:forgotten
}

@test "Meson" {
    example other-build-systems.md meson >meson.build
    meson setup build
    check_build build/shop meson test -C build --print-errorlogs
}

cmake_build_and_test() {
    cmake --build build && ctest --test-dir build --output-on-failure
}

@test "CMake" {
    example other-build-systems.md cmake >CMakeLists.txt
    cmake -B build
    check_build build/shop cmake_build_and_test
}

@test "plain make" {
    example other-build-systems.md make >Makefile
    check_build shop make check
    example other-build-systems.md sh | sh -e
    assert_contains "$(cat shop.stp)" 'probe shop_sale__done = process("/usr/bin/shop")'
}
