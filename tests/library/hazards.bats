# The program's own trace under races, signals and limits.
load ../lib/common
load ../lib/trace
load library

setup_file() {
    cd "$BATS_FILE_TMPDIR" && build hazards "$SUBJECTS/hazards.c"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

hazard() {
    timeout 60 "$BATS_FILE_TMPDIR/hazards" "$1"
}

# assert_event_count LEAST [MOST]: and the trace is not damaged.
assert_event_count() {
    local count
    count=$(sdtkit report --format=json trace 2>warnings | jq .count)
    assert_equal "$(cat warnings)" ""
    ((count >= $1 && count <= ${2:-$1})) || fail "there are $count events, not $*"
}

@test "two threads that retry a busy start each get their turn" {
    hazard contended
}

@test "each thread has its own last error" {
    hazard own_errors
}

@test "a child can start a trace, though another thread was starting or stopping one at the fork" {
    hazard fork_while_changing
    assert_equal "$(events child)" "app:step(number=19, text=child)"
}

@test "a thread is not cancelled half way through a start" {
    hazard cancelled_start
}

@test "a signal handler may jump out of a hit that is being recorded" {
    hazard jumps >bounds
    read -r least most <bounds
    assert_event_count "$least" "$most"
}

@test "a fork in a signal handler leaves the parent's events as they are" {
    hazard handler_forks >parent
    read -r pid count <parent
    assert_equal "$(sdtkit dump trace 2>warnings | grep -c " $pid/$pid ")" "$count"
    assert_equal "$(cat warnings)" ""
}

@test "a thread may be cancelled in the middle of a hit" {
    need_no_sanitizers
    hazard cancelled_hits >bounds
    read -r least most <bounds
    assert_event_count "$least" "$most"
}

@test "a child that no fork handler has seen gets a buffer of its own" {
    hazard raw_clone
    assert_event_count 9000
}

@test "the trace leaves room under a limit on address space" {
    need_no_sanitizers
    hazard address_space
    assert_event_count 6000
}

@test "an ordinary user can still lock all memory" {
    need_no_sanitizers
    run hazard locked_memory
    [ "$status" != 77 ] || skip_for_lack "a limit of 8 MiB on locked memory"
    assert_equal "$status: $output" "0: "
    assert_event_count 6000
}
