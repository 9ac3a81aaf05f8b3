#!/usr/bin/env bats
# What verify says about tracers is what the tracers do.
load subjects

# shellcheck disable=SC2016
OPERANDS=('8@%%rax' '8@$42' '8@8(%%rbx)' '8@(%%rbx)' '8@8(%%rbx,%%rcx,8)' '8@global(%%rip)' '8@global'
    '8@8(,%%rbx,1)' '1@%%dh' '1@%%al' '1@%%r9b' '2@%%r9w' '8@%%xmm1' '8f@%%rax'
    '%%rax' '16@%%rax' '8@0x8(%%rbx)' '8@QWORD PTR [rbx]')

# assert_agrees TRACER: the function `reads` succeeds for just the operands that we do not blame on it.
assert_agrees() {
    need_x86_64
    for operand in "${OPERANDS[@]}"; do
        gcc -O1 -no-pie "-DOPERAND=$operand" "$SUBJECTS/operand.c" -o subject
        ours=reads theirs=reads
        [[ $(sdtkit verify subject | grep -F unreadable-operand) != *which*$1*cannot* ]] || ours=fails
        reads >log 2>&1 || theirs=fails
        [ $ours = $theirs ] || fail "$operand: we say that $1 $ours, but it $theirs" "$(cat log)"
    done
}

@test "gdb reads the operands that we say it reads" {
    reads() {
        # shellcheck disable=SC2016
        gdb -batch -ex 'break -probe-stap app:probe' -ex run -ex 'print $_probe_arg0' ./subject | grep '= 42$'
    }
    assert_agrees gdb
}

@test "bpftrace reads the operands that we say it reads" {
    need_bpftrace
    reads() {
        bpftrace -q -e 'usdt:./subject:app:probe { printf("%d\n", arg0) }' -c ./subject | grep -x 42
    }
    assert_agrees bpftrace
}

@test "libbpf reads the operands that we say it reads" {
    need_x86_64
    need_bpftrace
    pkg-config --max-version=1.6.99 libbpf || skip "this libbpf reads more forms than those that verify assumes"
    clang -O2 -g -target bpf -D__TARGET_ARCH_x86 -I"/usr/include/$(gcc -dumpmachine)" -c "$SUBJECTS/attach.bpf.c"
    gcc "$SUBJECTS/attach.c" -lbpf -o attach
    reads() {
        ./attach attach.bpf.o "$PWD/subject"
    }
    assert_agrees libbpf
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
