# The agent on aarch64, in the guest of lib/aarch64-guest.bash.
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/debian
load ../lib/cross
load ../lib/aarch64-guest
load ../lib/trace
load subjects

setup_file() {
    need_dpkg || return 0
    prepare_aarch64_guest || skip_for_download "Debian's packages for arm64" || return 0
    aarch64_guest_start "$BATS_RUN_TMPDIR"
    sdtkit gen --header -o "$BATS_FILE_TMPDIR/app.h" "$SUBJECTS/app.d"
}

teardown_file() {
    aarch64_guest_stop
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    skip_if_file_skipped
    export PATH=$AARCH64_GUEST/bin:$PATH BIN=$BATS_FILE_TMPDIR
}

# pass_in_guest FILE: runs those of its tests that aarch64.txt names.
pass_in_guest() {
    local names pattern
    names=$(sed -n "s/^$1: //p" "$BATS_TEST_DIRNAME/aarch64.txt")
    pattern=$(paste -sd'|' <<<"${names//[][().*+?\\]/.}")
    run -0 env -i PATH="$PATH" TMPDIR="$BATS_TEST_TMPDIR" BUILDDIR="$AARCH64_GUEST/bin" \
        AARCH64_GUEST="$AARCH64_GUEST" AARCH64_HOST_PATH="$AARCH64_HOST_PATH" \
        "$BATS_ROOT/bin/bats" --tap --timing --print-output-on-failure -f "^($pattern)\$" \
        "$BATS_TEST_DIRNAME/$1.bats"
    assert_equal "$(grep '^ok ' <<<"$output" | grep -vc '# skip')" "$(wc -l <<<"$names")"
}

@test "the guest has large pages, SVE, and a C library with BTI and pointer authentication" {
    run -0 in-guest cat /proc/cpuinfo /proc/self/smaps
    [[ $output =~ Features.*\ sve\ .*\ paca\ .*\ bti ]]
    [[ $output =~ KernelPageSize:\ *16\ kB ]]
    assert_contains "$(grep -A30 'r-xp.*libc.so' <<<"$output" | grep -m1 VmFlags)" " bt"
}

@test "registers, flags and vectors are kept, also across the agent's system calls" {
    build state aarch64-state.c "$SUBJECTS/aarch64-state.S"
    for vectors in neon sve; do
        record state $vectors
        assert_contains "$stderr" "100 events in trace, 0 lost; 2 sites: 2 in process"
        assert_equal "$(events | tail -n 2)" "$output"
    done
}

@test "a backtrace gets through every instruction of a hit" {
    build stepped aarch64-stepped.c
    record stepped
    assert_equal "$output" "0 failed"
    assert_contains "$stderr" "2 sites: 2 in process"
}

@test "a hooked function does the same, whatever it starts with" {
    for start in 'cbz x0, 1f; nop' 'tbnz x0, 1, 1f; nop' 'b 1f; nop' 'b.al 1f; nop' 'ret; nop' \
        'bti c; adrp x1, seven; ldr x0, [x1, :lo12:seven]' 'paciasp; add x0, x0, 1; autiasp' \
        'pacibsp; str x30, [sp, -16]!; ldr x30, [sp], 16; autibsp'; do
        build prologue aarch64-prologue.c -static -DSTART="\"$start\""
        mapfile -t alone < <(prologue)
        record prologue
        assert_equal "$start: ${lines[0]}" "$start: ${alone[0]}"
        [ "${lines[1]}" != "${alone[1]}" ] || fail "no hook on: $start"
    done
}

@test "code that the program discards keeps its probes, and the rest is discarded" {
    # The subject needs its constants in pages of their own, right after its code.
    build memory memory.c -Wl,-z,separate-code,-z,max-page-size=16384
    record memory discard
    assert_equal "$output $(count app:tick)" "0 o -1 Invalid argument 200"
}

@test "a site in a library that BTI guards is recorded in process" {
    sdtkit gen --header -o "$BIN/plugin.h" "$SUBJECTS/plugin.d"
    build libplugin.so plugin.c -shared -fPIC -nostartfiles
    assert_contains "$(readelf -n "$BIN/libplugin.so")" "AArch64 feature: BTI"
    build app app.c -Wl,-rpath,"$BIN"
    record --probes 'plugin:*' app plugins 3
    assert_contains "$stderr" "6 events in trace, 0 lost; 2 sites: 2 in process"
}

