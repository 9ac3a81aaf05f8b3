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

# check_init_page TOP-FILE LANGUAGE: given the project without our lines, init writes the page's.
check_init_page() {
    example other-build-systems.md "$2" >expected
    grep -v 'sdtkit\|^$' expected >"$1"
    sdtkit init
    diff expected "$1"
}

@test "Meson" {
    check_init_page meson.build meson
}

@test "CMake" {
    check_init_page CMakeLists.txt cmake
}

@test "plain make" {
    example other-build-systems.md make >Makefile
    check_build shop make check
    example other-build-systems.md sh | sh -e
    assert_contains "$(cat shop.stp)" 'probe shop_sale__done = process("/usr/bin/shop")'
}
