# sdtkit record --pid
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/trace
load subjects

setup_file() {
    build_subjects
}

# start COMMAND...: sets $subject once it is ticking.
start() {
    rm -f ready stop "done"
    "$@" >out 3>&- &
    subject=$!
    wait_until test -e ready
}

# Its code, mappings, descriptors and tracer. The kernel never unmaps its page for uprobes.
state_of() {
    local range
    range=$(awk '$2 == "r-xp" { print $1; exit }' "/proc/$1/maps")
    dd if="/proc/$1/mem" bs=4096 skip=$((0x${range%-*} / 4096)) count=$(((0x${range#*-} - 0x${range%-*}) / 4096)) \
        status=none | cksum
    grep -v uprobes "/proc/$1/maps"
    ls "/proc/$1/fd"
    grep -E '^(TracerPid|SigBlk|SigIgn|SigCgt)' "/proc/$1/status"
}

need_uprobes() {
    need_bpftrace
    printf '6.10\n%s\n' "$(uname -r)" | sort -C -V || skip_for_lack "uprobe_multi"
}

is_as_before() {
    [ "$(state_of "$subject")" = "$before" ]
}

finish() {
    touch stop
    wait "$subject"
    assert_equal "$(cat out)" "enabled 00"
}

@test "an ordinary user attaches, and leaves the process as it was" {
    need_to_attach
    become_ordinary
    start "${as_user[@]}" ./app wait 10 enabled
    before=$(state_of $subject)
    for _ in 1 2; do
        run -0 "${as_user[@]}" sdtkit record -f -o trace --pid $subject --duration 0.3
        assert_contains "$output" "by breakpoint"
        assert_contains "$(events)" "app:tick(first=9, second=-9)"
        assert_contains "$(events)" "app:text(text=guarded)"
        assert_equal "$(state_of $subject)" "$before"
    done
    assert_readers_agree trace
    finish
}

@test "root uses uprobes, which see what the other ways see" {
    need_uprobes
    start app wait 1 strings threads 1000 enabled
    before=$(state_of $subject)
    record --pid $subject --duration 0.1
    assert_contains "$stderr" "by uprobe"
    assert_equal "$(state_of $subject)" "$before"

    rm -r trace
    sdtkit record -o trace --pid $subject 2>log 3>&- &
    wait_until has_events
    assert_equal "$(grep TracerPid /proc/$subject/status)" $'TracerPid:\t0'
    touch stop
    wait $!
    assert_contains "$(events)" "app:kinds(tiny=-5, small=65535, big=-1099511627776, pointer=0xabc0, real=2.500000)"
    assert_equal "$(events --event app:text trace | tail -n 9 | sed 's/^app:text(text=//; s/)$//; s/x\{4096\}/4096x/' | tr '\n' '|')" \
        "plain||<unreadable>|<unreadable>|<unreadable>|<unreadable>|<unreadable>|4096x<cut>|xx|"
    assert_equal "$(sdtkit dump trace | awk '/first=999,/ { print $3 }' | sort -u | wc -l)" 2
    assert_lacks "$(cat log)" warning
    assert_readers_agree trace
}

@test "the children that uprobes miss are counted in the trace, in any PID namespace" {
    need_uprobes
    unshare --pid --fork true || skip_for_lack "permission to make namespaces"
    for launcher in 'timeout 60' 'unshare --pid --fork'; do
        rm -rf trace
        # shellcheck disable=SC2086
        start $launcher app wait 1 fork 1 threads 1 fork 1
        app=$(pgrep -P $subject)
        sdtkit record -o trace --pid "$app" 2>log 3>&- &
        wait_until has_events
        touch stop
        wait $!
        run -0 sdtkit report trace
        assert_contains "$output" "the probes in 2 new children of process $app were not recorded"
    done
}

@test "a file that is touched under uprobes does not get them twice" {
    need_uprobes
    cp "$BIN/app" .
    start ./app wait 1
    sdtkit record -o trace --pid $subject 2>log 3>&- &
    wait_until has_events
    touch app
    sleep 1
    touch stop
    wait $!
    assert_equal "$(count app:kinds)" 1
}

@test "operands of every form, in a process that is attached to" {
    need_x86_64
    need_to_attach
    build operands operands.c
    record operands
    expected=$(events)
    for way in "" --breakpoints; do
        rm -rf trace
        start operands wait
        sdtkit record -o trace $way --pid $subject 2>log 3>&- &
        wait_until has_events
        touch stop
        wait $!
        assert_equal "$(events | tail -n 7)" "$expected"
    done
}

@test "attaching and leaving again and again never harms busy threads" {
    need_to_attach
    for way in "" --breakpoints; do
        start app busy 3 enabled
        for _ in $(seq 8); do
            record $way --pid $subject --duration 0.02
        done
        [ "$(count app:tick)" -gt 0 ]
        finish
    done
}

@test "recording ends with a signal, the recorder's death or the process's" {
    need_to_attach
    for way in "" --breakpoints; do
        start app wait 10 enabled
        before=$(state_of $subject)
        for signal in TERM KILL; do
            rm -rf trace
            sdtkit record -o trace $way --pid $subject 2>log 3>&- &
            wait_until has_events
            kill -$signal $!
            wait $! || [ $signal = KILL ]
            wait_until grep -q "events in trace" log
            wait_until is_as_before
        done
        rm -rf trace
        sdtkit record -o trace $way --pid $subject 2>log 3>&- &
        wait_until has_events
        touch stop
        wait $!
        assert_equal "$(count app:kinds)" 1
    done
}

@test "says why it cannot attach" {
    run -2 sdtkit record -o trace --pid 2147483647
    assert_contains "$output" "process 2147483647: error: there is no such process"
    [ ! -e trace ]
}

@test "a second --pid is refused" {
    run -2 sdtkit record -o trace --pid 2147483646 --pid 2147483647
    assert_contains "$output" "--pid can be given only once"
    [ ! -e trace ]
}

@test "the trace warns of the children that a process already has" {
    need_to_attach
    start sh -c 'app wait 1; true'
    for way in "" --breakpoints; do
        record $way --pid $subject --duration 0.05
        assert_contains "$(sdtkit report trace 2>&1)" \
            "app (process $(pgrep -P $subject)) was not fully traced: it was already running"
    done
    record --pid "$(pgrep -P $subject)" --duration 0.05
    assert_lacks "$stderr" warning
}
