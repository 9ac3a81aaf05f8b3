#!/usr/bin/env bats
# Each parser of ours under libFuzzer and the sanitizers. Seeds are made here.
load subjects
load ../lib/fuzz

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    # shellcheck disable=SC2046
    build_fuzzer fuzz $(pkg-config --cflags json-c) "$SRCDIR"/src/{provider,scan,findings,verify}/*.c \
        "$BATS_TEST_DIRNAME/fuzz.c" $(pkg-config --libs libelf zlib) -ldl -Wl,--gc-sections -ffunction-sections
    stage root
    export FUZZ_ROOT=$PWD/root
}

setup() {
    cd "$BATS_TEST_TMPDIR" && mkdir seeds
}

fuzz() {
    FUZZ_TARGET=$1 run_fuzzer "$BATS_FILE_TMPDIR/fuzz" -max_total_time=8 seeds
}

@test "notes, and the checks on them" {
    app seeds/app.o -c
    classic_app seeds/small.so -shared -fPIC -nostdlib -Wl,-N,-z,max-page-size=16 -w 2>/dev/null
    classic_app classic.o -c && ar rc seeds/libapp.a classic.o probes.o
    for target in i386 riscv64 mips64; do
        echo 'void f(long n) { DTRACE_PROBE2(app, a, n, 7); }' | COMPILER=clang with_sdt seeds/$target.o \
            --target=$target-linux-gnu -ffreestanding -DSTAP_SDT_ARG_CONSTRAINT=nr -c
    done
    gcc -O2 -I"$SRCDIR/include" -c -o seeds/markers.o "$SRCDIR/examples/libsdtkit/shop.c"
    fuzz binary
}

@test "operands" {
    # shellcheck disable=SC2016
    echo '-4@40+a@GOTOFF(%ebx) 8f@(%rax,%r9,8) 1@$-1 8@[x1, x2, lsl #3] 4@i1 4@0(7) 8@16($16) 2@16(s0)' >seeds/all
    fuzz operands
}

@test "tapsets" {
    cp "$FUZZ_ROOT"/usr/share/systemtap/tapset/app.stp "$SUBJECTS/language.stp" seeds
    cat >seeds/macros <<'END'
@define at(a, b) %( process(@a).library("libw*").provider("lib").mark(@b) %)
global g; function f() %{ /* C */ %} # comment
probe b = process("/usr/l*/" "*") { } probe c += b.{mark("work") !, mark("a-b") ?} if (g) { x = $arg2$$ }, { }
probe d = %( arch == "x*" && kernel_v >= "3" || 1 != 2 %? @at("app", "work") %: c %) { y = @defined($arg3) }
END
    fuzz tapset
}

@test "bpftrace scripts" {
    cat >seeds/script <<'END'
#define A \
    1
config = { missing_probes = "warn" }
usdt:"/usr/bin/app":app:st*, U:libwork:work, usdt:$1:a:b /arg1 > 1/ { /* arg9 */ print("\"}"); $x->arg3; } // end
END
    fuzz script
}

@test "baselines" {
    sdtkit list --format=json "$FUZZ_ROOT" >seeds/baseline
    fuzz baseline
}
