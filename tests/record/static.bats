# Programs without a shared C library run free of ptrace, and what they start is still recorded.
# shellcheck disable=SC2154

load ../lib/common
load ../lib/trace
load subjects

setup_file() {
    need_x86_64 || return 0
    sdtkit gen --header -o "$BATS_FILE_TMPDIR/app.h" "$SUBJECTS/app.d"
    build app app.c
    build glibc unlinked.c -static
    build glibc-stripped unlinked.c -static -s
    build glibc-pie unlinked.c -static-pie -s
    COMPILER=musl-gcc build musl unlinked.c -static -s
    export PATH=$BATS_FILE_TMPDIR:$PATH BIN=$BATS_FILE_TMPDIR
    export PROGRAMS="glibc glibc-stripped glibc-pie musl"
}

@test "a static program's blocking write is whole when a child exits" {
    for program in $PROGRAMS; do
        record "$program" write
        assert_equal "$program $output" "$program 1048576"
    done
}

@test "a static program is not under ptrace, even after a failed exec, and each exec is followed" {
    for program in $PROGRAMS; do
        for how in execv syscall fexecve spawn; do
            record "$program" tracer fail tracer $how "$BIN/app" ticks 2
            assert_equal "$program $how $output $(count app:tick)" "$program $how free"$'\n'"free 2"
            assert_contains "$stderr" "exec: Permission denied"
            assert_lacks "$stderr" warning
        done
    done
}

@test "a static program's seccomp filter does not kill it for the agent's calls before an exec" {
    for program in $PROGRAMS; do
        for how in prctl seccomp; do
            record "$program" $how execv "$BIN/app" ticks 2
            assert_equal "$program $how $(count app:tick)" "$program $how 2"
        done
    done
}

@test "a program whose exec has no room for a hook stays under ptrace, and is followed" {
    cat >cramped.S <<'END'
    .globl _start
_start:
    mov $59, %ebx
    mov 16(%rsp), %rdi
    lea 16(%rsp), %rsi
    xor %edx, %edx
    mov %ebx, %eax
    syscall
END
    gcc -static -nostdlib -o cramped cramped.S
    record ./cramped "$BIN/app" ticks 2
    assert_equal "$(count app:tick)" 2
}
