# Nothing is lost silently, and the program outlives its recorder.
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/trace
load subjects

setup_file() {
    build_subjects
}

# The process that does the work is the only child of the one that was started.
worker_of() {
    pgrep -P "$1"
}

is_gone() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

@test "events survive a crash and SIGKILL" {
    for way in "" --breakpoints; do
        for signal in 9 11; do
            run -$((128 + signal)) sdtkit record -f -o trace $way app threads 2000 die $signal
            assert_equal "$(count app:tick)" 4000
            assert_readers_agree trace
        done
    done
}

@test "when the recorder is killed, the program goes on and the trace reads" {
    for command in app app-static "--breakpoints app"; do
        rm -rf trace stop "done"
        # shellcheck disable=SC2086
        sdtkit record -o trace $command wait 20 enabled >out 2>log 3>&- &
        wait_until has_events
        worker=$(worker_of $!)
        kill -KILL $!
        wait_until is_gone "$worker"
        touch stop
        wait_until grep -q . out
        assert_equal "$(cat out)" "enabled 00"
        assert_readers_agree trace
    done
}

@test "on the fast path the program survives even the worker's death, with a full buffer" {
    need_x86_64
    for program in app app-static; do
        rm -rf trace stop "done"
        sdtkit record -o trace --buffer-size 128K $program wait 500 exec app ticks 1 enabled >out 2>log 3>&- &
        wait_until has_events
        worker=$(worker_of $!)
        kill -STOP "$worker"
        sleep 0.3
        kill -KILL "$worker"
        touch stop
        wait_until grep -q . out
        assert_equal "$(cat out)" "enabled 00"
        wait $! || status=$?
        assert_equal "$status" 137
        assert_contains "$(cat log)" "the recorder died"
        assert_ticks_in_order
        assert_contains "$(sdtkit dump trace 2>&1 >/dev/null)" incomplete
    done
}

@test "the recorder forgets processes that have ended, but not a fork that lives on" {
    need_x86_64
    build forgotten forgotten.c
    export LD_LIBRARY_PATH=$BIN/plugins
    # AddressSanitizer would keep what the recorder frees.
    ASAN_OPTIONS=$ASAN_OPTIONS:quarantine_size_mb=0 record forgotten
    read -r early late <<<"$output"
    [ $((late - early)) -lt 2000 ] || fail "it grew from $early kB to $late kB"
    assert_equal "$(count plugin:called) $(count app:tick)" "1 1"
    assert_lacks "$stderr" warning
}

@test "a program that discards code with breakpoints is named" {
    build memory memory.c
    record --breakpoints memory discard
    assert_contains "$stderr" "it discarded or replaced code that had been patched"
    record --breakpoints memory
    assert_lacks "$stderr" warning
}

@test "a new thread's first hit does not wait for the recorder" {
    need_x86_64
    sdtkit record -o trace sh -c 'app die 19 threads 10 fork 10 & echo $! >pid; wait' 3>&- &
    recorder=$!
    wait_until test -s pid
    wait_until grep -q '^State:.T' "/proc/$(cat pid)/status"
    worker=$(worker_of $recorder)
    kill -STOP "$worker"
    kill -CONT "$(cat pid)"
    wait_until is_gone "$(cat pid)" || has_waited=1
    kill -CONT "$worker"
    wait $recorder
    [ -z "${has_waited-}" ]
    assert_equal "$(sdtkit dump --event app:tick trace | cut -d' ' -f2,3 | sort | uniq -c | awk '{ print $1, $2 }' | sort | xargs)" \
        "10 app 10 app 10 app 20 app"
}

@test "--discard never waits, and counts what it drops" {
    need_x86_64
    sdtkit record -o trace --discard --buffer-size 128K --probes app:tick \
        sh -c 'app ticks 5 die 19 ticks 100000 & echo $! >pid; wait; touch done' 2>log 3>&- &
    recorder=$!
    wait_until has_events
    wait_until grep -q '^State:.T' "/proc/$(cat pid)/status"
    worker=$(worker_of $recorder)
    kill -STOP "$worker"
    kill -CONT "$(cat pid)"
    wait_until is_gone "$(cat pid)"
    kill -CONT "$worker"
    wait $recorder
    lost=$(sdtkit report --format=json trace 2>/dev/null | jq .lost)
    [ "$lost" -gt 50000 ]
    assert_equal $(($(count app:tick) + lost)) 100005
    assert_contains "$(cat log)" "$lost events were dropped"
    assert_readers_agree trace
}

@test "when the disk fills, the program goes on and the trace so far reads" {
    unshare -rm true || skip_for_lack "permission to make namespaces"
    mkdir small
    run -2 unshare -rm sh -c 'mount -t tmpfs -o size=600k tmpfs small &&
        sdtkit record --buffer-size 128K -o small/trace app ticks 300000 everything enabled
        status=$?; cp -r small/trace .; exit $status'
    assert_contains "$output" "No space left on device"
    assert_contains "$output" "enabled"
    [ "$(count app:tick)" -gt 10000 ]
    assert_ticks_in_order
    assert_readers_agree trace
}

@test "a limit on file size stops only a trace that reaches it, and record says what is left" {
    bash -c 'ulimit -f 64 && sdtkit record -o trace app ticks 100'
    assert_equal "$(count app:tick)" 100
    assert_readers_agree trace

    run -2 bash -c 'ulimit -f 400 && sdtkit record -f --buffer-size 128K -o trace app ticks 300000'
    assert_contains "$output" "File too large"
    assert_contains "$output" "the events before it can be read"
    [ "$(count app:tick)" -gt 10000 ]
    assert_ticks_in_order
    assert_readers_agree trace

    # Whether the first packet fits depends on when the recorder first looks.
    run -2 bash -c 'ulimit -f 8 && sdtkit record -f -o trace app ticks 300000'
    if sdtkit dump trace | grep -q app:tick; then
        assert_contains "$output" "the events before it can be read"
    else
        assert_contains "$output" "no event was recorded"
    fi
}

@test "--duration ends the trace but not the command" {
    for way in "" --breakpoints; do
        rm -f stop
        sdtkit record -f -o trace $way --duration 0.2 app wait 1 exit 5 2>log 3>&- &
        sleep 0.6
        touch stop
        wait $! || status=$?
        assert_equal "$status $(count app:kinds)" "5 0"
        [ "$(count app:tick)" -gt 0 ]
        assert_readers_agree trace
    done
}

@test "an existing trace is replaced only when asked, and nothing else ever is" {
    record app ticks 3
    run -2 sdtkit record -o trace touch ran
    [ ! -e ran ]
    assert_equal "$(count app:tick)" 3
    mkdir work && touch work/thesis
    run -2 sdtkit record -f -o work app
    [ -e work/thesis ]
}
