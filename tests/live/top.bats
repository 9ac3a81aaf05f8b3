#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154

load ../lib/common
load shop

start_top() {
    sdtkit top --interval 100ms --format=json "$@" >intervals 2>log 3>&- &
    watcher=$!
}

# any_span JQ-CONDITION
any_span() {
    jq -es "any(.[].spans[]; $1)" intervals >/dev/null 2>&1
}

@test "the intervals add up to what ran, by span and by label, and no file is written" {
    need_fast_path
    mkdir empty && cd empty
    run -0 --separate-stderr sdtkit top --interval 100ms --format=json shop flood slow 250 error
    assert_equal "$(ls -A)" ""
    ((${#lines[@]} >= 4))
    assert_equal "$(jq -sc '[.[].spans[].groups[]] | group_by(.label) | map([.[0].label, (map(.count) | add)])' <<<"$output")" \
        '[["cake",10000],["feast",1],["tea",30000]]'
    assert_equal "$(jq -sc '[([.[].spans[].count] | add), ([.[].events[].count] | add)]' <<<"$output")" "[40001,80003]"
    # The slow one lasts through an interval, and is timed whole.
    assert_equal "$(jq -s '.[].spans[].groups[] | select(.label == "feast") | .p50 >= 2.49e8' <<<"$output")" true
    assert_equal "$(jq -s 'all(.[] | .interval as $length | .events[] | .rate * $length / 1e9 / .count; . > 0.99 and . < 1.01)' <<<"$output")" true
}

@test "a span is timed though its process is gone before top catches up" {
    need_fast_path
    start_top shop error touch ready wait go slow 350 touch finished
    wait_until test -e ready
    worker=$(pgrep -P "$watcher")
    kill -STOP "$worker"
    touch go
    wait_until test -e finished || true # the worker must not stay stopped
    kill -CONT "$worker"
    wait "$watcher"
    any_span '.count == 1 and .max >= 3.49e8'
}

@test "a pipe gets a line for each interval, and a terminal a screen" {
    run -0 --separate-stderr sdtkit top --interval 3600 --by shop:request=id sh -c 'echo chatter; shop slow 1 error'
    assert_equal "${#lines[@]}" 1
    [[ $output == *" events/s, 0 lost | shop:request "*"/s, p50 "*" [0 "*"] | shop:error "*/s ]] || fail "$output"
    assert_contains "$stderr" chatter
    run -0 env TERM=xterm script -qec 'sdtkit top shop slow 1' /dev/null </dev/null
    assert_contains "$output" $'\e[H'
    assert_contains "$output" "OLDEST  SPAN AND LABEL"
    assert_contains "$output" "  feast"
}

@test "spans that overlap get no times until their key is found" {
    start_top shop overlap stop
    after_doubt='[.[].spans[]] | .[(map(has("doubt")) | rindex(true) // length) + 1:]'
    has_times() { jq -es "$after_doubt | any(.p50)" intervals >/dev/null 2>&1; }
    wait_until has_times
    touch stop
    wait "$watcher"
    assert_equal "$(jq -sc '[.[].spans[] | select(.doubt) | has("p50")] | unique' intervals)" "[false]"
    # By its key a task lasts for a sleep. By nesting it would end at once.
    assert_equal "$(jq -s "$after_doubt | all((.p50 // 5e5) >= 4.9e5)" intervals)" true
}

@test "a running process is watched, and a dead thread's span is not open" {
    need_to_attach
    shop touch ready wait go leave-open begin wait stop 3>&- &
    program=$!
    wait_until test -e ready
    start_top --pid "$program"
    wait_until test -s intervals
    touch go
    wait_until any_span '.name == "shop:job" and .longest_open > 3e8'
    assert_equal "$(tail -n 1 intervals | jq -c '[.spans[] | [.name, .open]]')" '[["shop:batch",1],["shop:job",1]]'
    kill -TERM "$watcher"
    wait "$watcher"
    kill -0 "$program"
}

@test "a span is not open once its thread has begun another with its key, also after a refresh" {
    start_top shop begin begin wait stop
    wait_until any_span '.name == "shop:job" and .longest_open > 3e8'
    assert_equal "$(tail -n 1 intervals | jq -c '[.spans[] | [.name, .open]]')" '[["shop:batch",1],["shop:job",1]]'
}

@test "top leaves when its reader does, and refuses bad options" {
    need_to_attach
    shop touch ready wait stop 3>&- &
    wait_until test -e ready
    run -0 timeout 60 bash -o pipefail -c "sdtkit top --interval 100ms --pid $! | head -n 1"
    assert_contains "$output" "0 events/s"
    run -2 sdtkit top --by shop:request=nam shop
    assert_contains "$output" "no probe of shop:request has an argument 'nam'"
    run -0 sdtkit top --by shop:reqest=name shop
    assert_contains "$output" "nothing that was recorded fits 'shop:reqest'"
    for bad in --interval=1ms --interval=soon --labels=-1 --format=xml --pid=0; do
        run -2 sdtkit top "$bad" shop
        assert_contains "$output" "${bad%%=*}"
    done
    run -2 sdtkit top
    assert_contains "$output" "give either a command or --pid"
}
