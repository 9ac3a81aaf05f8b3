#!/usr/bin/env bats
# The flight recorder, --max-size, and dump --follow.
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/trace
load shop

SMALL=(--probes 'shop:*' --buffer-size 128K --ring 128K)

record() {
    run -0 --separate-stderr timeout 120 sdtkit record -f -o trace "$@"
}

# The array $prefix may have a command under which to run sdtkit.
start_recording() {
    "${prefix[@]}" sdtkit record -o trace "$@" 2>log 3>&- &
    recorder=$!
}

has_event() {
    [ -n "$(events --event "$1" trace 2>/dev/null)" ]
}

# Between two gaps no request is missing, and inside a gap there is no event.
assert_whole_windows() {
    sdtkit dump trace 2>/dev/null | awk -F'[ (=,)]+' '
        $4 == "sdtkit:gap" { in_gap = 1; next_id = ""; next }
        $4 == "sdtkit:resume" { in_gap = 0 }
        in_gap { print "in a gap: " $0; exit 1 }
        $4 != "shop:request_start" { next }
        next_id != "" && $6 != next_id { print "missing before: " $0; exit 1 }
        { next_id = $6 + 1 }'
}

@test "a slow span keeps what is around it, and every reader takes the trace" {
    need_fast_path
    record "${SMALL[@]}" --after 0 --trigger 'shop:request > 400ms' shop flood slow 500 flood
    assert_contains "$stderr" " s: shop:request > 400ms: "
    assert_contains "$stderr" ": id=40000, name=feast"
    assert_contains "$stderr" ", kept from 160002, 0 lost"
    assert_equal "$(report '.spans[].groups[]? | select(.label == "feast") | [.count, .max >= 5e8]')" "[1,true]"
    assert_whole_windows
    assert_readers_agree trace

    # The gaps count exactly what was left out.
    assert_equal "$(sdtkit dump --format=json trace 2>/dev/null |
        jq -s 'map(if .event == "sdtkit:gap" then .args.events elif .tid == 0 then 0 else 1 end) | add')" 160002
    assert_equal "$(report '.gaps | length')" 2
    run -0 sdtkit report trace
    assert_contains "$output" " in 2 gaps"
    assert_equal "$(sdtkit export trace 2>/dev/null | jq '[.traceEvents[] | select(.name == "sdtkit:gap")] | length')" 2
    run -0 sdtkit view -o page.html trace
    assert_contains "$output" "the flight recorder kept no events"
    run -1 sdtkit report --require 'shop:request.p50 < 1s' trace
    assert_contains "$output" "trace has gaps"
}

@test "no span is matched across a gap, with a key or without" {
    need_fast_path
    record "${SMALL[@]}" --after 0 --trigger shop:error shop begin error flood end begin flood end error
    assert_contains "$stderr" "shop:error: fired in shop "
    assert_equal "$(events --event 'shop:batch_*' --event 'shop:job_*' trace 2>/dev/null | xargs)" \
        "shop:batch_start shop:job_start(id=7) shop:batch_done shop:job_done(id=7)"
    filter='[.spans[] | select(.name | test("batch|job")) | [.count, .unended, .unbegun]]'
    assert_equal "$(report "$filter")" "[[0,1,1],[0,1,1]]"
    assert_equal "$(report "$filter" --event 'shop:*' --process shop)" "[[0,1,1],[0,1,1]]"
}

@test "a span that hangs is written while the program runs, as is the ring at SIGUSR2" {
    # The limit is longer than a second, so the open span must outlast a refresh.
    start_recording --trigger 'shop:job > 1200ms' shop touch ready wait go begin wait finish end wait stop
    wait_until test -e ready
    kill -USR2 "$recorder"
    wait_until has_event sdtkit:trigger
    assert_contains "$(events trace 2>/dev/null)" "condition=signal"
    touch go
    wait_until grep -q "still open after 1.20 s" log
    wait_until has_event shop:job_start
    touch finish
    wait_until has_event shop:job_done
    touch stop
    wait "$recorder"
    assert_contains "$(events trace)" "detail=took "
    assert_equal "$(report '[.gaps, (.spans[] | select(.name == "shop:job") | .count)]')" "[null,1]"
}

@test "a ring that takes several polls to write loses nothing" {
    need_fast_path
    record --probes 'shop:*' --ring 64M --after 0 --trigger shop:batch_start shop million begin flood flood
    assert_lacks "$stderr" "kept from"
    assert_equal "$(report '[.gaps, (.spans[] | select(.name == "shop:request") | .count)]')" "[null,1080000]"
}

@test "without a trigger, a crash or the end writes the last events" {
    need_fast_path
    run -139 sdtkit record -o trace "${SMALL[@]}" shop begin flood error crash
    assert_contains "$output" " died: Segmentation fault"
    assert_equal "$(events trace 2>/dev/null | grep -v trigger | sed -n '1s/(.*//p; $p' | xargs)" \
        "sdtkit:gap shop:error(code=42)"
    assert_whole_windows
}

@test "a worker's crash is a trigger, and a gap is no part of any thread's time" {
    need_fast_path
    need_bpftrace
    record "${SMALL[@]}" --kernel --after 0 shop flood worker crash flood
    assert_contains "$stderr" "crash: process "
    assert_contains "$stderr" " died: Segmentation fault"
    assert_contains "$(events --event kernel:exit trace 2>/dev/null)" SIGSEGV
    assert_whole_windows
    assert_readers_agree trace
    assert_equal "$(report '(.duration - ([.gaps[].duration] | add)) as $kept |
        [.threads[] | .time.total <= $kept] | unique')" "[true]"
    assert_equal "$(report '[.threads[].process] | unique')" '["shop"]'
}

