#!/usr/bin/env bats
# The header under each linker, as gdb and bpftrace see it. matrix.bats tries many more builds.

load provider

LINKERS=(bfd gold lld mold)
COLLECT=(-O2 -ffunction-sections -fdata-sections '-Wl,--gc-sections')

@test "gdb reads every argument, whatever the linker collects" {
    make_values
    for linker in "${LINKERS[@]}"; do
        gcc "${COLLECT[@]}" -fuse-ld="$linker" values.c
        assert_gdb_sees ./a.out
    done
}

@test "bpftrace reads globals, literals and guarded probes under lld" {
    need_bpftrace
    make_values
    gcc "${COLLECT[@]}" -fuse-ld=lld values.c
    assert_bpftrace_sees ./a.out
}

@test "the base section survives when a plain DTRACE_PROBE comes first" {
    make_values
    printf '#include <sys/sdt.h>\n__attribute__((constructor)) void f(void) { DTRACE_PROBE(plain, p); }\n' >plain.c
    for linker in "${LINKERS[@]}"; do
        gcc "${COLLECT[@]}" -fuse-ld="$linker" plain.c values.c
        assert_gdb_sees ./a.out
    done
}

@test "a probe in a function that nothing calls links, and keeps its address" {
    header_for app 'probe live(); probe dead();'
    printf '#include "app.h"\nvoid dead(void) { APP_DEAD(); }\nint main(void) { APP_LIVE(); }\n' >app.c
    for compiler in gcc clang; do
        for linker in "${LINKERS[@]}"; do
            $compiler "${COLLECT[@]}" -fuse-ld="$linker" app.c
            assert_equal "$(sites a.out | xargs)" 'app:dead/0 app:live/0'
            run -1 grep -E '(Location|Base|Semaphore): 0x0*(,|$)' <(readelf -n a.out)
        done
    done
}

@test "identical functions are not folded onto one site" {
    header_for app 'probe one(); probe two();'
    cat >app.c <<'END'
#include "app.h"
__attribute__((noinline)) void a(void) { APP_ONE(); }
__attribute__((noinline)) void b(void) { APP_TWO(); }
__attribute__((noinline)) void c(void) { APP_TWO(); }
int main(void) { a(); b(); c(); }
END
    for linker in gold lld mold; do
        clang "${COLLECT[@]}" -fuse-ld=$linker -Wl,--icf=all app.c
        assert_equal "$(readelf -n a.out | grep -o 'Location: [^,]*' | sort -u | wc -l)" 3
    done
}

@test "a loop that polls _ENABLED() sees a tracer arrive" {
    header_for app 'probe tick();'
    cat >app.c <<'END'
#include <signal.h>
#include <unistd.h>
#include "app.h"
static void attach(int signal) { *(unsigned short *)&app_tick_semaphore = signal; }
int main(void) { signal(SIGALRM, attach); ualarm(20000, 0); while (!APP_TICK_ENABLED()) {} }
END
    gcc -O2 app.c
    timeout 10 ./a.out
    sdtkit-dtrace -h -s app.d
    sdtkit-dtrace -G -s app.d
    gcc -O2 app.c app.o
    timeout 10 ./a.out
}

@test "many sources share one page of semaphores, which no other binary sees" {
    make_values
    for i in 1 2 3; do
        printf '#include "values.h"\nvoid f%d(void) { DEMO_NONE(); }\n' $i >f$i.c
    done
    gcc -shared -fPIC f?.c -o libdemo.so
    assert_equal "$(size -A libdemo.so | awk '$1 == ".probes" { print $2 }')" 24
    assert_lacks "$(nm -D libdemo.so)" semaphore
    assert_lacks "$(readelf -d libdemo.so)" TEXTREL
}

# check_machine TRIPLET QEMU
check_machine() {
    need_cross_compiler "$1"
    make_values
    "$1-gcc" "${STRICT[@]}" -O2 -static values.c
    assert_gdb_sees_under "$2" ./a.out
}

@test "gdb reads every argument on i386" { check_machine i686-linux-gnu qemu-i386; }
@test "gdb reads every argument on aarch64" { check_machine aarch64-linux-gnu qemu-aarch64; }
