#!/usr/bin/env bats
# What verify says about tracers is what the tracers do.
load subjects

# shellcheck disable=SC2016
OPERANDS=('8@%%rax' '8@$42' '8@8(%%rbx)' '8@(%%rbx)' '8@8(%%rbx,%%rcx,8)' '8@global(%%rip)' '8@global'
    '8@8(,%%rbx,1)' '1@%%dh' '1@%%al' '1@%%r9b' '2@%%r9w' '8@%%xmm1' '8f@%%rax'
    '%%rax' '16@%%rax' '8@0x8(%%rbx)' '8@QWORD PTR [rbx]'
    '8@(%%rbx,%%rcx,8)' '8@(%%rbx) 8@(%%rbx,%%rcx)' '8@(%%rbx) -8@16(%%rbx,%%rcx)' '8@(%%rbx) -8@-16(%%rbx,%%rcx)')

# assert_agrees BLAME [-u]: the function `reads` fails for just the operands whose findings match the
# regular expression. With -u, only the unblamed operands are tried.
assert_agrees() {
    need_x86_64
    for operand in "${OPERANDS[@]}"; do
        gcc -O1 -no-pie "-DOPERAND=$operand" "$SUBJECTS/operand.c" -o subject
        ours=reads theirs=reads
        ! sdtkit verify subject | grep -qE "$1" || ours=fails
        [[ $ours == reads || ${2-} != -u ]] || continue
        reads >log 2>&1 || theirs=fails
        [ $ours = $theirs ] || fail "$operand: we say that the tracer $ours, but it $theirs" "$(cat log)"
    done
}

@test "gdb reads the operands that we say it reads" {
    reads() {
        # shellcheck disable=SC2016
        gdb -batch -ex 'break -probe-stap app:probe' -ex run -ex 'print $_probe_arg0' ./subject | grep '= 42$'
    }
    assert_agrees 'which .*gdb cannot'
}

@test "bpftrace reads the operands that we say it reads" {
    need_bpftrace
    reads() {
        bpftrace -q -e 'usdt:./subject:app:probe { printf("%d\n", arg0) }' -c ./subject | grep -x 42
    }
    # Up to 0.24 it has a parser of its own, which accepts more.
    assert_agrees 'which .*bpftrace.* cannot|needs libbpf' -u
}

@test "libbpf reads the operands that we say it reads" {
    need_x86_64
    need_bpftrace
    local blame='which libbpf.* cannot'
    pkg-config --atleast-version=1.7 libbpf || blame+='|needs libbpf 1.7'
    clang -O2 -g -target bpf -D__TARGET_ARCH_x86 -I"/usr/include/$(gcc -dumpmachine)" -c "$SUBJECTS/attach.bpf.c"
    # shellcheck disable=SC2046
    gcc "$SUBJECTS/attach.c" $(pkg-config --cflags --libs libbpf libelf zlib) -o attach
    reads() {
        ./attach attach.bpf.o "$PWD/subject"
    }
    assert_agrees "$blame"
}

@test "a guarded probe fires under bpftrace just when verify finds no fault with its semaphore" {
    need_bpftrace
    verdicts=
    for flags in -fuse-ld={bfd,gold,lld,mold} "-fuse-ld=lld -Wl,-z,separate-loadable-segments" "-include sys/sdt.h"; do
        # shellcheck disable=SC2086
        classic_app subject $flags
        ours=fires theirs=fires
        [[ $(sdtkit verify subject) != *"[semaphore-"* ]] || ours=silent
        [[ $(bpftrace -q -e 'usdt:./subject:app:step { print("hit") }' -c ./subject 2>&1) == *hit* ]] || theirs=silent
        [ $ours = $theirs ] || fail "$flags: we say $ours, bpftrace says $theirs"
        verdicts+=" $ours"
    done
    assert_contains "$verdicts" fires
    assert_contains "$verdicts" silent
}