# has_pidfds COUNT: the recorder has one for each process that it watches.
has_pidfds() {
    [ "$(find "/proc/$(pgrep -P "$recorder")/fd" -lname '*pidfd*' | wc -l)" = "$1" ]
}

assert_one_crash_is_written() {
    wait_until grep -q died log
    wait_until has_event shop:error
    touch stop
    wait "$recorder"
    assert_equal "$(events --event sdtkit:trigger trace | grep -c 'died: Segmentation fault')" 1
}

@test "without the kernel's events, the crash of a worker is a trigger, also if it fired no probe" {
    printf '6.15\n%s\n' "$(uname -r)" | sort -CV || skip_for_lack "Linux 6.15"
    start_recording --ring 1M shop error slow 300 worker touch ready wait go crash wait stop
    wait_until test -e ready
    wait_until has_pidfds 2
    touch go
    assert_one_crash_is_written
}

@test "so is that of a worker that its parent has not waited for" {
    printf '6.15\n%s\n' "$(uname -r)" | sort -CV || skip_for_lack "Linux 6.15"
    start_recording --ring 1M shop unwatched-worker error crash wait stop
    assert_one_crash_is_written
}

@test "so it is when the kernel's events come from perf, which has no exit statuses" {
    printf '6.15\n%s\n' "$(uname -r)" | sort -CV || skip_for_lack "Linux 6.15"
    (($(cat /proc/sys/kernel/perf_event_paranoid) <= 2)) || skip_for_lack "perf for ordinary users"
    [ "$(id -u)" != 0 ] || prefix=(setpriv --bounding-set '-bpf,-sys_admin')
    start_recording --kernel=process --ring 1M shop worker error wait go crash wait stop
    wait_until has_pidfds 2
    touch go
    assert_one_crash_is_written
    assert_contains "$(cat log)" "by perf"
}

@test "attached by breakpoints, so is the crash of a worker that has only just begun" {
    need_to_attach
    shop touch ready wait go worker error crash wait stop 3>&- &
    program=$!
    wait_until test -e ready
    start_recording --ring 1M --after 0 --breakpoints --pid $program
    wait_until grep -q 'TracerPid:.[1-9]' /proc/$program/status
    kill -USR2 "$recorder"
    wait_until grep -q SIGUSR2 log
    touch go
    assert_one_crash_is_written
}

@test "--max-size ends a trace at one moment, within the size, and the command goes on" {
    need_fast_path
    record --max-size 256K shop threads touch finished
    assert_contains "$stderr" "the trace reached --max-size"
    [ -e finished ]
    size=$(cat trace/* | wc -c)
    ((size > 200 * 1024 && size <= 256 * 1024))
    assert_readers_agree trace
    assert_equal "$(report .complete)" true
    # Each thread counts from 0.
    sdtkit dump trace 2>/dev/null | awk -F'[ =)]+' '$5 != count[$3]++ { print; exit 1 }'

    record --max-size 256K shop flood slow 1
    run -1 sdtkit report --require='shop:request.max < 1000s' trace
    assert_contains "$output" "was recorded with warnings"

    record --max-size 1G shop threads
    assert_lacks "$stderr" warning
    assert_equal "$(report '.events[].count | select(. > 0)')" 300000

    record "${SMALL[@]}" --max-size 256K --trigger shop:request_start shop flood
    assert_contains "$stderr" "the trace reached --max-size"
    (($(cat trace/* | wc -c) <= 256 * 1024))
}

@test "a trigger that cannot fire is pointed out, and bad options are refused" {
    record --trigger 'shop:reqest > 1s' --trigger shop:eror --trigger shop:error shop
    assert_contains "$stderr" "nothing that was recorded fits 'shop:reqest > 1s'"
    assert_contains "$stderr" "nothing that was recorded fits 'shop:eror'"
    assert_lacks "$stderr" "'shop:error'"
    run -2 sdtkit record -f -o trace --trigger 'shop:task > 1s' --key shop:task=ib shop
    assert_contains "$output" "--key: shop:task_start has no argument 'ib'"
    for bad in --ring=1K --ring=8X --ring=-1M --max-size=99999999999999T --trigger= --trigger=request \
        '--trigger=a:b > 100' '--trigger=a:b < 1s' --after=1s '--key=a:b=id'; do
        run -2 sdtkit record -o other "$bad" shop
        assert_contains "$output" "${bad%%=*}"
        [ ! -e other ]
    done
}

@test "dump --follow prints each event once, and ends with the recording" {
    need_fast_path
    start_recording shop wait first error wait go threads begin end wait stop
    wait_until test -e trace/metadata
    sdtkit dump --follow --clock=ticks trace >followed 3>&- &
    follower=$!
    touch first
    wait_until grep -q code=42 followed
    touch go
    wait_until grep -q job_done followed
    touch stop
    wait "$follower"
    assert_equal "$(sort followed | cksum)" "$(sdtkit dump --clock=ticks trace | sort | cksum)"
    assert_equal "$(wc -l <followed)" 300005
    sdtkit dump --follow --clock=ticks trace | sort -c -s -n -k1,1
}

@test "dump --follow ends when its reader leaves, or the recorder is killed" {
    start_recording shop error wait stop
    wait_until has_event shop:error
    assert_contains "$(timeout 60 sdtkit dump --follow trace 2>/dev/null | head -n 1)" code=42
    sdtkit dump --follow trace >followed 2>warnings 3>&- &
    follower=$!
    wait_until grep -q code=42 followed
    kill -KILL "$(pgrep -P "$recorder")"
    wait "$follower"
    assert_contains "$(cat warnings)" "the trace is incomplete"
}
