# Compilers, linkers and processors.
load ../lib/common
load ../lib/trace
load library

# assert_values FLAG...
assert_values() {
    echo "${COMPILER:-gcc} $*"
    build values "$@" "$SUBJECTS/values.c"
    assert_equal "$(./values)" "evaluated 0"
    sdtkit verify --strict --ignore shifted-code values
    sdtkit record -f -o outside ./values trace
    assert_equal "$(events trace)" "$(expected_values)"
    assert_equal "$(events outside)" "$(expected_values)"
}

@test "gcc and clang, as C and C++, optimised or not" {
    for COMPILER in gcc clang; do
        assert_values -std=c99 -O0
        assert_values -std=c11 -Os -Wconversion -Wundef -Wcast-qual
        assert_values -DSDTKIT_NO_PATCHING
        [ "$(uname -m)" != x86_64 ] || assert_values -masm=intel
    done
    for COMPILER in g++ clang++; do
        assert_values -std=c++11 -O0 -x c++
        assert_values -std=c++20 -x c++ -finstrument-functions
    done
}

@test "sites may stand before, beside and after a variable-length array or a cleanup" {
    cat >scopes.c <<'END'
#include <sdtkit/marker.h>
#include <sdtkit/tracepoint.h>
SDTKIT_TRACEPOINT(app, step, (int, number));
static void leave(int *number) { sdtkit_tracepoint(app, step, *number); }
int main(int argc, char **argv)
{
    sdtkit_trace_start(argv[1], "*", 0);
    sdtkit_tracepoint(app, step, 1);
    {
        char array[argc];
        __attribute__((cleanup(leave), unused)) int number = 3;
        sdtkit_mark(app, sized, "%zu", sizeof array);
    }
    sdtkit_tracepoint(app, step, 4);
}
END
    for COMPILER in gcc clang; do
        for flag in -O0 -O2; do
            rm -rf trace
            build scopes $flag scopes.c
            ./scopes trace
            assert_equal "$(events trace | xargs)" \
                "app:step(number=1) app:sized(2) app:step(number=3) app:step(number=4)"
        done
    done
}

@test "each linker, with unused sections dropped, and link-time optimisation" {
    for linker in bfd gold lld mold; do
        assert_values -fuse-ld=$linker -ffunction-sections -fdata-sections -Wl,--gc-sections
    done
    assert_values -flto
    COMPILER=clang assert_values -flto -fuse-ld=lld
}

@test "inline functions, templates, lambdas and exceptions" {
    for COMPILER in g++ clang++; do
        for flag in -O0 -O2 -flto; do
            "$COMPILER" -O2 $flag -fPIC "${INCLUDES[@]}" -DSECOND -c -o second.o "$SUBJECTS/classes.cc"
            build classes $flag -fPIC -Wl,--gc-sections "$SUBJECTS/classes.cc" second.o
            ./classes
            assert_equal "$(counts trace)" $'1 app:bare\n3 app:step\n3 shop:generic\n2 shop:paint'
            assert_contains "$(events trace)" "shop:paint(shade=-2)"
            assert_contains "$(events trace)" "shop:generic(2, in a temporary on the heap 7)"
            sdtkit verify classes
        done
    done
}

@test "another processor has a flag in place of the sled" {
    command -v aarch64-linux-gnu-gcc >/dev/null || skip_for_lack "a cross compiler"
    mapfile -t sources < <(library_sources)
    aarch64-linux-gnu-gcc -O2 -static -pthread "${INCLUDES[@]}" -o sites "$SUBJECTS/sites.c" "${sources[@]}"
    for name in by_flag synchronize; do
        qemu-aarch64 ./sites $name
    done
    sdtkit verify sites
}
