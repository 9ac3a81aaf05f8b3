# record --kernel without root, and its options.
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/trace
load kernel

setup_file() {
    build_subject
}

need_perf() {
    [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] || skip_for_lack "perf events for ordinary users"
    become_ordinary
}

record_as_user() {
    run -0 --separate-stderr "${as_user[@]}" sdtkit record -f -o trace "$@"
}

@test "an ordinary user gets switches, faults and processes, and is told what is missing" {
    need_perf
    record_as_user --kernel app-subject probes 2 faults 200 naps 3 forks 4 threads 5
    assert_contains "$stderr" "not recorded: syscalls, irqs, softirqs, signals, block (BPF needs root)"
    assert_contains "$(property kernel_missing)" "perf gives no wake-ups"
    assert_equal "$(property kernel_source) $(property kernel_groups)" "perf faults,sched,process"
    assert_events 1 "exec\(.*name=app-subject, path=$ORDINARY/app-subject"
    assert_events 200 'page_fault_entry\(address=0x500[0-9a-f]{2}000'
    assert_equal "$(matching page_fault_exit)" "$(matching page_fault_entry)"
    assert_events 9 kernel:fork
    assert_events 10 'kernel:exit\(status=unknown'
    assert_events 5 'rename\(.*name=worker'
    assert_events 4 subject:[ab]
    [ "$(matching 'switch_out\(wait=other')" -ge 3 ]
    assert_lacks "$stderr" set-user-ID
    assert_events_pair_up
    assert_readers_agree trace
}

@test "perf's events are in order with probes, and only the chosen groups are there" {
    need_perf
    record_as_user --kernel=faults app-subject only-probes 1 faults 1 probes 1
    assert_equal "$(events | grep -o 'subject:[ab][a-z]*\|0x50000000' | xargs)" \
        "subject:before 0x50000000 subject:before subject:after"
    assert_events 0 switch_
}

@test "perf's losses are counted" {
    need_perf
    record_starved --kernel=faults app-subject await 1 faults 20000 await 2
    [ "$(lost)" -gt 30000 ]
    total=$(($(matching page_fault) + $(lost)))
    [ $total -ge 40000 ] && [ $total -lt 40600 ]
}

@test "an ordinary user can attach to a process" {
    need_perf
    [ "$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0)" = 0 ] || skip_for_lack "Yama's permission to attach"
    "${as_user[@]}" app-subject await 1 faults 50 forks 2 3>&- &
    wait_until test -e ready-1
    "${as_user[@]}" sdtkit record -o trace --kernel --pid $! 3>&- &
    wait_until has_events
    touch go-1
    wait $!
    assert_events 1 'snapshot\(.*name=app-subject'
    assert_events 50 'page_fault_entry\(address=0x500[0-9a-f]{2}000'
    assert_events 3 kernel:exit
}

@test "a set-user-ID child keeps its privileges, and the end of its events is told" {
    need_perf
    [ "$(id -u)" = 0 ] || skip_for_lack "root"
    cp "$(command -v id)" other-id
    cp "$(command -v sleep)" other-sleep
    chown 65533 other-*
    chmod u+s other-*
    [ "$(./other-id -u)" = 65533 ] || skip_for_lack "a directory that honours set-user-ID"
    record_as_user --kernel sh -c './other-id -u; ./other-sleep 1; true'
    assert_equal "$output" 65533
    assert_contains "$stderr" "set-user-ID program"

    # An exec by a second thread also ends the first thread of a process that goes on.
    record_as_user --kernel app-subject exec-in-thread 0
    assert_lacks "$stderr" "set-user-ID"
}

@test "bad options are refused before a trace is made" {
    while IFS='|' read -r options message; do
        # shellcheck disable=SC2086
        run -2 sdtkit record -o trace $options true
        assert_contains "$output" "$message"
        [ ! -e trace ]
    done <<'END'
--kernel=sched,disk|pagewait, swap, net, block, default and all, not 'disk'
--kernel=|--kernel takes some of syscalls
--kernel --caller 65|--caller takes a depth from 0 to 64, not '65'
--kernel --caller-in 0x20-0x10|a rising range
--kernel --caller-in 0x20|a rising range
--kernel=sched --caller 1|need --kernel with the group syscalls
--kernel --kernel-buffer-size 3M|--kernel-buffer-size takes a power of two
--kernel-buffer-size 1M|needs --kernel
END
}

@test "without --kernel, neither libbpf nor libdw is loaded" {
    LD_DEBUG=files LD_DEBUG_OUTPUT=$PWD/loaded sdtkit record -o trace app-subject probes 1
    LD_DEBUG=files LD_DEBUG_OUTPUT=$PWD/loaded sdtkit cover -q app-subject probes 1
    grep -q libelf loaded.*
    run -1 grep 'libbpf\|libdw' loaded.*
}

@test "a stored trace with kernel events still reads" {
    TRACE=$SRCDIR/tests/trace/format-1-kernel
    assert_readers_agree "$TRACE"
    assert_true_order 2
    assert_events_pair_up
    assert_events 1 'net_send\(device=lo, bytes=142\)'
    assert_events 2 'entry_getppid\(.*caller=libc.so.6:getppid\+0x7\)'
    run -0 sdtkit report --full "$TRACE"
    assert_contains "$output" clock_nanosleep
}

@test "the manual lists every tracepoint and event" {
    names=$(sed -n 's/.*\(HOOK\|COUNTER\|NEEDED\)(\([A-Z]*, \)\?"\([^"]*\)".*/\3/p' "$SRCDIR/src/record/kernel/hooks.c"
        sed -n 's/.*_CLASS("\([a-z_]*\)".*/\1/p' "$SRCDIR"/src/{record/kernel/classes,trace/kernel}.c)
    [ "$(wc -l <<<"$names")" -gt 60 ]
    for name in $names; do
        grep -q "\`$name" "$SRCDIR/doc/kernel.md" || fail "doc/kernel.md lacks $name"
    done
}