# assert_verdicts PROCESSOR SETUP <"OPERAND|TRACERS": those cannot read it, and real gdb agrees.
# SETUP puts 42 in a register, and the address of 42 and an index of 8 in two more.
assert_verdicts() {
    local arch=$1 setup=$2 operand tracers emulator=qemu-${1/powerpc/ppc}
    command -v "$arch-linux-gnu-gcc" || skip_for_lack "a cross compiler for $arch"
    COMPILER=$arch-linux-gnu-gcc with_sdt subject.s -S <<END
long long values[9] = {42, 42, 42, 42, 42, 42, 42, 42, 42};
int main(void) { __asm__ volatile("$setup\n" STAP_PROBE_ASM(app, probe, OPERAND) : : "r"(values)); }
END
    while IFS='|' read -r operand tracers; do
        sed "s/OPERAND/$operand/" subject.s | "$arch-linux-gnu-gcc" -static -x assembler - -o subject
        assert_equal "$operand: $(sdtkit verify subject | sed -n 's/.*, which \(.*\) cannot read.*/\1/p')" \
            "$operand: $tracers"
        rm -f socket
        timeout 60 "$emulator" -g socket ./subject 3>&- </dev/null &
        while [ ! -S socket ] && kill -0 $!; do sleep 0.05; done
        # shellcheck disable=SC2016
        gdb-multiarch -nx -batch -ex 'target remote socket' -ex 'break -probe-stap app:probe' -ex continue \
            -ex 'print $_probe_arg0' -ex kill subject >log 2>&1 </dev/null || true
        wait $! || true
        if [[ $tracers == *gdb* ]]; then assert_lacks "$(cat log)" '= 42'; else assert_contains "$(cat log)" '= 42'; fi
    done
}

@test "aarch64: the verdicts on operands, and gdb's under emulation" {
    assert_verdicts aarch64 'mov x9, %0; mov x10, 8; mov x11, 42' <<'END'
8@x11|
8@42|
8@[x9, 8]|
8@[x9]|
8@[x9, #8]|libbpf and bpftrace
8@[x9, x10]|libbpf, bpftrace and gdb
8@[x9, x10, lsl 3]|libbpf, bpftrace and gdb
x11|libbpf and bpftrace
END
}

@test "ppc64le: the verdicts on operands, and gdb's under emulation" {
    assert_verdicts powerpc64le 'mr 5, %0; li 6, 8; li 7, 42' <<'END'
8@7|
8@i42|
8@8(5)|
8@5,6|gdb
7|
END
}

@test "unreadable-processor: PowerPC gets one warning, and none if no probe has arguments" {
    export COMPILER=powerpc64le-linux-gnu-gcc
    command -v $COMPILER || skip_for_lack "a cross compiler"
    echo 'int main(int n) { DTRACE_PROBE1(app, a, n); DTRACE_PROBE1(app, b, n); }' | with_sdt some
    assert_warns unreadable-processor some
    assert_contains "$output" "0 errors, 1 warning;"
    echo 'int main(void) { DTRACE_PROBE(app, a); }' | with_sdt none
    assert_passes none
}

@test "recent-operand: an index register passes, with the oldest release that reads it" {
    need_x86_64
    gcc -O1 '-DOPERAND=8@8(%%rbx,%%rcx,8)' "$SUBJECTS/operand.c" -o subject
    assert_passes subject
    assert_contains "$output" "which needs libbpf 1.7 or later [recent-operand]"
}

@test "s390x: the verdicts on operands, and gdb's under emulation" {
    assert_verdicts s390x 'lgr %%r3, %0; lghi %%r4, 8; lghi %%r5, 42' <<'END'
8@%r5|
8@42|
8@8(%r3)|
8@(%r3)|libbpf, bpftrace and gdb
8@0(%r4,%r3)|libbpf, bpftrace and gdb
END
}

@test "i386: a 64-bit argument in a pair of registers is unreadable" {
    command -v i686-linux-gnu-gcc || skip_for_lack "a cross compiler"
    echo 'int main(int n) { DTRACE_PROBE1(app, a, (long long)n * n); }' |
        COMPILER=i686-linux-gnu-gcc with_sdt pair -DSTAP_SDT_ARG_CONSTRAINT=r
    assert_warns unreadable-operand pair
    assert_contains "$output" "has '-8@%e"
}
