#!/usr/bin/env bats
# Compilers, linkers and kinds of binary, crossed. gdb and verify read each; bpftrace reads a sample.

load provider

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    make_values
    # A second user of the header, so that the linker has copies to merge.
    printf '#include "values.h"\nint other(void) { return DEMO_GUARDED_ENABLED(); }\n' >other.c
}

# check_program COMPILER FLAG...
check_program() {
    echo "$*"
    "$@" other.c values.c
    sdtkit verify --strict --ignore shifted-code --against values.d a.out
    assert_gdb_sees ./a.out
}

check_linker() {
    local link=-fuse-ld=$1 collect=(-ffunction-sections -fdata-sections '-Wl,--gc-sections')
    for compiler in gcc clang; do
        check_program $compiler "$link" -O0
        check_program $compiler "$link" -O2 -no-pie "${collect[@]}"
        check_program $compiler "$link" -Os -static "${collect[@]}"
        # lld cannot read gcc's intermediate code.
        [ "$compiler $1" = 'gcc lld' ] || check_program $compiler "$link" -O2 -flto "${collect[@]}"
    done
    check_program clang "$link" -O2 -flto=thin "${collect[@]}"
    [ "$1" = lld ] || check_program g++ -xc++ "$link" -O2 -flto -flto-partition=max "${collect[@]}"
    check_program clang++ -xc++ "$link" -O2 "${collect[@]}"
}

@test "bfd" { check_linker bfd; }
@test "gold" { check_linker gold; }
@test "lld" { check_linker lld; }
@test "mold" { check_linker mold; }

@test "sanitizers, hardening and partial links" {
    export ASAN_OPTIONS=detect_leaks=0
    check_program gcc -O1 -fsanitize=address,undefined
    check_program gcc -O2 -fstack-protector-all -fno-omit-frame-pointer -D_FORTIFY_SOURCE=2 -static-pie
    check_program clang -O2 -fno-integrated-as
    gcc -O2 -r other.c values.c -o whole.o
    gcc -Wl,--gc-sections whole.o
    assert_gdb_sees ./a.out
}

@test "bpftrace reads every argument under each linker, with and without collection and LTO" {
    need_bpftrace
    for linker in bfd gold lld mold; do
        for build in 'gcc -O2' 'clang -O2 -flto -Wl,--gc-sections'; do
            echo "$build $linker"
            $build -fuse-ld=$linker other.c values.c
            assert_bpftrace_sees ./a.out
        done
    done
}

build_library_users() {
    gcc -O2 -DLIBRARY -shared -fPIC -fuse-ld="$1" -Wl,--gc-sections other.c values.c -o libdemo.so
    echo 'void fire(void); int main(void) { fire(); }' | gcc -xc - -L. -ldemo "-Wl,-rpath,$PWD" -o linked
    gcc -xc - -ldl -o loader <<END
#include <dlfcn.h>
int main(void) { ((void (*)(void))dlsym(dlopen("$PWD/libdemo.so", RTLD_NOW), "fire"))(); }
END
}

@test "gdb reads a library that is linked, loaded or static" {
    for linker in bfd gold lld mold; do
        build_library_users $linker
        sdtkit verify --strict --ignore shifted-code libdemo.so
        assert_gdb_sees ./linked
        assert_gdb_sees ./loader
    done
    gcc -O2 -flto -DLIBRARY -c values.c
    gcc-ar rc libdemo.a values.o
    echo 'void fire(void); int main(void) { fire(); }' >main.c
    gcc -O2 -flto main.c libdemo.a
    assert_gdb_sees ./a.out
}

@test "bpftrace reads a library that is linked or loaded" {
    need_bpftrace
    build_library_users mold
    # With -c, bpftrace looks for the library before the program has loaded it.
    sdtkit gen --bpftrace --binary libdemo.so -o values.bt values.d
    echo 'BEGIN { print("ready"); }' >>values.bt
    timeout 60 bpftrace -q -B none values.bt >seen 3>&- &
    local tracer=$!
    until grep -q ready seen; do kill -0 $tracer && sleep 0.1 || return; done
    ./linked
    ./loader
    until [ "$(grep -c twelve seen)" = 2 ]; do kill -0 $tracer && sleep 0.1 || break; done
    kill -INT $tracer
    wait $tracer
    sed -n 2,13p seen | assert_bpftrace_lines
    sed -n 14,25p seen | assert_bpftrace_lines
}

# check_machine TRIPLET QEMU
check_machine() {
    need_cross_compiler "$1"
    for flags in -O0 '-O2 -flto -ffunction-sections -Wl,--gc-sections'; do
        # shellcheck disable=SC2086
        "$1-gcc" "${STRICT[@]}" $flags -static other.c values.c
        sdtkit verify --against values.d a.out
        assert_gdb_sees_under "$2" ./a.out
    done
}

# check_machine_with_clang TRIPLET QEMU
check_machine_with_clang() {
    check_machine "$@"
    clang --target="$1" "${STRICT[@]}" -O2 -fuse-ld=lld -Wl,--gc-sections -static other.c values.c
    assert_gdb_sees_under "$2" ./a.out
}

@test "i386" { check_machine_with_clang i686-linux-gnu qemu-i386; }
@test "aarch64" { check_machine_with_clang aarch64-linux-gnu qemu-aarch64; }
@test "ppc64le" { check_machine_with_clang powerpc64le-linux-gnu qemu-ppc64le; }
@test "s390x" { check_machine s390x-linux-gnu qemu-s390x; }

@test "verify reports the tools that strip probes, which no header can stop" {
    gcc -O2 values.c
    llvm-strip -o by-llvm a.out
    strip -R '.note*' -o by-pattern a.out
    for stripped in by-llvm by-pattern; do
        run -1 sdtkit verify $stripped
    done
    strip a.out
    sdtkit verify --strict a.out
}
