#!/usr/bin/env bats
# Real projects that use Meson or CMake.
# shellcheck disable=SC2034,SC2317

load real
load glue

# check_project SYSTEM PACKAGE TARGET SOURCE FUNCTION-PATTERN [SETUP-OPTION]...
check_project() {
    local provider_file
    system=$1
    fetch_project "$2"
    enter_copy project
    SDTKIT_SETUP_FLAGS="${*:6}" sdtkit init --build-system="$system" --target "$3" --provider real
    provider_file=$(find . -name probes.d -printf %P)
    add_probe_call "$4" "$5" 'REAL_START()'

    without_sdtkit set_up off "${@:6}"
    without_sdtkit build_and_install
    sdtkit verify --root ../root --none

    rm -r ../build
    without_sdtkit set_up on "${@:6}"
    without_sdtkit build_and_install
    without_sdtkit run_probe_test "$provider_file"
    sdtkit verify --root ../root --against "$provider_file"
    grep -q '^probe real_start = process("/usr/' "$TAPSETS"/real*.stp
}

@test "Meson, fribidi: programs for the build machine generate its tables" {
    check_project meson fribidi libfribidi lib/fribidi.c '^fribidi_log2vis' -Ddocs=false
}

@test "Meson, tinyxml2: C++ alone" {
    check_project meson tinyxml2 lib_tinyxml2 tinyxml2.cpp '^void XMLDocument::Clear[(]'
}

@test "CMake, cjson: strict C89, and tests that include the source" {
    check_project cmake cjson cjson cJSON.c '^CJSON_PUBLIC.*cJSON_Parse[(]'
}

@test "CMake, libyaml: beside autotools" {
    check_project cmake libyaml yaml src/api.c '^yaml_parser_initialize' -DBUILD_SHARED_LIBS=ON
}

@test "Meson, libpsl: a library with a generated source, linked into a program" {
    # Debian's source lacks the list that is compiled in.
    prepare_project() { write list/public_suffix_list.dat <<<com && write list/tests/tests.txt </dev/null; }
    check_project meson libpsl libpsl src/psl.c '^const psl_ctx_t .psl_builtin[(]' -Druntime=no
}

@test "Meson, libsrtp2: a shared library that is made of a static one, in a condition" {
    check_project meson libsrtp2 libsrtp2.so srtp/srtp.c '^srtp_err_status_t srtp_init[(]' -Dtests=disabled
}

@test "CMake, cmark: a shared and a static library and a program, from the same sources" {
    check_project cmake cmark cmark src/blocks.c '^cmark_parser .cmark_parser_new[(]'
}

@test "CMake, libcbor: link-time optimization and sanitizers of its own" {
    check_project cmake libcbor cbor src/cbor.c '^cbor_item_t .cbor_load[(]' -DBUILD_SHARED_LIBS=ON
}