@test "a static program is free of ptrace, its filter is obeyed, and each exec is followed" {
    # The filter kills for faccessat(), which the dynamic loader calls here.
    build app app.c -static 2>/dev/null
    for flags in -static "-static-pie -s"; do
        # shellcheck disable=SC2086
        build unlinked unlinked.c $flags
        for steps in "prctl execv" "seccomp syscall" fexecve spawn; do
            # shellcheck disable=SC2086
            record unlinked tracer fail tracer $steps "$BIN/app" ticks 2
            assert_equal "$flags $steps $output $(count app:tick)" "$flags $steps free"$'\n'"free 2"
            assert_contains "$stderr" "exec: Permission denied"
            assert_lacks "$stderr" warning
        done
    done
}

@test "a Go program is not under ptrace, and what its goroutines start is recorded" {
    build app app.c
    GOCACHE=$PWD/cache GOARCH=arm64 CGO_ENABLED=0 go build -ldflags=-s -o spawner "$SUBJECTS/spawner.go"
    record ./spawner 20 "$BIN/app" ticks 2
    assert_equal "$output $(count app:tick)" $'permission denied\nTracerPid:\t0 42'
    assert_lacks "$stderr" warning

    # Without address randomisation, the only room for stubs is where the heap would start.
    run -0 --separate-stderr in-guest linux64 -R sdtkit record -f -o trace ./spawner 1 "$BIN/app" ticks 2
    assert_equal "$output $(count app:tick)" $'permission denied\nTracerPid:\t0 4'

    # The agent cannot do without sigaltstack.
    FORBID=132 record sh -c "app ticks 1; ./spawner 0 $BIN/app ticks 2"
    assert_contains "$stderr" "its seccomp filter forbids"
}

# These two are tests of other files without their breakpoints, which take minutes here.
@test "each event has its own process and thread" {
    build app app.c
    record app fork 100 serial 50
    assert_ticks_in_order
    assert_equal "$(sdtkit dump --format=json --event app:tick trace | jq -sc '[.[].pid], [.[].tid] | unique | length')" \
        $'2\n52'
    assert_readers_agree trace
}

@test "threads throw through probed frames" {
    COMPILER=g++ build throws throws.cc
    record throws
    assert_equal "$output $(count app:tick) $(count app:handler)" "1000 4000 4000 4000"
}

@test "the counter's rate agrees with the clock" {
    build app app.c
    record sh -c 'for _ in 1 2; do cat /proc/uptime; app; cat /proc/uptime; sleep 2; done'
    mapfile -t times < <(babeltrace2 --clock-seconds trace | sed 's/^\[\([0-9.]*\)\].*/\1/')
    awk -v first="${times[0]}" -v second="${times[1]}" '{ at[NR] = $1 }
        END { exit second - first < at[3] - at[2] - 0.02 || second - first > at[4] - at[1] + 0.02 }' <<<"$output"
}

# pointers.bats also forbids the slow way, which a hit that is preempted here often has to take.
@test "strings and numbers at the end of a page are what a breakpoint reads" {
    sdtkit gen --header -o "$BIN/vanishing.h" "$SUBJECTS/vanishing.d"
    build vanishing vanishing.c -w
    record --breakpoints vanishing edges
    expected=$(events)
    record vanishing edges
    assert_equal "$(events)" "$expected"
}

@test "libsdtkit writes its own trace, by the same counter and rings" {
    local sources=$SRCDIR/tests/library/subjects
    gcc -O2 -pthread -D_GNU_SOURCE -I"$SRCDIR/include" -I"$sources" -o "$BIN/values" \
        "$sources/values.c" "$AARCH64_GUEST/bin/libsdtkit.a"
    SDTKIT=/bin/sdtkit values trace
    assert_contains "$(events)" "app:step(number=1, text=one)"
    assert_readers_agree trace
}

@test "root attaches with uprobes" {
    build app app.c
    run -0 in-guest sh -ec 'cp "$BIN/app" /tmp/attached
        /tmp/attached wait 1 &
        until [ -e ready ]; do sleep 1; done
        sdtkit record -o trace --pid $! --duration 3 --probes app:text
        touch stop
        wait $!'
    assert_contains "$output" "by uprobe"
    assert_equal "$(events | uniq)" "app:text(text=guarded)"
}

@test "record's tests pass" {
    pass_in_guest record
}

@test "the tests of transparency pass" {
    pass_in_guest transparency
}

@test "cover's tests pass" {
    pass_in_guest cover
}

@test "the tests of losses pass" {
    pass_in_guest losses
}

@test "the tests of pointers pass" {
    pass_in_guest pointers
}
