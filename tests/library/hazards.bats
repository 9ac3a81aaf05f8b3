# The program's own trace under races and signals.
load ../lib/common
load ../lib/trace
load library
load hazards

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

@test "a child that no fork handler has seen gets a buffer of its own" {
    hazard raw_clone
    assert_event_count 9000
}
